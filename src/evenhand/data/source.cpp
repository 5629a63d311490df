#include "evenhand/data/source.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/spelling.hpp"

namespace evenhand {
namespace {

void merge_spellings(Column& column, const Source& source, const ValueLabels* labels,
                     bool as_stored) {
  LevelIndex index;
  std::vector<std::int32_t> new_codes;
  new_codes.reserve(column.levels.size());
  for (const Level& level : column.levels) {
    const std::string_view text = trim(level.text);
    const auto number = source.number(text);
    Level spelt =
        as_stored ? Level{std::string(text), plain_key(text, number)} : level_of(text, number);
    if (labels != nullptr && labels->by_code.contains(spelt.key)) {
      const std::string_view label = trim(labels->by_code.at(spelt.key));
      if (!label.empty()) spelt = {std::string(label), value_key(label), spelt.key};
    }
    new_codes.push_back(index.code(spelt));
  }
  recode(column.codes, new_codes);
  column.levels = index.levels();
}

}  // namespace

std::size_t find_column(const std::vector<std::string>& names, std::string_view name,
                        const Message& asker) {
  const std::string wanted = fold(name);
  std::vector<std::string> alike;
  std::size_t found = 0;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (names[column] == trim(name)) return column;
    if (fold(names[column]) == wanted) {
      alike.push_back(names[column]);
      found = column;
    }
  }
  if (alike.size() == 1) return found;
  if (alike.empty()) {
    const auto numbers = std::ranges::count_if(
        names, [](const std::string& each) { return plain_number(each).has_value(); });
    const bool may_be_data =
        numbers > 0 && std::cmp_less(numbers, names.size()) && 4 * numbers >= std::ssize(names);
    throw InputError(
        "unknown_column", "{}: there is no column {}. {}{}", asker, quote(name),
        nearest(name, names),
        may_be_data
            ? phrase(" If the first row is data, give {@no-header} and name columns by number.")
            : Message());
  }
  throw InputError("ambiguous_column", "{}: {} could be any of the columns {}. Write it exactly.",
                   asker, quote(name), quote_all(alike));
}

bool has_column(const std::vector<std::string>& names, std::string_view name) {
  return !name.empty() && std::ranges::find(names, fold(name), fold) != names.end();
}

void for_each_batch(Source& source, const Request& request,
                    const std::function<InOrder(Batch&&)>& work) {
  std::size_t rows_before = 0;
  try {
    source.scan(request, [&](Batch&& batch) -> InOrder {
      const std::size_t rows = batch.rows;
      for (std::size_t at = 0; at < batch.columns.size(); ++at) {
        if (batch.columns[at].numeric) continue;
        merge_spellings(batch.columns[at], source, source.labels(request.columns[at].column),
                        request.as_stored);
      }
      try {
        return [&rows_before, rows, rest = work(std::move(batch))] {
          rest();
          rows_before += rows;
        };
      } catch (const RowError& error) {
        // Only in row order is it known how many rows came before.
        return [error] { throw RowError(error); };
      }
    });
  } catch (const RowError& error) {
    throw error.located(source.facts().name, source.locate(rows_before + error.row()));
  }
}

std::optional<double> level_number(const Level& level, const Source& source) {
  if (!level.code.empty()) return plain_number(level.code);
  if (const auto number = source.number(level.text)) return number;
  const std::string word = fold(level.text);
  return word == "true" || word == "false" ? plain_number(level.key) : std::nullopt;
}

void require_numbers(Column& column, const Source& source) {
  if (!column.numeric) {
    std::vector<double> values;
    std::vector<bool> is_word;
    for (const Level& level : column.levels) {
      const auto number = level_number(level, source);
      values.push_back(number.value_or(kMissing));
      is_word.push_back(!number);
    }
    const auto word = std::ranges::find_if(column.codes, [&](auto code) { return is_word[code]; });
    if (word != column.codes.end()) {
      throw RowError(word - column.codes.begin(),
                     {"bad_number", "{} in column {} is not a number.",
                      quote(column.levels[*word].text), quote(column.name)});
    }
    column.become_numbers(values);
  }
  for (std::size_t row = 0; row < column.numbers.size(); ++row) {
    if (std::isinf(column.numbers[row])) {
      throw RowError(row,
                     {"bad_number", "column {} holds an infinite number.", quote(column.name)});
    }
  }
}

}  // namespace evenhand
