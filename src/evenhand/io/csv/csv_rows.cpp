#include "evenhand/io/csv/csv_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "evenhand/base/text.hpp"
#include "evenhand/io/limits.hpp"

namespace evenhand::io {
namespace {

constexpr std::size_t kFooterRows = 20;

bool is_totals_word(std::string_view cell) {
  constexpr std::array<std::string_view, 24> kWords = {
      "total",  "totals", "grand total", "subtotal",       "sum",           "average",
      "mean",   "summe",  "gesamt",      "gesamtergebnis", "gesamtsumme",   "insgesamt",
      "totaal", "totale", "totalt",      "total général",  "total general", "total geral",
      "suma",   "razem",  "итого",       "合計",           "合计",          "总计"};
  const std::string word = fold(cell.substr(0, cell.find_first_of(":(")));
  return std::ranges::count(kWords, word) > 0;
}

// Whether the cell is the sum or the mean of those above it, which may be only the last of many.
// Either may be rounded. A mean shows only as a fraction below whole numbers.
bool sums_up(std::string_view cell, const Cells& above, char mark, bool as_mean) {
  std::vector<double> numbers;
  for (const auto each : above) numbers.push_back(read_number(each, mark).value_or(kMissing));
  std::erase_if(numbers, [](double x) { return std::isnan(x); });
  if (numbers.size() < 2) return false;
  const double sum = std::accumulate(numbers.begin(), numbers.end(), 0.0);
  const double number = read_number(cell, mark).value_or(kMissing);
  const auto is_whole = [](double x) { return x == std::floor(x); };
  if (as_mean)
    return !is_whole(number) && std::ranges::all_of(numbers, is_whole) &&
           std::abs(number * numbers.size() - sum) <= 0.1 * std::abs(sum);
  const double largest =
      std::abs(std::ranges::max(numbers, {}, [](double x) { return std::abs(x); }));
  return std::abs(number) > largest &&
         (std::abs(number - sum) <= 0.01 * std::abs(sum) ||
          (numbers.size() >= 10 && number > std::max(sum / 2, 2 * largest)));
}

}  // namespace

void Omissions::operator+=(const Omissions& more) {
  empty_rows += more.empty_rows;
  repeated_headers += more.repeated_headers;
  totals += more.totals;
  footnotes += more.footnotes;
  like_totals += more.like_totals;
}

DataRows::DataRows(const Text& text, const CsvLayout& layout, const Chunk& chunk, std::size_t start)
    : text_(text),
      layout_(layout),
      offset_(chunk.offset + start),
      letters_(chunk.text().substr(start)),
      grid_(letters_, layout.dialect, layout.width),
      end_(start + grid_.length()) {
  // What may follow the last row: padding, and the end-of-file mark of DOS.
  const bool finished =
      letters_.find_first_not_of("\r\n \x1A", grid_.length()) == std::string::npos;
  if (finished) {
    end_ = chunk.letters.size();
  } else if (grid_.rows() == 0) {
    throw text.fault(
        offset_ + grid_.offset_of(0),
        grid_.stopped_at_wide_row()
            ? Message("over_limit", "the row has more cells than the limit of {} columns.",
                      count_text(kMostColumns))
            : Message("bad_row", "a quotation mark is never closed."));
  }

  if (const auto row = grid_.row_with_stray_quote()) {
    throw text.fault(offset_ + grid_.offset_of(*row),
                     {"bad_row",
                      "a quotation mark opens a cell and is not closed at its end. Inside a quoted "
                      "cell, write the mark twice."});
  }

  const std::size_t body = chunk.last && finished ? drop_footer() : grid_.rows();
  const Rows unusual = unusual_rows();
  const std::vector<Cells> cells = cells_of(unusual);
  for (std::size_t i = 0; i < unusual.size() && unusual[i] < body; ++i) {
    const bool empty = filled_cells(cells[i]) == 0;
    // In a table of one column, `""` is how a missing value is written.
    if (empty && layout.width == 1 && !text.sheet && cells[i].size() == 1 && cells[i][0].empty())
      continue;
    if (empty || is_header(cells[i])) {
      ++(empty ? omissions_.empty_rows : omissions_.repeated_headers);
      dropped_.resize(grid_.rows());
      dropped_[unusual[i]] = true;
    } else {
      require_fit(cells[i], unusual[i]);
    }
  }
  if (!all_kept())
    kept_ = rows_where(grid_.rows(), [&](std::size_t row) { return !dropped_[row]; });
}

std::vector<Cells> DataRows::cells_of(const Rows& rows) const {
  std::vector<Cells> cells = grid_.whole_rows(rows);
  const std::size_t columns = layout_.names.size();
  for (Cells& row : cells) {
    // What stands in a sheet beside the named columns is no part of the table.
    if (text_.sheet && (row.size() < columns || layout_.has_header)) row.resize(columns);
  }
  return cells;
}

// The rows that may be empty, a header, too short or too long, judging by a few columns.
Rows DataRows::unusual_rows() const {
  const std::size_t last = layout_.names.size() - 1;
  Rows unusual = grid_.rows_blank_or_like(last, layout_.names[last]);
  Cells cells;
  Cells firsts;
  if (!unusual.empty()) {  // a value in the first column clears a row whose last is merely missing
    grid_.column(last, cells);
    grid_.column(layout_.margin, firsts);
    std::erase_if(unusual, [&](auto row) {
      return (cells[row].data() != nullptr || text_.sheet) && is_blank_cell(cells[row]) &&
             !is_blank_cell(firsts[row]);
    });
  }
  if (grid_.width() == last + 1) return unusual;
  std::vector<bool> marked(grid_.rows());
  for (const auto row : unusual) marked[row] = true;
  for (std::size_t place = last + 1; place < grid_.width(); ++place) {
    grid_.column(place, cells);
    for (std::size_t row = 0; row < cells.size(); ++row) {
      if (!is_blank_cell(cells[row])) marked[row] = true;
    }
  }
  return rows_where(marked.size(), [&](std::size_t row) { return marked[row]; });
}

// Drops totals and notes from the end of the table, and returns how many rows stand before them.
std::size_t DataRows::drop_footer() {
  const std::size_t first = grid_.rows() - std::min(grid_.rows(), kFooterRows);
  const std::vector<Cells> tail =
      cells_of(rows_where(grid_.rows(), [&](std::size_t row) { return row >= first; }));
  const auto follows_gap = [&](std::size_t row) {
    if (row > first && filled_cells(tail[row - first - 1]) == 0) return true;
    const std::string_view before = letters_.substr(0, grid_.offset_of(row));
    const std::string_view gap = before.substr(before.find_last_not_of("\r\n") + 1);
    return std::ranges::count(gap, '\n') > 1;
  };

  std::size_t body = grid_.rows();
  Omissions pending;  // what could be a person counts only once a gap or sure totals set it off
  for (std::size_t row = grid_.rows(); row-- > first;) {
    const Cells& cells = tail[row - first];
    const std::size_t filled = filled_cells(cells);
    bool set_off = pending.footnotes + pending.totals == 0;
    if (layout_.names.size() == 1) {
      if (cells.size() != 1 || cells[0] != "\x1A") break;
    } else if (filled == 0 || (cells.size() == 1 && cells[0] == "\x1A")) {
      ++pending.empty_rows;
    } else if (const Totals totals = judge_totals(cells, row); totals != Totals::no) {
      ++pending.totals;
      set_off = totals == Totals::surely || follows_gap(row);
    } else if (filled == 1 && !std::ranges::all_of(cells, is_any_number)) {
      ++pending.footnotes;
      // One bare word could be a row that was cut short.
      const bool prose = cells.size() == 1 && cells[0].find_first_of(" #") != std::string::npos;
      set_off = (prose && pending.footnotes == 1 && pending.totals == 0) || follows_gap(row);
    } else {
      break;
    }
    if (set_off) {
      omissions_ += std::exchange(pending, {});
      body = row;
    }
  }
  omissions_.like_totals = pending.totals;
  if (body < grid_.rows()) {
    dropped_.resize(body, false);
    dropped_.resize(grid_.rows(), true);
  }
  return body;
}

// A word such as "Total", new to its column, among cells that are blank or numbers. A person's
// credit may be "Average" too, so it takes a formula, a sum, or a column that is otherwise numbers.
DataRows::Totals DataRows::judge_totals(const Cells& cells, std::size_t row) const {
  const auto is_sum = [](auto cell) { return is_any_number(cell) || cell.starts_with('='); };
  const auto word = std::ranges::find_if_not(cells, is_sum);
  if (word == cells.end() || !is_totals_word(*word) || !std::all_of(word + 1, cells.end(), is_sum))
    return Totals::no;
  Cells above;
  const auto read_above = [&](std::size_t place) {
    if (place < grid_.width()) grid_.column(place, above);
    above.resize(place < grid_.width() ? row : 0);
  };
  read_above(word - cells.begin());
  WordCoder distinct;
  for (const auto cell : above) distinct.code(cell);
  const std::string key = fold(*word);
  if (row == 0 ||
      std::ranges::any_of(distinct.texts(), [&](auto cell) { return fold(cell) == key; }))
    return Totals::no;
  if (std::ranges::all_of(distinct.texts(), is_any_number) &&
      !std::ranges::all_of(distinct.texts(), means_missing))
    return Totals::surely;
  const bool as_mean = key.starts_with("average") || key.starts_with("mean");
  std::size_t sums = 0;
  for (std::size_t place = 0; place < cells.size(); ++place) {
    if (is_blank_cell(cells[place])) continue;
    if (cells[place].starts_with('=')) return Totals::surely;
    read_above(place);
    sums +=
        sums_up(cells[place], above, '.', as_mean) || sums_up(cells[place], above, ',', as_mean);
  }
  // Beside sums there may be rates, and beside a person's id or income that is a sum, other
  // numbers.
  if (sums > 0 && (as_mean || 2 * sums + 1 >= filled_cells(cells))) return Totals::surely;
  return Totals::perhaps;
}

bool DataRows::is_header(const Cells& cells) const {
  const auto& names = layout_.names;
  if (!layout_.has_header || names.size() < 2 || cells.size() < names.size()) return false;
  if (std::ranges::all_of(names, is_any_number)) return false;
  // Files that were joined end to end keep their byte-order marks.
  return cells[0].find(names[0]) != std::string_view::npos &&
         std::equal(names.begin() + 1, names.end(), cells.begin() + 1);
}

void DataRows::require_fit(const Cells& cells, std::size_t row) const {
  const std::size_t columns = layout_.names.size();
  std::size_t count = cells.size();
  while (count > columns && trim(cells[count - 1]).empty()) --count;
  if (count == columns) return;
  throw text_.fault(
      offset_ + grid_.offset_of(row),
      {"bad_row",
       "the row has {} cell{}, but the table has {} column{}. {} If the separator is wrong, give "
       "{@separator}.",
       count, count == 1 ? "" : "s", columns, columns == 1 ? "" : "s",
       count < columns ? "Add the missing cells, even if empty, or remove the row."
                       : "A cell that holds the separator must be in double quotes."});
}

Column DataRows::read(const std::string& name, std::size_t place, ReadAs as,
                      const NumberReader& numbers, Cells& scratch) const {
  if (as == ReadAs::words && all_kept()) return grid_.words(name, place);
  column(place, scratch);
  return column_from_cells(name, scratch, grid_.readable_end(), as, numbers);
}

void DataRows::column(std::size_t place, Cells& out) const {
  grid_.column(place, out);
  if (all_kept()) return;
  for (std::size_t row = 0; row < kept_.size(); ++row) out[row] = out[kept_[row]];
  out.resize(kept_.size());
}

std::size_t DataRows::offset_of(std::size_t row) const {
  return offset_ + grid_.offset_of(all_kept() ? row : kept_[row]);
}

}  // namespace evenhand::io
