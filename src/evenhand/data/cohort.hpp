#pragma once

#include <string>
#include <utility>
#include <vector>

#include "evenhand/data/column.hpp"

namespace evenhand {

/// How much each row counts. An empty buffer means 1 for every row.
struct RowWeights {
  /// The people that the row stands for.
  Buffer<double> people;
  /// The sum of their sampling weights.
  Buffer<double> weight;
  /// The sum of the squares of those weights. Empty without sampling weights, when it is `weight`.
  Buffer<double> squares;

  bool sampled() const { return !squares.empty(); }
  double square(std::size_t row) const { return sampled() ? squares[row] : or_one(weight, row); }
  RowWeights take(const Rows& rows) const;
  /// One row for each code below `count`, standing for all the rows that have it.
  RowWeights merge(Codes codes, std::size_t count) const;
};

/// People, with their columns sorted by role. A column that has no name is absent.
struct Cohort {
  std::size_t rows = 0;
  /// Features, and any other column that a decision rule reads.
  std::vector<Column> inputs;
  std::vector<Column> groups;
  std::vector<Column> controls;
  Column label;
  Column prediction;
  Column score;
  RowWeights row_weights;
  /// In a condensed cohort, the number of the source's rows in each row.
  Buffer<double> merged_rows;
  Identifiers ids;

  /// The columns that are present, in a fixed order.
  std::vector<Column*> columns();
  std::vector<Buffer<double>*> sums();
  const Column& input(const std::string& name) const;
  const Column& group(const std::string& name) const;
  Cohort take(const Rows& selected) const;
};

/// Breaks rows that stand for several people into rows of at most `most` people, in place, and
/// returns the row that each came from.
Rows break_up(Cohort& cohort, double most);

/// Merges rows that agree in every column, all of which must be words.
Cohort condense(Cohort cohort);

/// Joins batches end to end, giving each value one code throughout.
class CohortBuilder {
 public:
  /// With `condensed`, memory follows the distinct rows rather than all of them. Otherwise room
  /// is set aside for `expected_rows`.
  explicit CohortBuilder(bool condensed, std::size_t expected_rows = 0)
      : condensed_(condensed), expected_rows_(condensed ? 0 : expected_rows) {}

  void add(Cohort part);
  /// The rows so far, with the values so far of each column of words.
  const Cohort& cohort() const { return whole_; }
  /// Every part must have given each column the same kind.
  Cohort finish() { return condensed_ ? condense(std::move(whole_)) : std::move(whole_); }

 private:
  bool condensed_;
  std::size_t expected_rows_;
  Cohort whole_;
  std::size_t distinct_rows_ = 0;
  std::vector<LevelIndex> indexes_;
};

/// Where every row of the input went.
struct RowCounts {
  std::size_t read = 0;
  std::vector<std::pair<std::string, std::size_t>> excluded;

  void exclude(const std::string& reason, std::size_t count);
  void add(const RowCounts& other);
  std::size_t used() const;
};

}  // namespace evenhand
