#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "evenhand/base/buffer.hpp"
#include "evenhand/base/error.hpp"
#include "evenhand/io/bytes.hpp"

struct UConverter;

namespace evenhand::io {

bool is_utf8(std::string_view text);

/// UTF-8 text, and how messages name a place in it.
struct Text {
  SharedBytes bytes;
  /// Past any byte-order mark.
  std::size_t begin = 0;
  /// Made from a workbook's sheet, a line for each row. Its cells cannot have slipped into the
  /// wrong column, so rows may be of any length.
  bool sheet = false;
  /// Some cells were stored as numbers and have been given a decimal point.
  bool stores_fractions = false;
  /// Some cells are formulas without a result, and are written as "=" and the formula.
  bool has_uncalculated = false;
  /// How many rows the sheet declares to be totals. They are written as empty lines.
  std::size_t totals = 0;

  std::string_view unit() const { return sheet ? "row" : "line"; }
  /// Such as "line 12". Reads all the text before `offset`.
  std::string place(std::size_t offset) const;
  InputError fault(std::size_t offset, const Message& message) const;
  /// Throws unless `part`, which starts at `offset`, is UTF-8.
  void require_utf8(std::string_view part, std::size_t offset) const;
};

/// One of ICU's, which stops at bytes that it does not know instead of replacing them.
std::shared_ptr<UConverter> strict_converter(const std::string& encoding);

/// The bytes as UTF-8. Their encoding is that of their byte-order mark, else `encoding`, else
/// UTF-8.
Text decoded(const SharedBytes& bytes, const std::string& encoding);

/// Whole rows. The last ends in a line break even if the file's does not.
struct Chunk {
  std::size_t offset = 0;
  /// The last chunk of a text also holds the few rows before its end.
  bool last = false;
  /// The share of the text up to its end.
  double done = 0;
  Buffer<char> letters;

  std::string_view text() const { return {letters.data(), letters.size()}; }
};

/// The length of the whole lines at the start of `text`.
std::size_t whole_lines(std::string_view text);

/// Cuts a text into chunks of about `size` bytes, at places that depend on the text alone.
class ChunkReader {
 public:
  /// `whole_rows` gives the length of the whole rows at the start of its argument.
  ChunkReader(const Text& text, std::size_t offset, std::size_t size,
              std::function<std::size_t(std::string_view)> whole_rows)
      : text_(&text), offset_(offset), size_(size), whole_rows_(std::move(whole_rows)) {}

  std::optional<Chunk> next();

 private:
  const Text* text_;
  std::size_t offset_;
  std::size_t size_;
  std::function<std::size_t(std::string_view)> whole_rows_;
};

}  // namespace evenhand::io
