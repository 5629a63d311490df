// Reading a workbook. The input is the XML of its sheet, shared strings and styles, with a form
// feed between them.

#include <zip.h>

#include "fuzz/read_all.hpp"

namespace {

std::string zipped(const std::vector<std::pair<const char*, std::string>>& entries) {
  zip_source_t* memory = zip_source_buffer_create(nullptr, 0, 0, nullptr);
  zip_source_keep(memory);
  zip_t* archive = zip_open_from_source(memory, ZIP_TRUNCATE, nullptr);
  for (const auto& [name, content] : entries) {
    zip_source_t* entry = zip_source_buffer(archive, content.data(), content.size(), 0);
    zip_set_file_compression(archive, zip_file_add(archive, name, entry, 0), ZIP_CM_STORE, 0);
  }
  zip_close(archive);
  zip_stat_t status;
  zip_source_stat(memory, &status);
  std::string bytes(status.size, '\0');
  zip_source_open(memory);
  zip_source_read(memory, bytes.data(), bytes.size());
  zip_source_close(memory);
  zip_source_free(memory);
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
