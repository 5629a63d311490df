#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "evenhand/io/cells.hpp"

namespace arrow::csv {
class BlockParser;
}

namespace evenhand::io {

struct Dialect {
  char separator = ',';
  /// Whether spaces pad the cells: they align a table, or stand between separator and quote.
  bool padded = false;
};

/// The length of the whole rows at the start of `text`.
std::size_t whole_csv_rows(std::string_view text, Dialect dialect);

/// The rows at the start of a text, as split by Arrow's parser. Empty lines are not rows, and a row
/// without a line break is not read.
class Grid {
 public:
  /// Reads up to `most_rows`, or fewer if they are very wide. `width` is a first guess, which grows
  /// to fit the widest row. Stops before a row that has more cells than the limit on columns.
  /// The text must outlive the grid.
  Grid(std::string_view text, Dialect dialect, std::size_t width, std::size_t most_rows = SIZE_MAX);
  ~Grid();

  std::size_t rows() const { return rows_; }
  std::size_t width() const { return width_; }
  /// How much of the text was read.
  std::size_t length() const { return length_; }
  bool stopped_at_wide_row() const { return too_wide_; }

  /// A cell that its row is too short to have is a view of null.
  void column(std::size_t place, Cells& out) const;
  /// The cells of some rows, given in rising order, each as many as were written.
  std::vector<Cells> whole_rows(std::span<const std::uint32_t> rows) const;
  /// The end of the buffer that holds all the cells.
  const char* readable_end() const { return readable_end_; }
  /// Where a row starts in the text. Parses the rows before it again.
  std::size_t offset_of(std::size_t row) const;
  bool starts_with_quote(std::size_t row) const { return text_.substr(offset_of(row), 1) == "\""; }

 private:
  std::string_view text_;
  Dialect dialect_;
  std::unique_ptr<arrow::csv::BlockParser> parser_;
  std::size_t width_;
  std::size_t rows_ = 0;
  std::size_t length_ = 0;
  bool too_wide_ = false;
  const char* readable_end_ = nullptr;
};

}  // namespace evenhand::io
