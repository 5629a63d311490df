#pragma once

#include <array>

#include "evenhand/metrics/tally.hpp"

/// For tables in which a person has several rows. Persons are then what is sampled and counted.
namespace evenhand {

/// Rows merged wherever they have the same person and the same code.
struct PersonCells {
  /// `persons` numbers each row's person. With no `codes`, all rows have the code 0.
  PersonCells(Codes persons, Codes codes);

  std::size_t size() const { return code_of_cell.size(); }

  /// For each code below `count`, the tally of its persons' own means.
  std::vector<MeanTally> tally_means(Values values, const RowWeights& row_weights,
                                     std::size_t count) const;
  /// For each code, its persons, each weighing as much as their rows together.
  std::vector<Amount> amounts(const RowWeights& row_weights, std::size_t count) const;

  Buffer<std::int32_t> cell_of_row;
  Buffer<std::int32_t> code_of_cell;
};

/// The tally of one value for each row, or for each person if `persons` is not empty.
MeanTally tally_mean(Values values, const RowWeights& row_weights, Codes persons);

/// What the variance of any rate needs, linearised over persons.
class PersonTally {
 public:
  /// For each set of cells, the persons who have rows in just those; and then, for each pair of
  /// cells, the sum over persons of the product of their weights in the two.
  using Sums = std::array<double, 32>;

  /// Adds one person, whose rows make this table.
  void add(const Confusion& own);
  void merge(const Sums& other);
  const Sums& sums() const { return sums_; }

  /// The persons who have a row in any of these cells.
  double persons_in(Cells set) const;
  /// Kish's size over those persons, whose rows there weigh `weight` in all.
  double effective_persons(Cells set, double weight) const;

  /// The number of independent rows that would give the rate as precisely. `counts` is the table of
  /// all the persons together.
  double effective_size(const Rate& rate, const Confusion& counts) const;

 private:
  /// The sum over persons of the square of Σ factor · weight.
  double sum_of_squares(const std::array<double, 4>& factors) const;

  Sums sums_{};
};

}  // namespace evenhand
