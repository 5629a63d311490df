#include "evenhand/data/groups.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <map>

#include "evenhand/base/error.hpp"
#include "evenhand/base/sort.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/limits.hpp"
#include "evenhand/data/roles.hpp"
#include "evenhand/data/spelling.hpp"

namespace evenhand {
namespace {

// The part of a resolved "COL=REST" after the column, if it is about that column.
std::optional<std::string> rest_for(const std::string& assignment, const std::string& column) {
  if (!assignment.starts_with(column + "=")) return std::nullopt;
  return assignment.substr(column.size() + 1);
}

std::string band_name(std::size_t band, const std::vector<double>& edges) {
  if (band == 0) return fmt::format("<{}", edges.front());
  if (band == edges.size()) return fmt::format(">={}", edges.back());
  return fmt::format("{} to <{}", edges[band - 1], edges[band]);
}

}  // namespace

std::vector<double> band_edges(const std::vector<std::string>& bands, const std::string& column) {
  std::vector<double> edges;
  for (const auto& assignment : bands) {
    const auto rest = rest_for(assignment, column);
    if (!rest) continue;
    for (const auto& part : split(*rest, ',')) {
      const auto edge = plain_number(trim(part));
      if (!edge || (!edges.empty() && *edge <= edges.back())) {
        throw InputError("bad_option_value",
                         "{@bands} {}: the edges must be rising numbers, as in '{}=21,25,35'.",
                         quote(assignment), column);
      }
      edges.push_back(*edge);
    }
  }
  return edges;
}

std::int32_t band_of(double number, const std::vector<double>& edges) {
  return std::isnan(number) ? edges.size() + 1 : count_up_to(edges, number);
}

void cut_into_bands(Column& column, const std::vector<double>& edges) {
  Column banded{.name = column.name, .style = column.style};
  for (std::size_t band = 0; band <= edges.size(); ++band) {
    const std::string text = band_name(band, edges);
    banded.levels.push_back({text, text});
  }
  banded.levels.emplace_back();
  banded.codes.resize(column.size());
  for (std::size_t row = 0; row < column.size(); ++row) {
    banded.codes[row] = band_of(column.numbers[row], edges);
  }
  column = std::move(banded);
}

Names::Names(const Roles& roles) {
  for (const auto& [keys, list] :
       {std::pair(&unknown_, &roles.unknown), std::pair(&protected_, &roles.protect)}) {
    for (const auto& assignment : *list) {
      const auto [column, value] = split_assignment(assignment, "group", roles.groups);
      (*keys)[column].insert(value_key(value));
    }
  }
  for (const auto& assignment : roles.names) {
    const auto [column, rest] = split_assignment(assignment, "names");
    for (const auto& pair : split(rest, ',')) {
      const std::size_t colon = pair.find(':');
      if (colon == std::string::npos || trim(pair.substr(colon + 1)).empty()) {
        throw InputError("bad_option_value",
                         "{@names} {}: write each as value:name, as in '{}=0:no,1:yes'.",
                         quote(assignment), column);
      }
      names_[column][value_key(pair.substr(0, colon))] = trim(pair.substr(colon + 1));
    }
  }
}

const std::string* Names::given_name(const std::string& column, const Level& level) const {
  const auto given = names_.find(column);
  if (given == names_.end()) return nullptr;
  auto found = given->second.find(level.key);
  if (found == given->second.end() && !level.code.empty()) found = given->second.find(level.code);

  for (auto entry = given->second.begin();
       found == given->second.end() && entry != given->second.end() &&
       level.key.find('.') != std::string::npos;
       ++entry) {
    if (plain_key(entry->first) == plain_key(level.key)) found = entry;  // as 0.5 and 0.50
  }
  return found == given->second.end() ? nullptr : &found->second;
}

std::string Names::of(const std::string& column, const Level& level) const {
  if (const std::string* name = given_name(column, level)) return *name;
  return level.missing() ? "(missing)" : level.text;
}

std::string Names::in_prose(const std::string& column, const Level& level) const {
  const bool named = given_name(column, level) != nullptr;
  const bool bare =
      level.missing() || level.key == "yes" || level.key == "no" ||
      level.key.find_first_of("0123456789-") == 0 ||
      (level.key.find_first_of("<>") == 0 && level.key.find_first_of("0123456789") <= 3);
  return bare && !named ? fmt::format("{} {}", column, of(column, level)) : of(column, level);
}

// By its value or by its name. A merged value stands for each of those that have its name.
bool Names::is_among(const Keys& keys, const std::string& column, const Level& level) const {
  const auto own = keys.find(column);
  if (own == keys.end()) return false;
  const std::string name = value_key(of(column, level));
  return std::ranges::any_of(own->second, [&](const std::string& key) {
    return key == level.key || (!key.empty() && key == level.code) ||
           value_key(of(column, {key, key})) == name;
  });
}

bool Names::is_unknown(const std::string& column, const Level& level) const {
  constexpr std::array<std::string_view, 25> kWords = {"?",
                                                       "#null!",
                                                       "unknown",
                                                       "not known",
                                                       "not reported",
                                                       "unreported",
                                                       "not stated",
                                                       "not specified",
                                                       "unspecified",
                                                       "not disclosed",
                                                       "undisclosed",
                                                       "not provided",
                                                       "not recorded",
                                                       "not answered",
                                                       "no answer",
                                                       "no response",
                                                       "missing",
                                                       "refused",
                                                       "declined",
                                                       "decline to state",
                                                       "declined to state",
                                                       "decline to answer",
                                                       "declined to answer",
                                                       "prefer not to say",
                                                       "prefer not to answer"};
  return level.missing() || is_among(unknown_, column, level) ||
         std::ranges::count(kWords, value_key(of(column, level))) > 0;
}

bool Names::is_protected(const std::string& column, const Level& level) const {
  return is_among(protected_, column, level);
}

void Names::merge_into(const std::string& column, std::vector<Level> levels) {
  fixed_levels_[column] = std::move(levels);
}

std::vector<Level> Names::merged_levels(const Column& column) const {
  const auto given = names_.find(column.name);
  if (given == names_.end()) return {};
  const auto name_key = [&](const Level& level) { return value_key(of(column.name, level)); };
  std::vector<Level> levels = column.levels;
  if (const auto fixed = fixed_levels_.find(column.name); fixed != fixed_levels_.end()) {
    for (Level& level : levels) {
      const auto namesake = std::ranges::find(fixed->second, name_key(level), name_key);
      if (namesake != fixed->second.end()) level = *namesake;
    }
    return levels;
  }
  // How many values have each name. One that is spelt as the name has it too.
  std::map<std::string, int> holders;
  for (const auto& [key, name] : given->second) ++holders[value_key(name)];
  for (const Level& level : levels) {
    if (given_name(column.name, level) == nullptr && holders.contains(level.key))
      ++holders[level.key];
  }
  if (std::ranges::all_of(holders, [](const auto& entry) { return entry.second == 1; })) return {};
  for (Level& level : levels) {
    if (holders[name_key(level)] > 1) level = {of(column.name, level), name_key(level)};
  }
  return levels;
}

std::optional<Column> Names::merged(const Column& column) const {
  LevelIndex index;
  std::vector<std::int32_t> new_codes;
  for (const Level& level : merged_levels(column)) new_codes.push_back(index.code(level));
  if (new_codes.empty()) return std::nullopt;
  Column joined{column.name, false, {}, column.codes, index.levels()};
  recode(joined.codes, new_codes);
  return joined;
}

void Names::check(const Column& column) const {
  if (const auto wanted = protected_.find(column.name); wanted != protected_.end()) {
    for (const std::string& key : wanted->second) {
      const Keys one = {{column.name, {key}}};
      if (std::ranges::any_of(column.levels,
                              [&](auto& level) { return is_among(one, column.name, level); }))
        continue;
      throw InputError("unknown_value", "{@protect}: column {} has no value {}. {}",
                       quote(column.name), quote(key), nearest(key, level_texts(column.levels)));
    }
  }
  const auto given = names_.find(column.name);
  if (given == names_.end() || column.numeric) return;
  if (std::ranges::any_of(column.levels,
                          [&](auto& level) { return given_name(column.name, level) != nullptr; })) {
    return;
  }
  const std::string& wrong = given->second.begin()->first;
  throw InputError("unknown_value", "{@names}: column {} has no value {}. {}", quote(column.name),
                   quote(wrong), nearest(wrong, level_texts(column.levels)));
}

std::vector<std::string> Grouping::names() const {
  std::vector<std::string> all;
  all.reserve(groups.size());
  for (const auto& group : groups) all.push_back(group.name);
  return all;
}

Combinations combine_codes(const std::vector<const Column*>& columns, std::size_t rows) {
  Combinations found{Buffer<std::int32_t>(rows, 0)};
  std::size_t range = 1;
  const std::size_t widest = std::max<std::size_t>(rows, 1024);
  for (const Column* column : columns) {
    const std::size_t levels = column->levels.size();
    if (range * levels <= widest) {
      const auto factor = static_cast<std::int32_t>(levels);
      for (std::size_t row = 0; row < rows; ++row) {
        found.codes[row] = found.codes[row] * factor + column->codes[row];
      }
      range *= levels;
      continue;
    }
    // Too many possible combinations for a table: rank those that occur.
    Buffer<double> keys(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      keys[row] = -(static_cast<double>(found.codes[row]) * levels + column->codes[row]);
    }
    range = 0;
    double last = kMissing;
    for (const auto row : order_descending(keys)) {
      range += keys[row] != last ? 1 : 0;
      last = keys[row];
      found.codes[row] = static_cast<std::int32_t>(range - 1);
    }
  }

  Rows first(range, UINT32_MAX);
  for (std::size_t row = rows; row-- > 0;) first[found.codes[row]] = row;
  std::vector<std::int32_t> new_codes(range);
  for (std::size_t code = 0; code < range; ++code) {
    new_codes[code] = static_cast<std::int32_t>(found.examples.size());
    if (first[code] != UINT32_MAX) found.examples.push_back(first[code]);
  }
  recode(found.codes, new_codes);
  return found;
}

Grouping intersect(std::vector<const Column*> columns, const Names& names) {
  std::deque<Column> merged;
  for (const Column*& column : columns) {
    if (auto joined = names.merged(*column)) column = &merged.emplace_back(std::move(*joined));
  }
  Combinations found = combine_codes(columns, columns.front()->size());
  Grouping grouping{{}, {}, std::move(found.codes)};
  for (const Column* column : columns) grouping.columns.push_back(column->name);
  if (found.examples.size() > limits::kGroups) {
    throw InputError(
        "over_limit",
        "The columns {} make {} groups; the limit is {}. Name fewer columns, or use {@bands}.",
        quote_all(grouping.columns), count_text(found.examples.size()),
        count_text(limits::kGroups));
  }
  for (const auto row : found.examples) {
    Group& group = grouping.groups.emplace_back();
    std::vector<std::string> parts;
    for (const Column* column : columns) {
      group.values.push_back(column->levels[column->codes[row]]);
      parts.push_back(names.in_prose(column->name, group.values.back()));
      group.unknown |= names.is_unknown(column->name, group.values.back());
      group.is_protected |= names.is_protected(column->name, group.values.back());
    }
    group.name = join(parts, ", ");
  }
  return grouping;
}

Grouping group_by(const Cohort& cohort, const std::vector<std::string>& columns,
                  const Names& names) {
  if (columns.empty()) return {{}, {{{}, "everybody"}}, Buffer<std::int32_t>(cohort.rows, 0)};
  std::vector<const Column*> chosen;
  for (const auto& name : columns) chosen.push_back(&cohort.group(name));
  return intersect(chosen, names);
}

std::vector<std::string> keys_of(const Group& group) {
  std::vector<std::string> keys;
  for (const Level& level : group.values) keys.push_back(level.key);
  return keys;
}

std::vector<std::int32_t> match_groups(const std::vector<Group>& known,
                                       const std::vector<Group>& groups) {
  std::map<std::vector<std::string>, std::int32_t> positions;
  for (const Group& group : known) positions.emplace(keys_of(group), positions.size());
  const auto values_at = [](const std::vector<Group>& all, std::size_t at) {
    std::vector<Level> levels;
    levels.reserve(all.size());
    for (const Group& group : all) levels.push_back(group.values[at]);
    return levels;
  };
  // For each column and each of `groups`, a known group with the same value.
  std::vector<std::vector<std::int32_t>> holders;
  const std::size_t columns = known.empty() || groups.empty()
                                  ? 0
                                  : std::min(known[0].values.size(), groups[0].values.size());
  holders.reserve(columns);
  for (std::size_t at = 0; at < columns; ++at)
    holders.push_back(LevelFinder(values_at(known, at)).find(values_at(groups, at), "of groups"));
  std::vector<std::int32_t> matched;
  for (const Group& group : groups) {
    std::vector<std::string> keys = keys_of(group);
    for (std::size_t at = 0; at < columns; ++at) {
      if (const std::int32_t holder = holders[at][matched.size()]; holder >= 0)
        keys[at] = known[holder].values[at].key;
    }
    const auto found = positions.find(keys);
    matched.push_back(found == positions.end() ? static_cast<std::int32_t>(known.size())
                                               : found->second);
  }
  return matched;
}

std::int32_t find_group(const std::vector<Group>& groups, std::string_view text,
                        std::string_view option) {
  const auto has_values = [&](const Group& group) {
    const std::vector<std::string> parts =
        group.values.size() == 1 ? std::vector{std::string(text)} : split(text, ',');
    return std::ranges::equal(parts, group.values, [](const std::string& part, const Level& level) {
      return find_level({level}, part).has_value();
    });
  };
  auto found = std::ranges::find_if(groups, has_values);
  if (found == groups.end()) {
    found =
        std::ranges::find(groups, fold(text), [](const Group& group) { return fold(group.name); });
  }
  const auto is_alike = [&](const Group& group) {
    return group.values.size() == 1 && plain_key(group.values[0].key) == plain_key(text);
  };
  if (found == groups.end() && std::ranges::count_if(groups, is_alike) == 1)
    found = std::ranges::find_if(groups, is_alike);
  if (found != groups.end()) return static_cast<std::int32_t>(found - groups.begin());
  std::vector<std::string> choices;
  choices.reserve(groups.size());
  for (const auto& group : groups) choices.push_back(join(level_texts(group.values), ","));
  throw InputError("unknown_value", "{}: there is no group {}. {}", OptionName{option}, quote(text),
                   nearest(text, choices));
}

}  // namespace evenhand
