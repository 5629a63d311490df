#include "evenhand/io/readstat/package_decoder.hpp"

#include <unicode/ucnv.h>

#include <algorithm>

#include "evenhand/io/csv/text_chunks.hpp"
#include "evenhand/io/limits.hpp"

namespace evenhand::io {
namespace {

// ReadStat also reports Windows-1252 for the codes by which a file names no code page.
bool names_no_code_page(const PackageFile& file, std::size_t dictionary_size) {
  using namespace std::string_view_literals;
  constexpr std::size_t kSasCode = 70;
  if (file.is_sas()) return file.bytes.text(kSasCode, 1) == "\0"sv;
  // SPSS's record of the machine ends with the code. These bytes fit either byte order.
  const std::string dictionary = file.bytes.text(0, std::min(dictionary_size, 64 * kMebibyte));
  const std::size_t record = dictionary.find("\7\0\0\0\3\0\0\0\4\0\0\0\10"sv);
  if (record == std::string::npos) return false;
  const std::string code = file.bytes.text(record + 43, 3);
  return code == "\0\2\0"sv || code == "\0\3\0"sv;
}

std::string declared_encoding(const PackageFile& file, const PackageParser& parser,
                              const char* reported) {
  if (reported == nullptr) return "UTF-8";
  const std::string name = reported;
  if (name == "WINDOWS-1252" && names_no_code_page(file, parser.position())) return "UTF-8";
  UErrorCode status = U_ZERO_ERROR;
  return ucnv_countAliases(reported, &status) > 0 ? name : "UTF-8";
}

}  // namespace

PackageDecoder::PackageDecoder(const PackageFile& file, const std::string& encoding,
                               const PackageParser& parser, const readstat_metadata_t& metadata)
    : file_(file),
      encoding_(encoding.empty() ? declared_encoding(file, parser, metadata.file_encoding)
                                 : encoding),
      from_(strict_converter(encoding_)),
      to_(strict_converter("UTF-8")) {}

std::string_view PackageDecoder::operator()(std::string_view text, std::size_t width) {
  if (text.empty() || (ucnv_getType(from_.get()) == UCNV_UTF8 && is_utf8(text))) return text;
  decoded_.resize(std::max(decoded_.size(), 8 * text.size()));
  char* target = decoded_.data();
  const char* source = text.data();
  UErrorCode status = U_ZERO_ERROR;
  ucnv_convertEx(to_.get(), from_.get(), &target, target + decoded_.size(), &source,
                 source + text.size(), nullptr, nullptr, nullptr, nullptr, 1, 1, &status);
  const bool cut = status == U_TRUNCATED_CHAR_FOUND && file_.is_spss() && text.size() >= width;
  if (U_FAILURE(status) != 0 && !cut) {
    throw file_.fault({"bad_encoding",
                       "its text is not valid {}. Name its code page with {@encoding}, such as "
                       "{@encoding} windows-1252 for Western Europe or the Americas.",
                       encoding_});
  }
  return {decoded_.data(), target};
}

}  // namespace evenhand::io
