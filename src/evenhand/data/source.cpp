#include "evenhand/data/source.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"

namespace evenhand {
namespace {

void merge_spellings(Column& column, const Source& source) {
  LevelIndex index;
  std::vector<std::int32_t> new_codes;
  new_codes.reserve(column.levels.size());
  for (const Level& level : column.levels) {
    const std::string_view text = trim(level.text);
    new_codes.push_back(index.code({std::string(text), value_key(text, source.number(text))}));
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
      for (Column& column : batch.columns) {
        if (!column.numeric) merge_spellings(column, source);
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
  if (const auto number = source.number(level.text)) return number;
  const std::string word = fold(level.text);
  return word == "true" || word == "false" ? plain_number(level.key) : std::nullopt;
}

void require_numbers(Column& column, const Source& source, const Message& advice) {
  if (!column.numeric) {
    std::vector<std::optional<double>> values;
    values.reserve(column.levels.size());
    for (const Level& level : column.levels) values.push_back(level_number(level, source));
    column.numbers.resize(column.codes.size());
    for (std::size_t row = 0; row < column.codes.size(); ++row) {
      const std::int32_t code = column.codes[row];
      if (!values[code]) {
        throw RowError(row, {"bad_number", "{} in column {} is not a number.{}{}",
                             quote(column.levels[code].text), quote(column.name),
                             advice.empty() ? "" : " ", advice});
      }
      column.numbers[row] = *values[code];
    }
    column = {column.name, true, std::move(column.numbers)};
  }
  for (std::size_t row = 0; row < column.numbers.size(); ++row) {
    if (std::isinf(column.numbers[row])) {
      throw RowError(row,
                     {"bad_number", "column {} holds an infinite number.", quote(column.name)});
    }
  }
}

}  // namespace evenhand
