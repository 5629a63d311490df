#include "evenhand/io/csv_grid.hpp"

#include <arrow/csv/chunker.h>
#include <arrow/csv/parser.h>

#include <algorithm>

#include "evenhand/io/arrow_status.hpp"
#include "evenhand/io/limits.hpp"
#include "evenhand/io/text_chunks.hpp"

namespace evenhand::io {
namespace {

constexpr std::size_t kCellsInGrid = 4'000'000;

arrow::csv::ParseOptions parse_options(Dialect dialect) {
  arrow::csv::ParseOptions options;
  options.delimiter = dialect.separator;
  options.newlines_in_values = true;
  options.pad_short_rows = true;
  return options;
}

// Arrow knows nothing of padding. This takes out the spaces before each cell, and those at the end
// of a line of aligned cells. Each line keeps its length, and so its offset, by gaining line
// breaks.
std::string without_padding(std::string_view text, char separator) {
  std::string tight;
  tight.reserve(text.size());
  bool cell_starts = true;
  bool quoted_cell = false;
  bool in_quotes = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (cell_starts && letter == ' ') continue;
    if (cell_starts) quoted_cell = letter == '"';
    if (quoted_cell && letter == '"') {
      in_quotes = !in_quotes;
    } else if (!in_quotes) {
      quoted_cell = false;
    }
    const bool line_ends = !in_quotes && (letter == '\n' || letter == '\r');
    cell_starts = line_ends || (!in_quotes && letter == separator);
    if (line_ends && tight.ends_with(' ')) tight.pop_back();
    tight.append(line_ends ? at + 1 - tight.size() : 1, letter);
  }
  return tight;
}

}  // namespace

std::size_t whole_csv_rows(std::string_view text, Dialect dialect) {
  if (text.find('"') == std::string_view::npos) return whole_lines(text);
  const std::string tight = dialect.padded ? without_padding(text, dialect.separator) : "";
  std::shared_ptr<arrow::Buffer> whole;
  std::shared_ptr<arrow::Buffer> partial;
  require_ok(arrow::csv::MakeChunker(parse_options(dialect))
                 ->Process(std::make_shared<arrow::Buffer>(dialect.padded ? tight : text), &whole,
                           &partial));
  return whole->size();
}

Grid::Grid(std::string_view text, Dialect dialect, std::size_t width, std::size_t most_rows)
    : text_(text), dialect_(dialect), width_(width) {
  const std::string tight = dialect.padded ? without_padding(text, dialect.separator) : "";
  if (dialect.padded) text = tight;
  while (true) {
    std::size_t wanted = 0;
    std::size_t wide_row = 0;
    auto options = parse_options(dialect);
    options.invalid_row_handler = [&](const arrow::csv::InvalidRow& row) {
      wanted = row.actual_columns;
      wide_row = row.text.data() - text.data();
      return arrow::csv::InvalidRowResult::Error;
    };
    parser_ = std::make_unique<arrow::csv::BlockParser>(options, width_, -1,
                                                        std::min(most_rows, kCellsInGrid / width_));
    std::uint32_t length = 0;
    const arrow::Status status = parser_->Parse(text, &length);
    length_ = length;
    if (wanted > kMostColumns + 1) {
      too_wide_ = true;
      text = text.substr(0, wide_row);
    } else if (wanted > width_) {
      width_ = std::max(wanted, std::min(width_ + width_ / 2, kMostColumns));
    } else {
      require_ok(status);
      break;
    }
  }
  rows_ = parser_->num_rows();
  if (rows_ == 0) return;
  require_ok(parser_->VisitLastRow([&](const std::uint8_t* data, std::uint32_t size, bool, bool) {
    readable_end_ = reinterpret_cast<const char*>(data) + size;
    return arrow::Status::OK();
  }));
}

Grid::~Grid() = default;

void Grid::column(std::size_t place, Cells& out) const {
  out.resize(rows_);
  std::string_view* next = out.data();
  require_ok(parser_->VisitColumn(
      place, [&](const std::uint8_t* data, std::uint32_t size, bool /*quoted*/, bool absent) {
        *next++ = {absent ? nullptr : reinterpret_cast<const char*>(data), size};
        return arrow::Status::OK();
      }));
}

std::vector<Cells> Grid::whole_rows(std::span<const std::uint32_t> rows) const {
  std::vector<Cells> whole(rows.size());
  Cells cells;
  for (std::size_t place = 0; place < width_ && !rows.empty(); ++place) {
    column(place, cells);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (cells[rows[i]].data() != nullptr) whole[i].push_back(cells[rows[i]]);
    }
  }
  return whole;
}

std::size_t Grid::offset_of(std::size_t row) const {
  const std::size_t before = row == 0 ? 0 : Grid(text_, dialect_, width_, row).length();
  const std::size_t start = text_.find_first_not_of(dialect_.padded ? "\r\n " : "\r\n", before);
  return std::min(start, text_.size());
}

}  // namespace evenhand::io
