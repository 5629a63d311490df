// Reading a workbook. The input is the XML of its sheet, shared strings and styles, with a form
// feed between them.

#include <archive.h>
#include <archive_entry.h>

#include "fuzz/read_all.hpp"

namespace {

std::string zipped(const std::vector<std::pair<const char*, std::string>>& entries) {
  std::string bytes;
  archive* zip = archive_write_new();
  archive_write_set_format_zip(zip);
  archive_write_zip_set_compression_store(zip);
  archive_write_set_bytes_in_last_block(zip, 1);
  archive_write_open(
      zip, &bytes, nullptr,
      [](archive*, void* out, const void* data, std::size_t size) {
        static_cast<std::string*>(out)->append(static_cast<const char*>(data), size);
        return static_cast<la_ssize_t>(size);
      },
      nullptr);
  for (const auto& [name, content] : entries) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(content));
    archive_write_header(zip, entry);
    archive_write_data(zip, content.data(), content.size());
    archive_entry_free(entry);
  }
  archive_write_free(zip);
  return bytes;
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::vector<std::string> parts = evenhand::split(evenhand::fuzz::as_text(data, size), '\f');
  parts.resize(3, "<sst/>");
  evenhand::fuzz::read_all(
      zipped({{"xl/workbook.xml",
               R"(<workbook><sheets><sheet name="a" r:id="1"/></sheets></workbook>)"},
              {"xl/_rels/workbook.xml.rels",
               R"(<all><one Id="1" Type="/worksheet" Target="a.xml"/></all>)"},
              {"xl/a.xml", parts[0]},
              {"xl/sharedStrings.xml", parts[1]},
              {"xl/styles.xml", parts[2]}}),
      size);
  return 0;
}
