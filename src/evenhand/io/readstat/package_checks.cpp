#include "evenhand/io/readstat/package_checks.hpp"

#include <algorithm>

#include "evenhand/base/monitor.hpp"

namespace evenhand::io {
namespace {

constexpr std::size_t kCardSize = 80;

// Whether `test` holds for any of the records of 80 bytes, from the one numbered `first`.
template <class Test>
bool any_card(const Bytes& bytes, std::size_t first, const Test& test) {
  constexpr std::size_t kDeck = 4096 * kCardSize;
  for (std::size_t offset = first * kCardSize; offset < bytes.size(); offset += kDeck) {
    check_cancelled();
    const std::string deck = bytes.text(offset, kDeck);
    for (std::size_t at = 0; at < deck.size(); at += kCardSize) {
      if (test(std::string_view(deck).substr(at, kCardSize))) return true;
    }
  }
  return false;
}

}  // namespace

void check_package_file(const PackageFile& file) {
  if (file.format == PackageFormat::xpt) {
    if (file.bytes.size() % kCardSize != 0) throw file.damaged();
    // ReadStat would take the next data set for more rows of the first.
    if (any_card(file.bytes, 4, [](std::string_view card) {
          return card.starts_with("HEADER RECORD*******MEMB");
        })) {
      throw file.fault({"bad_file", "it holds several data sets. Export the one with the data."});
    }
  }
  // ReadStat would put a space for each such byte. The first six lines are a table of characters.
  if (file.format == PackageFormat::por && any_card(file.bytes, 6, [](std::string_view card) {
        return std::ranges::any_of(card, [](unsigned char byte) { return byte > 0x7F; });
      })) {
    throw file.fault({"bad_encoding",
                      "it holds text that is not ASCII, to which {@encoding} does not apply in "
                      "this format. Save it as .sav."});
  }
}

// ReadStat ends the labels at the first table that it cannot read, for whatever reason.
void check_end_of_labels(const PackageFile& file, const PackageParser& parser) {
  constexpr std::string_view kEnd = "</value_labels></stata_dta>";
  const auto [offset, wanted, got] = parser.last_read();
  // The old format just stops where the length of another table would be.
  const bool whole = file.format == PackageFormat::old_dta
                         ? got == 0 && wanted <= sizeof(std::int32_t)
                         : file.bytes.text(offset, kEnd.size()) == kEnd;
  if (!whole) throw file.damaged();
}

// ReadStat drops a last row that is not whole.
void check_end_of_rows(const PackageFile& file, const PackageParser& parser,
                       std::size_t rows_offset, readstat_compress_t compression) {
  const auto [offset, wanted, got] = parser.last_read();
  bool whole = true;
  if (file.format == PackageFormat::xpt) {
    whole =
        got < kCardSize && file.bytes.text(offset, got).find_first_not_of(' ') == std::string::npos;
  } else if (file.format == PackageFormat::sav && compression == READSTAT_COMPRESS_NONE) {
    whole = got == 0;
  } else if (file.format == PackageFormat::sav && compression == READSTAT_COMPRESS_ROWS) {
    whole = (file.bytes.size() - rows_offset) % sizeof(double) == 0;
  }
  if (!whole) throw file.damaged();
}

}  // namespace evenhand::io
