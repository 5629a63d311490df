#pragma once

#include <string>
#include <vector>

#include "evenhand/io/csv/csv_grid.hpp"
#include "evenhand/io/csv/text_chunks.hpp"
#include "evenhand/io/open.hpp"

namespace evenhand::io {

/// Where the table stands in delimited text.
struct CsvLayout {
  Dialect dialect;
  bool has_header = true;
  /// As written, up to the last column that has a name or a value.
  std::vector<std::string> names;
  /// How many empty columns stand to the left of the table.
  std::size_t margin = 0;
  /// How many cells most rows have, counting those that a trailing separator adds.
  std::size_t width = 1;
  /// The offset of the first row after the header.
  std::size_t body = 0;
  /// Rows with some text that stand above the table, and units or questions under the header.
  std::size_t titles = 0;
  /// How many of the columns that the user named are in the header.
  std::size_t matches = 0;
};

/// Finds the separator and the header row: those that give the most of the `named` columns, or
/// else the most regular table and its first full row.
CsvLayout find_layout(const Text& text, const ReadOptions& options,
                      const std::vector<std::string>& named);

/// How many of a row's cells are not blank.
std::size_t filled_cells(const Cells& row);

}  // namespace evenhand::io
