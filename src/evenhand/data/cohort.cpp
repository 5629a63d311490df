#include "evenhand/data/cohort.hpp"

#include <algorithm>

#include "evenhand/base/error.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/groups.hpp"

namespace evenhand {
namespace {

const Column& column_named(const std::vector<Column>& columns, const std::string& name) {
  const auto found = std::ranges::find(columns, name, &Column::name);
  if (found == columns.end()) throw Error("Column " + quote(name) + " was not read.");
  return *found;
}

Buffer<double> sum_by_code(Values values, const Combinations& found) {
  Buffer<double> sums(found.examples.size(), 0.0);
  if (values.empty()) {
    std::vector<std::uint32_t> counts(sums.size());
    for (const auto code : found.codes) ++counts[code];
    std::ranges::copy(counts, sums.begin());
  } else {
    for (std::size_t row = 0; row < values.size(); ++row) sums[found.codes[row]] += values[row];
  }
  return sums;
}

}  // namespace

Mass Mass::take(const Rows& rows) const {
  return {evenhand::take(people, rows), evenhand::take(weight, rows),
          evenhand::take(squares, rows)};
}

std::vector<Column*> Cohort::columns() {
  std::vector<Column*> present;
  for (auto* list : {&inputs, &groups}) {
    for (Column& column : *list) present.push_back(&column);
  }
  for (Column* column : {&control, &label, &prediction, &score}) {
    if (!column->name.empty()) present.push_back(column);
  }
  return present;
}

std::vector<Buffer<double>*> Cohort::sums() {
  return {&mass.people, &mass.weight, &mass.squares, &merged_rows};
}

const Column& Cohort::input(const std::string& name) const { return column_named(inputs, name); }

const Column& Cohort::group(const std::string& name) const { return column_named(groups, name); }

Cohort Cohort::take(const Rows& selected) const {
  Cohort taken{selected.size()};
  for (const Column& column : inputs) taken.inputs.push_back(column.take(selected));
  for (const Column& column : groups) taken.groups.push_back(column.take(selected));
  for (const auto member :
       {&Cohort::control, &Cohort::label, &Cohort::prediction, &Cohort::score}) {
    taken.*member = (this->*member).take(selected);
  }
  taken.mass = mass.take(selected);
  taken.merged_rows = evenhand::take(merged_rows, selected);
  taken.ids = ids.take(selected);
  return taken;
}

Cohort condense(Cohort cohort) {
  const std::vector<Column*> columns = cohort.columns();
  const Combinations found = combine_codes({columns.begin(), columns.end()}, cohort.rows);
  const Mass& mass = cohort.mass;
  Cohort condensed = cohort.take(found.examples);
  condensed.merged_rows = sum_by_code(cohort.merged_rows, found);
  condensed.mass.people =
      mass.people.empty() ? condensed.merged_rows : sum_by_code(mass.people, found);
  condensed.mass.weight = mass.sampled() ? sum_by_code(mass.weight, found) : condensed.mass.people;
  if (mass.sampled()) condensed.mass.squares = sum_by_code(mass.squares, found);
  return condensed;
}

void CohortBuilder::add(Cohort part) {
  const std::vector<Column*> columns = part.columns();
  indexes_.resize(columns.size());
  auto& new_codes = new_codes_.emplace_back(columns.size());
  for (std::size_t column = 0; column < columns.size(); ++column) {
    for (const Level& level : std::exchange(columns[column]->levels, {})) {
      new_codes[column].push_back(indexes_[column].code(level));
    }
  }
  rows_ += part.rows;
  parts_.push_back(std::move(part));
  constexpr std::size_t kSlack = 16384;
  if (condensed_ && rows_ > 2 * parts_.front().rows + kSlack) add(finish());
}

Cohort CohortBuilder::finish() {
  Cohort whole = parts_.front().take({});
  whole.rows = std::exchange(rows_, 0);
  const std::vector<Column*> columns = whole.columns();
  std::vector<std::vector<Column*>> pieces;
  pieces.reserve(parts_.size());
  for (Cohort& part : parts_) pieces.push_back(part.columns());

  parallel_for(
      columns.size(),
      [&](std::size_t at) {
        Column& column = *columns[at];
        column.levels = indexes_[at].levels();
        column.numbers.resize(column.numeric ? whole.rows : 0);
        column.codes.resize(column.numeric ? 0 : whole.rows);
        auto next_number = column.numbers.begin();
        auto next_code = column.codes.begin();
        for (std::size_t part = 0; part < parts_.size(); ++part) {
          const Column piece = std::move(*pieces[part][at]);
          const std::vector<std::int32_t>& new_codes = new_codes_[part][at];
          next_number = std::ranges::copy(piece.numbers, next_number).out;
          for (const auto code : piece.codes) *next_code++ = new_codes[code];
        }
      },
      whole.rows > 20'000);
  for (Cohort& part : parts_) {
    for (std::size_t at = 0; at < whole.sums().size(); ++at)
      append(*whole.sums()[at], *part.sums()[at]);
    whole.ids.append(part.ids);
  }
  parts_.clear();
  new_codes_.clear();
  return condensed_ ? condense(std::move(whole)) : std::move(whole);
}

void Ledger::exclude(const std::string& reason, std::size_t count) {
  if (count == 0) return;
  const auto found = std::ranges::find(excluded, reason, [](auto& entry) { return entry.first; });
  if (found == excluded.end()) {
    excluded.emplace_back(reason, count);
  } else {
    found->second += count;
  }
}

void Ledger::add(const Ledger& other) {
  read += other.read;
  for (const auto& [reason, count] : other.excluded) exclude(reason, count);
}

std::size_t Ledger::used() const {
  std::size_t left = read;
  for (const auto& [reason, count] : excluded) left -= count;
  return left;
}

}  // namespace evenhand
