#include <unicode/ucnv.h>

#include <array>

#include "evenhand/base/text.hpp"
#include "evenhand/io/csv/text_chunks.hpp"
#include "evenhand/io/limits.hpp"

namespace evenhand::io {
namespace {

SharedBytes converted(const Bytes& bytes, std::size_t begin, const std::string& encoding) {
  const auto from = strict_converter(encoding);
  const auto to = strict_converter("UTF-8");
  const auto text = std::make_shared<Bytes>(bytes.name());
  std::array<UChar, 4096> pivot{};
  UChar* pivot_read = pivot.data();
  UChar* pivot_written = pivot.data();
  std::string out(kMebibyte / 4, '\0');
  std::size_t left = bytes.size() - begin;
  bytes.for_each_piece(
      [&](std::string_view piece) {
        left -= piece.size();
        const char* source = piece.data();
        UErrorCode status = U_ZERO_ERROR;
        do {
          status = U_ZERO_ERROR;
          char* target = out.data();
          ucnv_convertEx(to.get(), from.get(), &target, out.data() + out.size(), &source,
                         piece.data() + piece.size(), pivot.data(), &pivot_read, &pivot_written,
                         pivot.data() + pivot.size(), 0, static_cast<UBool>(left == 0), &status);
          text->append({out.data(), target});
        } while (status == U_BUFFER_OVERFLOW_ERROR);
        if (U_FAILURE(status) != 0) {
          throw Text{text}.fault(
              text->size(),
              {"bad_encoding",
               "the text is not valid {}. The file is damaged, or needs another {@encoding}.",
               encoding});
        }
      },
      begin);
  return text;
}

}  // namespace

std::shared_ptr<UConverter> strict_converter(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  std::shared_ptr<UConverter> converter(ucnv_open(encoding.c_str(), &status), ucnv_close);
  ucnv_setToUCallBack(converter.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status) == 0) return converter;
  throw InputError("bad_option_value",
                   "{@encoding}: {} is not a known encoding. Common ones are utf-8, "
                   "windows-1252, windows-1250, macintosh, shift_jis and utf-16le.",
                   quote(encoding));
}

Text decoded(const SharedBytes& bytes, const std::string& encoding) {
  const std::string start = bytes->text(0, 4);
  std::int32_t mark = 0;
  UErrorCode status = U_ZERO_ERROR;
  const char* marked = ucnv_detectUnicodeSignature(start.data(), std::ssize(start), &mark, &status);
  // ICU also knows UTF-7's mark, which is ordinary letters.
  if (marked == nullptr || start.starts_with('+'))
    std::tie(marked, mark) = std::pair(encoding.c_str(), 0);
  if (*marked == '\0' || ucnv_compareNames(marked, "UTF-8") == 0) {
    return {bytes, static_cast<std::size_t>(mark)};
  }
  return {converted(*bytes, mark, marked)};
}

}  // namespace evenhand::io
