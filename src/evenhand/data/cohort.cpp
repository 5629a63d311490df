#include "evenhand/data/cohort.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/error.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/groups.hpp"

namespace evenhand {
namespace {

const Column& column_named(const std::vector<Column>& columns, const std::string& name) {
  const auto found = std::ranges::find(columns, name, &Column::name);
  if (found == columns.end()) throw Error("internal", "Column {} was not read.", quote(name));
  return *found;
}

Buffer<double> sum_by_code(Values values, Codes codes, std::size_t count) {
  Buffer<double> sums(count, 0.0);
  if (values.empty()) {
    std::vector<std::uint32_t> counts(count);
    for (const auto code : codes) ++counts[code];
    std::ranges::copy(counts, sums.begin());
  } else {
    for (std::size_t row = 0; row < values.size(); ++row) sums[codes[row]] += values[row];
  }
  return sums;
}

}  // namespace

RowWeights RowWeights::take(const Rows& rows) const {
  return {evenhand::take(people, rows), evenhand::take(weight, rows),
          evenhand::take(squares, rows)};
}

RowWeights RowWeights::merge(Codes codes, std::size_t count) const {
  const Buffer<double> all = sum_by_code(people, codes, count);
  if (!sampled()) return {all, all};
  return {all, sum_by_code(weight, codes, count), sum_by_code(squares, codes, count)};
}

std::vector<Column*> Cohort::columns() {
  std::vector<Column*> present;
  for (auto* list : {&inputs, &groups, &controls}) {
    for (Column& column : *list) present.push_back(&column);
  }
  for (Column* column : {&label, &prediction, &score}) {
    if (!column->name.empty()) present.push_back(column);
  }
  return present;
}

std::vector<Buffer<double>*> Cohort::sums() {
  return {&row_weights.people, &row_weights.weight, &row_weights.squares, &merged_rows};
}

const Column& Cohort::input(const std::string& name) const { return column_named(inputs, name); }

const Column& Cohort::group(const std::string& name) const { return column_named(groups, name); }

Cohort Cohort::take(const Rows& selected) const {
  Cohort taken{selected.size()};
  for (const Column& column : inputs) taken.inputs.push_back(column.take(selected));
  for (const Column& column : groups) taken.groups.push_back(column.take(selected));
  for (const Column& column : controls) taken.controls.push_back(column.take(selected));
  for (const auto member : {&Cohort::label, &Cohort::prediction, &Cohort::score}) {
    taken.*member = (this->*member).take(selected);
  }
  taken.row_weights = row_weights.take(selected);
  taken.merged_rows = evenhand::take(merged_rows, selected);
  taken.ids = ids.take(selected);
  return taken;
}

Rows break_up(Cohort& cohort, double most) {
  Rows origins;
  Buffer<double> sizes;
  for (std::size_t row = 0; row < cohort.rows; ++row) {
    const double people = cohort.row_weights.people[row];
    const auto whole_pieces = static_cast<std::size_t>(std::ceil(people / most)) - 1;
    sizes.insert(sizes.end(), whole_pieces, most);
    sizes.push_back(people - whole_pieces * most);
    origins.resize(sizes.size(), row);
  }
  cohort = cohort.take(origins);
  RowWeights& row_weights = cohort.row_weights;
  for (std::size_t row = 0; row_weights.sampled() && row < cohort.rows; ++row) {
    row_weights.weight[row] = row_weights.weight[row] / row_weights.people[row] * sizes[row];
    row_weights.squares[row] = row_weights.squares[row] / row_weights.people[row] * sizes[row];
  }
  row_weights.people = most == 1 ? Buffer<double>() : std::move(sizes);
  if (!row_weights.sampled()) row_weights.weight = row_weights.people;
  if (most == 1) return origins;
  // A lot is held out as a whole, so it is one draw.
  row_weights.squares = row_weights.weight;
  for (double& square : row_weights.squares) square *= square;
  return origins;
}

Cohort condense(Cohort cohort) {
  const std::vector<Column*> columns = cohort.columns();
  const Combinations found = combine_codes({columns.begin(), columns.end()}, cohort.rows);
  Cohort condensed = cohort.take(found.examples);
  condensed.row_weights = cohort.row_weights.merge(found.codes, condensed.rows);
  condensed.merged_rows = cohort.row_weights.people.empty()
                              ? condensed.row_weights.people
                              : sum_by_code(cohort.merged_rows, found.codes, condensed.rows);
  return condensed;
}

void CohortBuilder::add(Cohort part) {
  const std::vector<Column*> pieces = part.columns();
  if (whole_.rows == 0) {
    whole_ = part.take({});
    indexes_.resize(pieces.size());
    for (Column* column : whole_.columns()) {
      column->levels.clear();
      if (column->numeric) {
        column->numbers.reserve(expected_rows_);
      } else {
        column->codes.reserve(expected_rows_);
      }
    }
  }
  const std::vector<Column*> columns = whole_.columns();
  parallel_for(
      columns.size(),
      [&](std::size_t at) {
        Column& column = *columns[at];
        std::vector<std::int32_t> new_codes;
        for (const Level& level : pieces[at]->levels) {
          const std::int32_t code = indexes_[at].code(level);
          if (std::cmp_equal(code, column.levels.size())) column.levels.push_back(level);
          new_codes.push_back(code);
        }
        recode(pieces[at]->codes, new_codes);
        append(column.codes, pieces[at]->codes);
        append(column.numbers, pieces[at]->numbers);
        column.style.add(pieces[at]->style);
      },
      part.rows * columns.size() > 200'000);
  for (std::size_t at = 0; at < part.sums().size(); ++at)
    append(*whole_.sums()[at], *part.sums()[at]);
  whole_.ids.append(part.ids);
  whole_.rows += part.rows;

  constexpr std::size_t kSlack = 16384;
  if (condensed_ && whole_.rows > 2 * distinct_rows_ + kSlack) {
    whole_ = condense(std::move(whole_));
    distinct_rows_ = whole_.rows;
  }
}

void RowCounts::exclude(const std::string& reason, std::size_t count) {
  if (count == 0) return;
  const auto found = std::ranges::find(excluded, reason, [](auto& entry) { return entry.first; });
  if (found == excluded.end()) {
    excluded.emplace_back(reason, count);
  } else {
    found->second += count;
  }
}

void RowCounts::add(const RowCounts& other) {
  read += other.read;
  for (const auto& [reason, count] : other.excluded) exclude(reason, count);
}

std::size_t RowCounts::used() const {
  std::size_t left = read;
  for (const auto& [reason, count] : excluded) left -= count;
  return left;
}

}  // namespace evenhand
