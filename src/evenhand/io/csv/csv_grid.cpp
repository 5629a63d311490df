#include "evenhand/io/csv/csv_grid.hpp"

#include <arrow/csv/parser.h>

#include <algorithm>
#include <cstring>

#include "evenhand/io/arrow/arrow_status.hpp"
#include "evenhand/io/csv/text_chunks.hpp"
#include "evenhand/io/limits.hpp"

namespace evenhand::io {
namespace {

constexpr std::size_t kCellsInGrid = 4'000'000;

// Arrow knows nothing of padding. This takes out the spaces before each cell, and those at the end
// of a line. Empty lines are put before each row in their place, so that it ends where it did.
std::string without_padding(std::string_view text, char separator) {
  std::string tight;
  tight.reserve(text.size());
  std::size_t row_start = 0;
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
    if (line_ends) {
      if (tight.ends_with(' ')) tight.pop_back();
      tight.insert(row_start, at - tight.size(), '\n');
      row_start = at + 1;
    }
    tight += letter;
  }
  return tight;
}

// The start of the last run of an odd number of quotation marks before `end`. Even runs are empty
// cells, escaped marks or mere letters, and neither open nor close anything.
std::size_t last_odd_quotes(std::string_view text, std::size_t end) {
  while (const void* found = memrchr(text.data(), '"', end)) {
    const std::size_t last = static_cast<const char*>(found) - text.data();
    end = text.find_last_not_of('"', last) + 1;
    if ((last - end) % 2 == 0) return end;
  }
  return std::string_view::npos;
}

// Whether `end` lies between quotes. An odd run where a cell could start opens or closes them;
// after one that stands anywhere else, they are closed for certain. So it is enough to look a
// little way back, where Arrow's chunker would read all the text, on one thread.
bool is_between_quotes(std::string_view text, std::size_t end, char separator) {
  bool between = false;
  while ((end = last_odd_quotes(text, end)) != std::string_view::npos) {
    const char before = end == 0 ? '\n' : text[end - 1];
    if (before != separator && before != '\n' && before != '\r') break;
    between = !between;
  }
  return between;
}

}  // namespace

std::string in_quotes(std::string_view cell) {
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::size_t whole_csv_rows(std::string_view text, Dialect dialect) {
  const std::string tight = dialect.padded ? without_padding(text, dialect.separator) : "";
  if (dialect.padded) text = tight;
  std::size_t end = whole_lines(text);
  for (int tries = 0; is_between_quotes(text, end, dialect.separator); ++tries) {
    if (tries == 8) return Grid(text, {dialect.separator}, 1).length();
    end = whole_lines(text.substr(0, last_odd_quotes(text, end)));
  }
  return end;
}

Grid::Grid(std::string_view text, Dialect dialect, std::size_t width, std::size_t most_rows)
    : text_(text), dialect_(dialect), width_(width) {
  const std::string tight = dialect.padded ? without_padding(text, dialect.separator) : "";
  if (dialect.padded) text = tight;
  while (true) {
    std::size_t wanted = 0;
    std::size_t wide_row = 0;
    arrow::csv::ParseOptions options;
    options.delimiter = dialect.separator;
    options.quoting = text.find('"') != std::string_view::npos;  // without, it is faster
    options.pad_short_rows = true;
    options.invalid_row_handler = [&](const arrow::csv::InvalidRow& row) {
      wanted = row.actual_columns;
      const std::size_t last =
          text.substr(0, row.text.data() - text.data()).find_last_not_of("\r\n");
      wide_row = last == std::string_view::npos ? 0 : last + 2;  // just past the row before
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
    } else if (wanted > 2 * width_ + 8 && most_rows == SIZE_MAX && wide_row > kMebibyte / 256) {
      text = text.substr(0, wide_row);  // one odd row is no reason to pad all those before it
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

template <class Visit>
void Grid::for_each_cell(std::size_t place, Visit visit) const {
  require_ok(parser_->VisitColumn(
      place, [&](const std::uint8_t* data, std::uint32_t size, bool /*quoted*/, bool absent) {
        visit(std::string_view(absent ? nullptr : reinterpret_cast<const char*>(data), size));
        return arrow::Status::OK();
      }));
}

void Grid::column(std::size_t place, Cells& out) const {
  out.resize(rows_);
  for_each_cell(place, [next = out.data()](std::string_view cell) mutable { *next++ = cell; });
}

Column Grid::words(const std::string& name, std::size_t place) const {
  WordCoder coder;
  Buffer<std::int32_t> codes(rows_);
  for_each_cell(place, [&coder, end = readable_end_, next = codes.data()](
                           std::string_view cell) mutable { *next++ = coder.code(cell, end); });
  return words_column(name, std::move(codes), coder.texts());
}

Rows Grid::rows_blank_or_like(std::size_t place, std::string_view text) const {
  Rows rows;
  for_each_cell(place, [&rows, text, row = std::uint32_t{0}](std::string_view cell) mutable {
    if (is_blank_cell(cell) ||
        (cell.size() == text.size() && cell.back() == text.back() && cell == text))
      rows.push_back(row);
    ++row;
  });
  return rows;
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

std::optional<std::size_t> Grid::row_with_stray_quote() const {
  const auto has_break = [](std::string_view part) {
    return part.find('\n') != std::string_view::npos || part.find('\r') != std::string_view::npos;
  };
  const std::size_t letters = rows_ == 0 ? 0 : parser_->num_bytes();
  if (text_.find('"') == std::string_view::npos || !has_break({readable_end_ - letters, letters}))
    return std::nullopt;
  std::vector<std::pair<std::string_view, std::size_t>> broken;
  for (std::size_t place = 0; place < width_; ++place) {
    for_each_cell(place, [&, row = std::size_t{0}](std::string_view cell) mutable {
      if (has_break(cell)) broken.emplace_back(cell, row);
      ++row;
    });
  }
  std::ranges::sort(broken, {}, [](const auto& entry) { return entry.first.data(); });
  std::size_t at = 0;
  for (const auto& [cell, row] : broken) {
    const std::string proper = in_quotes(cell.substr(0, cell.find_last_not_of(' ') + 1));
    at = text_.find(std::string_view(proper).substr(0, proper.size() - 1), at);
    if (at != std::string_view::npos) at = text_.find_first_not_of(' ', at + proper.size() - 1);
    if (at == std::string_view::npos || text_[at] != '"') return row;
  }
  return std::nullopt;
}

std::size_t Grid::offset_of(std::size_t row) const {
  const std::size_t before = row == 0 ? 0 : Grid(text_, dialect_, width_, row).length();
  const std::size_t start = text_.find_first_not_of(dialect_.padded ? "\r\n " : "\r\n", before);
  return std::min(start, text_.size());
}

}  // namespace evenhand::io
