#pragma once

#include <string>
#include <vector>

#include "evenhand/io/csv/csv_layout.hpp"

namespace evenhand::io {

/// What was passed over in the body of a table.
struct Omissions {
  std::size_t empty_rows = 0;
  std::size_t repeated_headers = 0;
  std::size_t totals = 0;
  std::size_t footnotes = 0;
  /// Not passed over: last rows that hold a word such as "Total", and no sums.
  std::size_t like_totals = 0;

  void operator+=(const Omissions& more);
};

/// The rows of data at the start of a chunk's text, told apart from whatever else people keep in
/// a table. Throws at a row whose cells do not fit the header.
class DataRows {
 public:
  /// Reads `chunk` from its byte `start` on.
  DataRows(const Text& text, const CsvLayout& layout, const Chunk& chunk, std::size_t start);

  std::size_t count() const { return all_kept() ? grid_.rows() : kept_.size(); }
  /// Where in the chunk the next rows start; its size if there are none.
  std::size_t end() const { return end_; }
  const Omissions& omissions() const { return omissions_; }

  void column(std::size_t place, Cells& out) const;
  Column read(const std::string& name, std::size_t place, ReadAs as, const NumberReader& numbers,
              Cells& scratch) const;
  /// Where a row of data starts in the whole text.
  std::size_t offset_of(std::size_t row) const;

 private:
  bool all_kept() const { return dropped_.empty(); }
  std::vector<Cells> cells_of(const Rows& rows) const;
  Rows unusual_rows() const;
  std::size_t drop_footer();
  enum class Totals { no, perhaps, surely };
  Totals judge_totals(const Cells& cells, std::size_t row) const;
  bool is_header(const Cells& cells) const;
  void require_fit(const Cells& cells, std::size_t row) const;

  const Text& text_;
  const CsvLayout& layout_;
  std::size_t offset_;
  std::string_view letters_;
  Grid grid_;
  std::size_t end_;
  /// For each row of the grid, or empty if none is dropped.
  std::vector<bool> dropped_;
  Rows kept_;
  Omissions omissions_;
};

}  // namespace evenhand::io
