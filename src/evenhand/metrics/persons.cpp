#include "evenhand/metrics/persons.hpp"

#include <algorithm>

namespace evenhand {

namespace {

constexpr std::size_t kFirstProduct = 16;

bool holds(Cells set, unsigned cell) { return (set & cells(cell)) != 0; }

}  // namespace

PersonCells::PersonCells(Codes persons, Codes codes) : cell_of_row(persons.size()) {
  // A person's cells form a chain, which is seldom longer than one.
  std::vector<std::int32_t> latest(persons.empty() ? 0 : std::ranges::max(persons) + 1, -1);
  std::vector<std::int32_t> earlier;
  for (std::size_t row = 0; row < persons.size(); ++row) {
    const std::int32_t code = codes.empty() ? 0 : codes[row];
    std::int32_t cell = latest[persons[row]];
    while (cell >= 0 && code_of_cell[cell] != code) cell = earlier[cell];
    if (cell < 0) {
      cell = static_cast<std::int32_t>(code_of_cell.size());
      code_of_cell.push_back(code);
      earlier.push_back(latest[persons[row]]);
      latest[persons[row]] = cell;
    }
    cell_of_row[row] = cell;
  }
}

std::vector<MeanTally> PersonCells::tally_means(Values values, const RowWeights& row_weights,
                                                std::size_t count) const {
  std::vector<double> weights(size());
  std::vector<double> sums(size());
  for (std::size_t row = 0; row < values.size(); ++row) {
    weights[cell_of_row[row]] += or_one(row_weights.weight, row);
    sums[cell_of_row[row]] += or_one(row_weights.weight, row) * values[row];
  }
  std::vector<MeanTally> tallies(count);
  for (std::size_t cell = 0; cell < size(); ++cell) {
    const double weight = weights[cell];
    if (weight > 0)
      tallies[code_of_cell[cell]].add(sums[cell] / weight, {1, weight, weight * weight});
  }
  return tallies;
}

std::vector<Amount> PersonCells::amounts(const RowWeights& row_weights, std::size_t count) const {
  std::vector<Amount> all;
  for (const MeanTally& tally :
       tally_means(Buffer<double>(cell_of_row.size(), 0.0), row_weights, count))
    all.push_back(tally.amount());
  return all;
}

MeanTally tally_mean(Values values, const RowWeights& row_weights, Codes persons) {
  if (!persons.empty()) return PersonCells(persons, {}).tally_means(values, row_weights, 1)[0];
  MeanTally tally;
  tally.add_all(values, row_weights);
  return tally;
}

void PersonTally::add(const Confusion& own) {
  Cells present = 0;
  for (unsigned one = 0; one < 4; ++one) {
    if (own.by_cell[one].weight > 0) present |= cells(one);
    for (unsigned other = 0; other < 4; ++other)
      sums_[kFirstProduct + 4 * one + other] += own.by_cell[one].weight * own.by_cell[other].weight;
  }
  ++sums_[present];
}

void PersonTally::merge(const Sums& other) {
  for (std::size_t at = 0; at < sums_.size(); ++at) sums_[at] += other[at];
}

double PersonTally::persons_in(Cells set) const {
  double persons = 0;
  for (Cells present = 1; present <= kEveryone; ++present) {
    if ((present & set) != 0) persons += sums_[present];
  }
  return persons;
}

double PersonTally::sum_of_squares(const std::array<double, 4>& factors) const {
  double sum = 0;
  for (unsigned one = 0; one < 4; ++one) {
    for (unsigned other = 0; other < 4; ++other)
      sum += factors[one] * factors[other] * sums_[kFirstProduct + 4 * one + other];
  }
  return std::max(0.0, sum);
}

double PersonTally::effective_persons(Cells set, double weight) const {
  std::array<double, 4> inside{};
  for (unsigned cell = 0; cell < 4; ++cell) inside[cell] = holds(set, cell) ? 1 : 0;
  return weight / sum_of_squares(inside) * weight;
}

double PersonTally::effective_size(const Rate& rate, const Confusion& counts) const {
  // A few persons may all lack a trait that would fill every row of the next one, and their
  // variance would not show it. So it is raised by that of half of such a person.
  constexpr double kUnseenPerson = 0.5;
  const double weight = counts.in(rate.among).weight;
  const double value = counts.rate(rate);
  const double persons = effective_persons(rate.among, weight);
  std::array<double, 4> residuals{};
  for (unsigned cell = 0; cell < 4; ++cell) {
    if (holds(rate.among, cell)) residuals[cell] = (holds(rate.hits, cell) ? 1 : 0) - value;
  }
  const double variance = sum_of_squares(residuals) / weight / weight;
  const double cautious = value * (1 - value) / (variance + kUnseenPerson / persons / persons);
  // That caution stops where each person counts as a single row.
  const double size = std::max(persons, cautious);
  return variance > 0 ? std::min(size, value * (1 - value) / variance) : size;
}

}  // namespace evenhand
