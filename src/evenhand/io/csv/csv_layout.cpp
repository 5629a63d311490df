#include "evenhand/io/csv/csv_layout.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "evenhand/base/text.hpp"
#include "evenhand/io/limits.hpp"

namespace evenhand::io {
namespace {

// In order of preference: a comma or a space is likelier to be part of a cell than the others.
constexpr std::array<std::pair<std::string_view, char>, 5> kSeparators = {
    {{"tab", '\t'}, {"semicolon", ';'}, {"pipe", '|'}, {"comma", ','}, {"space", ' '}}};

// A name that first appears below more full rows than this is a value, not a heading.
constexpr std::size_t kFullRowsAboveHeader = 12;

std::string separators_to_try(const std::string& option, std::string_view head) {
  std::string found;
  std::vector<std::string> choices;
  for (const auto& [name, letter] : kSeparators) {
    if (option == name || option == std::string(1, letter)) return {letter};
    if (letter == ',' || head.find(letter) != std::string_view::npos) found += letter;
    choices.emplace_back(name);
  }
  if (option.empty()) return found;
  throw InputError("bad_option_value", "{@separator}: {} is not a separator. {}", quote(option),
                   nearest(option, choices));
}

// The first lines: enough to hold the header and a sample of the body.
std::string read_head(const Text& text) {
  constexpr std::ptrdiff_t kFewestLines = 16;
  for (std::size_t size = kMebibyte / 32;; size *= 8) {
    std::string head = text.bytes->text(text.begin, std::min(size, kLongestRow));
    if (text.begin + head.size() == text.bytes->size()) return head + '\n';
    std::ptrdiff_t lines = 0;
    for (std::size_t at = 1; at < head.size() && lines < kFewestLines; ++at) {
      lines +=
          (head[at] == '\n' || head[at] == '\r') && head[at - 1] != '\n' && head[at - 1] != '\r';
    }
    if (lines < kFewestLines && size < kLongestRow) continue;
    if (lines == 0 && whole_lines(head) == 0) {
      throw text.fault(text.begin, {"over_limit", "the row is longer than the limit of {} MiB.",
                                    kLongestRow / kMebibyte});
    }
    head.resize(whole_lines(head));
    return head;
  }
}

bool is_number(std::string_view cell) {
  return cell.find_first_of("0123456789") != std::string_view::npos && is_any_number(cell);
}

// The first rows of a text, split by one separator.
class FirstLines {
 public:
  FirstLines(std::string_view head, char separator, bool sheet)
      : dialect_{separator, separator == ' ' || head.find(std::string{separator, ' ', '"'}) !=
                                                    std::string_view::npos},
        grid_(head, dialect_, 1, kHeaderRows + 20),
        rows_(grid_.whole_rows(all_rows(grid_.rows()))),
        sheet_(sheet) {
    std::size_t widest = 0;
    for (const Cells& row : rows_) widest = std::max(widest, row.size());
    for (Cells& row : rows_) row.resize(sheet ? widest : row.size());
    std::map<std::size_t, std::size_t> rows_of_width;
    for (const Cells& row : rows_) {
      filled_.push_back(filled_cells(row));
      if (filled_.back() > 0) ++rows_of_width[row.size()];
    }
    std::size_t all = 0;
    std::size_t most = 0;
    for (const auto& [width, count] : rows_of_width) {
      // Titles and notes have one cell, and may outnumber the rows of a short table.
      if (count >= most || (width_ == 1 && count >= 2 && 4 * count >= most)) {
        std::tie(width_, most) = std::pair(width, count);
      }
      all += count;
    }
    regularity_ = width_ > 1 ? static_cast<double>(most) / all : 0;
    empty_ = all == 0;
    if (!empty_) fullest_ = std::ranges::max(filled_);
  }

  void find_header(const std::set<std::string>& named, bool no_header) {
    if (empty_) return;
    const auto starts_table = [&](std::size_t row) {
      return no_header ? filled_[row] > 0 && (rows_[row].size() > 1 || width_ == 1) : is_full(row);
    };
    while (header_ < rows_.size() && !starts_table(header_)) ++header_;
    if (header_ == rows_.size()) header_ = std::ranges::max_element(filled_) - filled_.begin();
    if (no_header || named.empty()) return;

    const std::size_t first_full = header_;
    std::size_t full_rows = 0;
    for (std::size_t row = 0; row < std::min(rows_.size(), kHeaderRows); ++row) {
      const std::size_t found = count_names(row, named, first_full);
      if (found > matches_ ||
          (found > 0 && found == matches_ && !is_full(header_) && is_full(row))) {
        std::tie(header_, matches_) = std::pair(row, found);
      }
      if (matches_ == named.size() && is_full(header_)) break;
      if (is_full(row) && ++full_rows > kFullRowsAboveHeader && width_ > 2) break;
    }
    if (matches_ == 0) prefer_last_heading();
  }

  // Spaces split titles and names too, so they must give a regular table or every name.
  auto merit(std::size_t named) const {
    const bool doubtful = dialect_.separator == ' ' && (matches_ < named || regularity_ < 0.6);
    const double regularity = dialect_.separator == ' ' ? regularity_ - 0.7 : regularity_;
    return std::tuple(doubtful ? 0 : matches_, regularity,
                      dialect_.separator == ',' && width_ == 1);
  }

  bool empty() const { return empty_; }
  const Grid& grid() const { return grid_; }

  CsvLayout layout(bool no_header) const {
    CsvLayout layout{dialect_, !no_header};
    std::size_t first = header_ + (no_header ? 0 : 1);
    while (!no_header && first <= header_ + 2 && (is_units_row(first) || is_second_header(first)))
      ++first;
    layout.body = first < rows_.size() ? grid_.offset_of(first) : grid_.length();
    layout.titles = std::count_if(filled_.begin(), filled_.begin() + header_, std::identity()) +
                    (no_header ? 0 : first - header_ - 1);
    layout.matches = matches_;
    auto& names = layout.names;
    if (no_header) {
      names.resize(width_);
    } else {
      names.assign(rows_[header_].begin(), rows_[header_].end());
      if (has_row_names()) names.insert(names.begin(), "");
    }
    layout.width = std::max(width_, names.size());
    while (!no_header && names.size() > 1 && trim(names.back()).empty() &&
           (sheet_ || is_blank_column(names.size() - 1, first))) {
      names.pop_back();
    }
    while (!no_header && layout.margin + 1 < names.size() && is_blank_cell(names[layout.margin]) &&
           is_blank_column(layout.margin, first)) {
      ++layout.margin;
    }
    for (std::size_t place = 0; no_header && place < names.size(); ++place) {
      names[place] = std::to_string(place + 1);
    }
    return layout;
  }

 private:
  bool is_full(std::size_t row) const {
    return rows_[row].size() + 1 >= width_ && 2 * filled_[row] > std::min(fullest_, width_);
  }

  bool is_blank_column(std::size_t place, std::size_t first) const {
    return std::all_of(rows_.begin() + first, rows_.end(), [&](const Cells& row) {
      return place >= row.size() || trim(row[place]).empty();
    });
  }

  std::size_t count_names(std::size_t row, const std::set<std::string>& named,
                          std::size_t first_full) const {
    std::set<std::string> found;
    for (std::size_t place = 0; place < rows_[row].size(); ++place) {
      const std::string_view cell = rows_[row][place];
      std::string name = fold(cell);
      if (!named.contains(name)) continue;
      // Below the first full row, a number or a cell that recurs in its column is a value.
      const auto recurs = [&](const Cells& other) {
        return place < other.size() && other[place] == cell && other != rows_[row];
      };
      if (row == first_full ||
          !(is_number(cell) ||
            std::any_of(rows_.begin() + std::min(row, first_full + 1), rows_.end(), recurs))) {
        found.insert(std::move(name));
      }
    }
    return found.size();
  }

  // Of a few rows of headings above rows of numbers, the last is the likeliest to be meant.
  void prefer_last_heading() {
    for (std::size_t row = header_; row < std::min(header_ + 4, rows_.size()); ++row) {
      if (std::ranges::any_of(rows_[row], is_number)) {
        if (row > header_ && is_full(row - 1)) header_ = row - 1;
        return;
      }
    }
  }

  // Nothing but units, some of them above numbers.
  bool is_units_row(std::size_t row) const {
    if (row + 1 >= rows_.size()) return false;
    const Cells& cells = rows_[row];
    const Cells& below = rows_[row + 1];
    bool above_number = false;
    for (std::size_t place = 0; place < cells.size(); ++place) {
      if (is_blank_cell(cells[place]) || cells[place] == "-") continue;
      if (!is_unit(cells[place])) return false;
      above_number = above_number || (place < below.size() && is_number(below[place]));
    }
    return above_number;
  }

  // A survey's export has its questions under the names: different words that recur nowhere below,
  // above numbers in one column and above numbers or a few answers in another. A person has
  // neither.
  bool is_second_header(std::size_t row) const {
    constexpr std::size_t kRowsToTell = 8;
    if (row + kRowsToTell >= rows_.size() || std::ranges::any_of(rows_[row], is_number))
      return false;
    std::set<std::string_view> above_numbers;
    std::set<std::string_view> above_answers;
    for (std::size_t place = 0; place < rows_[row].size(); ++place) {
      const std::string_view cell = rows_[row][place];
      if (means_missing(cell)) continue;
      std::set<std::string_view> below;
      for (const Cells& other : std::span(rows_).subspan(row + 2)) {
        if (place < other.size() && !means_missing(other[place])) below.insert(other[place]);
      }
      if (below.contains(cell)) return false;
      if (!below.empty() && std::ranges::all_of(below, is_number)) above_numbers.insert(cell);
      if (!below.empty() && 4 * below.size() < rows_.size() - row) above_answers.insert(cell);
    }
    above_answers.insert(above_numbers.begin(), above_numbers.end());
    const auto is_question = [](std::string_view cell) {
      return cell.find_first_of("?{") != std::string_view::npos || cell.ends_with("Response") ||
             std::ranges::count(cell, ' ') >= 2;
    };
    return !above_numbers.empty() && above_answers.size() >= 2 &&
           std::ranges::any_of(above_answers, is_question);
  }

  // R's write.table puts each row's number, in quotes, in a column that the header leaves out.
  bool has_row_names() const {
    const std::size_t first = header_ + 1;
    if (rows_[header_].size() + 1 != width_ || is_blank_column(width_ - 1, first)) return false;
    std::set<std::string_view> seen;
    return grid_.starts_with_quote(first) &&
           std::all_of(rows_.begin() + first, rows_.end(), [&](const Cells& row) {
             return row.size() == width_ && plain_number(row[0]) && seen.insert(row[0]).second;
           });
  }

  Dialect dialect_;
  Grid grid_;
  std::vector<Cells> rows_;
  bool sheet_;
  std::vector<std::size_t> filled_;
  std::size_t fullest_ = 0;
  /// The commonest number of cells, and the share of rows that have it.
  std::size_t width_ = 1;
  double regularity_ = 0;
  bool empty_ = true;
  std::size_t header_ = 0;
  std::size_t matches_ = 0;
};

// For a text whose first rows hold none of the names. Otherwise a column would get the blame.
void refuse_late_header(const Text& text, const std::set<std::string>& named) {
  std::string start = text.bytes->text(text.begin, kMebibyte);
  std::ranges::replace_if(start, [](char c) { return std::strchr(";\t|\"", c) != nullptr; }, ',');
  const std::vector<std::string> lines = split(start, '\n');
  for (std::size_t line = kHeaderRows; line < lines.size(); ++line) {
    std::set<std::string> lacking = named;
    for (const std::string& cell : split(lines[line], ',')) lacking.erase(fold(cell));
    if (named.size() - lacking.size() < 2) continue;
    throw InputError(
        "over_limit",
        "{}, {} {}: the header must be among the first {} rows. Remove what stands above it.",
        text.bytes->name(), text.unit(), line + 1, kHeaderRows);
  }
}

}  // namespace

std::size_t filled_cells(const Cells& row) {
  return row.size() - std::ranges::count_if(row, is_blank_cell);
}

CsvLayout find_layout(const Text& text, const ReadOptions& options,
                      const std::vector<std::string>& named) {
  const std::string head = read_head(text);
  text.require_utf8(head, text.begin);
  std::set<std::string> wanted;
  for (const auto& name : named) {
    if (!options.no_header && !trim(name).empty()) wanted.insert(fold(name));
  }

  std::unique_ptr<FirstLines> best;
  for (const char separator : separators_to_try(options.separator, head)) {
    auto sample = std::make_unique<FirstLines>(head, separator, text.sheet);
    if (sample->grid().stopped_at_wide_row() && sample->grid().rows() == 0 && separator != ' ') {
      throw too_many_columns(text.bytes->name());
    }
    sample->find_header(wanted, options.no_header);
    if (!best || sample->merit(wanted.size()) > best->merit(wanted.size()))
      best = std::move(sample);
    const auto [matches, regularity, plain] = best->merit(wanted.size());
    if (matches == wanted.size() && regularity == 1) break;
  }
  if (best->empty()) {
    if (head.find('"') == std::string::npos) {
      throw InputError("bad_file", "{} is empty.", text.bytes->name());
    }
    throw text.fault(text.begin + best->grid().length(),
                     {"bad_row", "a quotation mark is never closed."});
  }
  CsvLayout layout = best->layout(options.no_header);
  if (layout.matches == 0 && wanted.size() > 1) refuse_late_header(text, wanted);
  layout.body += text.begin;
  return layout;
}

}  // namespace evenhand::io
