#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "evenhand/base/text.hpp"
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

inline bool is_blank_cell(std::string_view cell) {
  // The last byte of a no-break space is that of a space with the top bit set.
  return cell.empty() || ((cell.back() & 0x7F) <= ' ' && trim(cell).empty());
}

/// The cell as CSV quotes it.
std::string in_quotes(std::string_view cell);

/// The length of the whole rows at the start of `text`.
std::size_t whole_csv_rows(std::string_view text, Dialect dialect);

/// The rows at the start of a text, as split by Arrow's parser. Empty lines are not rows, and a row
/// without a line break is not read.
class Grid {
 public:
  /// Reads up to `most_rows`, or fewer if some are very wide. `width` is a first guess, which grows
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
  /// The same as a column of words, made in one pass.
  Column words(const std::string& name, std::size_t place) const;
  /// The rows whose cell in a column is blank or is `text`.
  Rows rows_blank_or_like(std::size_t place, std::string_view text) const;
  /// The cells of some rows, given in rising order, each as many as were written.
  std::vector<Cells> whole_rows(std::span<const std::uint32_t> rows) const;
  /// A row in which a quotation mark that is not closed as it should be has drawn further lines
  /// into a cell. Arrow accepts that, and the rows on those lines would be lost.
  std::optional<std::size_t> row_with_stray_quote() const;
  /// The end of the buffer that holds all the cells.
  const char* readable_end() const { return readable_end_; }
  /// Where a row starts in the text. Parses the rows before it again.
  std::size_t offset_of(std::size_t row) const;
  bool starts_with_quote(std::size_t row) const { return text_.substr(offset_of(row), 1) == "\""; }

 private:
  template <class Visit>
  void for_each_cell(std::size_t place, Visit visit) const;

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
