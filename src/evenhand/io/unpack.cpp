#include "evenhand/io/unpack.hpp"

#include <arrow/io/compressed.h>
#include <arrow/util/compression.h>
#include <unicode/ucnv.h>

#include <array>

#include "evenhand/base/monitor.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/io/arrow/arrow_file.hpp"
#include "evenhand/io/arrow/arrow_status.hpp"
#include "evenhand/io/limits.hpp"

namespace evenhand::io {
namespace {

std::optional<arrow::Compression::type> compression_of(std::string_view start) {
  if (start.starts_with("\x1F\x8B")) return arrow::Compression::GZIP;
  if (start.starts_with("\x28\xB5\x2F\xFD")) return arrow::Compression::ZSTD;
  if (start.starts_with("\x04\x22\x4D\x18")) return arrow::Compression::LZ4_FRAME;
  if (start.starts_with("BZh") && start.ends_with("1AY&SY")) return arrow::Compression::BZ2;
  return std::nullopt;
}

// A converter that stops at bytes that it does not know, instead of replacing them.
icu::LocalUConverterPointer strict_converter(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter(ucnv_open(encoding.c_str(), &status));
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  if (U_FAILURE(status) != 0) {
    throw InputError("bad_option_value",
                     "{@encoding}: {} is not a known encoding. Common ones are utf-8, "
                     "windows-1252, windows-1250, macintosh, shift_jis and utf-16le.",
                     quote(encoding));
  }
  return converter;
}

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
          ucnv_convertEx(to.getAlias(), from.getAlias(), &target, out.data() + out.size(), &source,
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

SharedBytes decompressed(const SharedBytes& bytes) {
  const auto compression = compression_of(bytes->text(0, 10));
  if (!compression) return bytes;
  return reading(bytes->name(), "compressed data", [&] {
    const auto codec = value_of(arrow::util::Codec::Create(*compression));
    const auto stream =
        value_of(arrow::io::CompressedInputStream::Make(codec.get(), arrow_file(bytes)));
    auto unpacked = std::make_shared<Bytes>(bytes->name());
    std::string piece(kMebibyte, '\0');
    while (const std::size_t got = value_of(stream->Read(std::ssize(piece), piece.data()))) {
      check_cancelled();
      if (unpacked->size() + got > most_unpacked(bytes->size())) throw unpacks_too_far(*bytes);
      unpacked->append({piece.data(), got});
    }
    return unpacked;
  });
}

SharedBytes only_entry(const Archive& archive) {
  const std::vector<std::string> entries = archive.entries();
  const std::string& name = archive.bytes().name();
  if (archive.has("content.xml") || archive.has("xl/workbook.bin")) {
    throw InputError("bad_file",
                     "{} is a workbook of a kind that is not read. Save it as xlsx or CSV.", name);
  }
  if (entries.size() != 1) {
    throw InputError("bad_file",
                     "{} must hold one file, and holds {}. Unpack the one with the data.", name,
                     entries.empty() ? "none" : quote_all(entries));
  }
  auto unpacked = std::make_shared<Bytes>(name);
  const Archive::Reader read = archive.open(entries.front());
  for (std::string piece; read(piece); piece.clear()) unpacked->append(piece);
  return unpacked;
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

InputError unpacks_too_far(const Bytes& packed) {
  return InputError{"over_limit",
                    "{} unpacks to more than the limit for its size, {} MiB. If it is sound, "
                    "unpack it or save it without compression.",
                    packed.name(), count_text(most_unpacked(packed.size()) >> 20)};
}

}  // namespace evenhand::io
