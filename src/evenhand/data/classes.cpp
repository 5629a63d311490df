#include "evenhand/data/classes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>

#include "evenhand/base/error.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/spelling.hpp"

namespace evenhand {
namespace {

// The class of each key.
using Meanings = std::map<std::string, int>;

const std::string& code_of(const Level& level) {
  return level.code.empty() ? level.key : level.code;
}

bool is_bit(const Level& level) { return code_of(level) == "0" || code_of(level) == "1"; }

// Decisions are often kept in the codes of the label, without its value labels.
void lend_labels(const Column& from, Column& to) {
  if (std::ranges::any_of(to.levels, [](const Level& level) { return !level.code.empty(); }))
    return;
  for (Level& level : to.levels) {
    const auto labelled = std::ranges::find(from.levels, level.key, &Level::code);
    if (labelled != from.levels.end()) level = *labelled;
  }
}

void to_class_numbers(Column& column, const Meanings& meanings) {
  if (column.name.empty()) return;
  std::vector<double> numbers;
  numbers.reserve(column.levels.size());
  for (const Level& level : column.levels) numbers.push_back(meanings.at(level.key));
  Column coded{column.name, true, Buffer<double>(column.size())};
  for_each_row(column.size(), [&](auto row) { coded.numbers[row] = numbers[column.codes[row]]; });
  column = std::move(coded);
}

[[noreturn]] void ask_for_meanings(const std::string& columns, const std::vector<Level>& values,
                                   const std::vector<Level>& unnamed) {
  const std::vector<std::string> texts = level_texts(values);
  if (values.size() <= 2) {
    throw InputError("unclear_outcomes",
                     "{} holds {}. Say which outcome is the positive one with {@positive}.",
                     columns, quote_all(texts));
  }
  const bool numbers = std::ranges::all_of(
      values, [](const Level& level) { return plain_number(level.key).has_value(); });
  throw InputError(
      "unclear_outcomes",
      "{} has {} values, and a binary task has two outcomes. {} each of {} with {@positive} or "
      "{@negative}, or leave it out with {@exclude}. An audit also takes {@task} multiclass.",
      columns, values.size(),
      numbers ? phrase("For real numbers use {@task} regression, and for a classifier's scores "
                       "{@score}. Otherwise name")
              : phrase("Name"),
      quote_all(level_texts(unnamed)));
}

Meanings binary_meanings(const std::string& columns, const std::vector<Level>& values,
                         const Roles& roles, const Classes& known) {
  Meanings meanings;
  for (std::size_t side = 0; side < known.size(); ++side) {
    for (const auto& value : known[side].values)
      meanings[value_key(value)] = static_cast<int>(side);
    meanings[value_key(known[side].text())] = static_cast<int>(side);
  }
  for (const Level& level : values) {
    if (meanings.contains(code_of(level))) meanings.emplace(level.key, meanings.at(code_of(level)));
  }
  const auto is_known = [&](const Level& level) { return meanings.contains(level.key); };
  for (std::size_t side = std::ranges::all_of(values, is_known) ? known.size() : 0;
       side < known.size(); ++side) {
    for (const auto& code : known[side].codes) meanings[code] = static_cast<int>(side);
  }
  // A table in which everyone has one outcome cannot show the other, so it need not occur.
  const bool lone_value_is_clear =
      values.size() == 1 && (find_level(values, join(roles.positive, "")) ||
                             find_level(values, join(roles.negative, "")));
  const bool all_bits = std::ranges::all_of(values, is_bit);
  for (const int side : {0, 1}) {
    const char* option = side == 1 ? "positive" : "negative";
    for (const auto& text : side == 1 ? roles.positive : roles.negative) {
      auto found = find_level(values, text);
      for (std::size_t at = 0; !found && at < values.size(); ++at) {
        if (plain_key(values[at].key) == plain_key(text)) found = at;  // as 1.5 and 1.50
      }
      const std::string key = found ? values[*found].key : value_key(text);
      if (!found && !meanings.contains(key) && !lone_value_is_clear &&
          !(all_bits && is_bit({text, key}))) {
        throw InputError("unknown_value", "{}: {} has no value {}. {}", OptionName{option}, columns,
                         quote(text), nearest(text, level_texts(values)));
      }
      if (meanings.emplace(key, side).first->second != side) {
        throw InputError("conflicting_options", "{} cannot be both positive and negative{}.",
                         quote(text),
                         known.empty() ? "" : "; the model has it the other way round");
      }
    }
  }
  if (meanings.empty() && all_bits) {
    for (const Level& level : values) meanings[level.key] = code_of(level) == "1" ? 1 : 0;
  }

  std::vector<Level> unnamed;
  std::ranges::copy_if(values, std::back_inserter(unnamed),
                       [&](const Level& level) { return !meanings.contains(level.key); });
  if (unnamed.size() == 1 && meanings.size() == 1) {
    meanings[unnamed[0].key] = 1 - meanings.begin()->second;
  } else if (!unnamed.empty()) {
    ask_for_meanings(columns, values, unnamed);
  }
  return meanings;
}

Classes describe_sides(const Meanings& meanings, const std::vector<Level>& values,
                       const std::string& column, const Roles& roles, const Names& names) {
  Classes classes(2);
  for (const int side : {0, 1}) {
    std::vector<Level> members;
    std::ranges::copy_if(values, std::back_inserter(members),
                         [&](const Level& level) { return meanings.at(level.key) == side; });
    if (members.empty()) {
      const auto& named = side == 1 ? roles.positive : roles.negative;
      const std::string other = is_bit(values[0])
                                    ? std::to_string(1 - std::stoi(code_of(values[0])))
                                    : "not " + values[0].text;
      const std::string& text = named.empty() ? other : named[0];
      members.push_back({text, value_key(text)});
    }
    std::vector<std::string> parts;
    parts.reserve(members.size());
    for (const Level& level : members) parts.push_back(names.in_prose(column, level));
    classes[side] = {level_texts(members), join(parts, " or ")};
    for (const Level& level : members) {
      if (!level.code.empty()) classes[side].codes.push_back(level.code);
    }
  }
  return classes;
}

// For a label and decisions that are written in different words, such as yes/no and 0/1.
Classes resolve_apart(Column& label, Column& prediction, const Roles& roles, const Names& names,
                      Notes& notes) {
  Roles of_label = roles;
  Roles of_prediction = roles;
  for (const auto side : {&Roles::positive, &Roles::negative}) {
    const auto is_a_decision = [&](const std::string& text) {
      return find_level(prediction.levels, text).has_value();
    };
    std::erase_if(of_label.*side, is_a_decision);
    std::erase_if(of_prediction.*side, std::not_fn(is_a_decision));
  }
  const auto resolve = [&](Column& column, const Roles& own) {
    const Meanings meanings =
        binary_meanings("Column " + quote(column.name), column.levels, own, {});
    Classes classes = describe_sides(meanings, column.levels, column.name, own, names);
    to_class_numbers(column, meanings);
    return classes;
  };
  Classes classes = resolve(label, of_label);
  notes.push_back(Message("decision_meaning", "In column {}, {} is taken to mean {}.",
                          quote(prediction.name), resolve(prediction, of_prediction)[1].text(),
                          quote(classes[1].name))
                      .about_nobody());
  return classes;
}

}  // namespace

std::string Class::text() const { return join(values, " or "); }

Classes resolve_classes(Cohort& cohort, const Roles& roles, const Names& names, Notes& notes,
                        const Classes& known) {
  if (roles.task != Task::binary && !(roles.positive.empty() && roles.negative.empty())) {
    throw InputError("conflicting_options", "{@positive} and {@negative} are for {@task} binary.");
  }
  if (roles.task == Task::regression) return {};
  Column& label = cohort.label;
  Column& prediction = cohort.prediction;
  const std::string column = label.name.empty() ? prediction.name : label.name;
  if (column.empty()) {
    return known.empty() ? Classes{{{"0"}, "not selected"}, {{"1"}, "selected"}} : known;
  }
  names.check(label);
  lend_labels(label, prediction);
  lend_labels(prediction, label);

  LevelIndex index;
  for (const Column* each : {&label, &prediction}) {
    for (const Level& level : each->levels) index.code(level);
  }
  std::vector<Level> values = index.levels();
  std::ranges::sort(values, comes_before);
  const bool disjoint = !label.name.empty() && !prediction.name.empty() &&
                        values.size() == label.levels.size() + prediction.levels.size();
  if (roles.task == Task::multiclass) {
    if (disjoint) {
      throw InputError("unclear_outcomes",
                       "Column {} holds {} and column {} holds {}. Decisions must be written in "
                       "the label's own values.",
                       quote(label.name), quote_all(level_texts(label.levels)),
                       quote(prediction.name), quote_all(level_texts(prediction.levels)));
    }
    Classes classes;
    Meanings meanings;
    for (const Level& level : values) {
      meanings[level.key] = static_cast<int>(classes.size());
      classes.push_back({{level.text}, names.in_prose(column, level)});
    }
    to_class_numbers(label, meanings);
    to_class_numbers(prediction, meanings);
    return classes;
  }
  if (disjoint && values.size() > 2) return resolve_apart(label, prediction, roles, names, notes);

  const bool both = !label.name.empty() && values.size() > label.levels.size();
  const std::string columns =
      both ? fmt::format("Column {}, with {},", quote(label.name), quote(prediction.name))
           : "Column " + quote(column);
  const Meanings meanings = binary_meanings(columns, values, roles, known);
  to_class_numbers(label, meanings);
  to_class_numbers(prediction, meanings);
  return known.empty() ? describe_sides(meanings, values, column, roles, names) : known;
}

std::size_t find_class(const Classes& classes, std::string_view text, std::string_view option) {
  std::vector<std::string> choices;
  for (std::size_t at = 0; at < classes.size(); ++at) {
    for (const auto& value : classes[at].values) {
      if (value_key(value) == value_key(text) || fold(classes[at].name) == fold(text)) return at;
      choices.push_back(value);
    }
  }
  throw InputError("unknown_value", "{}: the label has no value {}. {}", OptionName{option},
                   quote(text), nearest(text, choices));
}

}  // namespace evenhand
