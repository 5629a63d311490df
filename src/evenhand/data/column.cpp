#include "evenhand/data/column.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "evenhand/base/parallel.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/temporal.hpp"

namespace evenhand {
namespace {

// Numbers sort by size, and labels by their code. A band such as "21 to <25" or "<21" sorts by the
// edge it names.
std::tuple<int, double, int, std::string_view> sort_key(const Level& level) {
  if (level.missing()) return {2, 0, 0, ""};
  const std::string_view key = level.code.empty() ? level.key : level.code;
  const std::size_t start = std::min(key.find_first_not_of("<>="), key.size());
  if (const auto number = plain_number(key.substr(start, key.find(' ') - start))) {
    return {0, *number, key.starts_with('<') ? 0 : 1, key};
  }
  return {1, 0, 0, key};
}

}  // namespace

Column Column::take(const Rows& rows) const {
  return {name, numeric, evenhand::take(numbers, rows), evenhand::take(codes, rows), levels, style};
}

void Column::become_numbers(const std::vector<double>& values) {
  Column read{name, true, Buffer<double>(codes.size())};
  for (std::size_t row = 0; row < codes.size(); ++row) read.numbers[row] = values[codes[row]];
  bool plain = false;
  for (std::size_t code = 0; code < values.size(); ++code) {
    if (std::isnan(values[code])) continue;
    read.style.note(levels[code].text, values[code]);
    plain = plain || levels[code].text.find('%') == std::string::npos;
  }
  read.style.mixed = read.style.percent && plain;
  *this = std::move(read);
}

std::string Identifiers::text(std::size_t row) const {
  if (whole_numbers) return std::to_string(numbers[row]);
  const std::size_t begin = row == 0 ? 0 : ends[row - 1];
  return letters.substr(begin, ends[row] - begin);
}

Identifiers Identifiers::take(const Rows& rows) const {
  Identifiers taken{name, whole_numbers, evenhand::take(numbers, rows)};
  if (!ends.empty()) {
    for (const auto row : rows) taken.push_back(text(row));
  }
  return taken;
}

void Identifiers::append(const Identifiers& more) {
  if (size() == 0) {
    *this = more;
  } else if (whole_numbers && more.whole_numbers) {
    evenhand::append(numbers, more.numbers);
  } else {
    for (const auto number : std::exchange(numbers, {})) push_back(std::to_string(number));
    whole_numbers = false;
    for (std::size_t row = 0; row < more.size(); ++row) push_back(more.text(row));
  }
}

std::optional<std::int32_t> find_level(const std::vector<Level>& levels, std::string_view text) {
  const std::string key = value_key(text);
  auto found = std::ranges::find_if(
      levels, [&](const Level& level) { return level.key == key || level.text == trim(text); });
  if (found == levels.end() && !key.empty()) found = std::ranges::find(levels, key, &Level::code);
  if (found == levels.end()) return std::nullopt;
  return static_cast<std::int32_t>(found - levels.begin());
}

bool comes_before(const Level& left, const Level& right) {
  return sort_key(left) < sort_key(right);
}

std::vector<std::string> level_texts(const std::vector<Level>& levels) {
  std::vector<std::string> texts;
  texts.reserve(levels.size());
  for (const auto& level : levels) texts.push_back(level.text);
  return texts;
}

std::int32_t LevelIndex::code(const Level& level) {
  const auto [entry, added] = codes_.try_emplace(level.key, levels_.size());
  if (added) levels_.push_back(level);
  return entry->second;
}

void recode(Buffer<std::int32_t>& codes, const std::vector<std::int32_t>& new_codes) {
  bool unchanged = true;
  for (std::size_t code = 0; code < new_codes.size(); ++code) {
    unchanged = unchanged && std::cmp_equal(new_codes[code], code);
  }
  if (unchanged) return;
  for_each_row(codes.size(), [&](std::size_t row) { codes[row] = new_codes[codes[row]]; });
}

void settle_levels(Column& column) {
  std::vector<char> present(column.levels.size());
  for (const auto code : column.codes) present[code] = 1;
  Rows order = rows_where(present.size(), [&](std::size_t code) { return present[code] != 0; });

  const auto is_number = [&](auto code) {
    return plain_number(column.levels[code].key) || parse_temporal(column.levels[code].key);
  };
  const auto is_blank = [&](auto code) { return means_missing(column.levels[code].text); };
  if (std::ranges::any_of(order, is_number) &&
      std::ranges::all_of(order, [&](auto code) { return is_number(code) || is_blank(code); })) {
    for (const auto code : order) {
      if (is_blank(code)) column.levels[code] = {};
    }
  }

  std::vector<decltype(sort_key({}))> keys;
  keys.reserve(column.levels.size());
  for (const auto& level : column.levels) keys.push_back(sort_key(level));
  std::ranges::stable_sort(order, {}, [&](auto code) { return keys[code]; });
  LevelIndex index;
  std::vector<std::int32_t> new_codes(column.levels.size());
  for (const auto code : order) new_codes[code] = index.code(column.levels[code]);
  recode(column.codes, new_codes);
  column.levels = index.levels();
}

}  // namespace evenhand
