#pragma once

#include <string>
#include <utility>
#include <vector>

#include "evenhand/data/column.hpp"

namespace evenhand {

/// How much each row counts. An empty buffer means 1 for every row.
struct Mass {
  /// The people that the row stands for.
  Buffer<double> people;
  /// The sum of their sampling weights.
  Buffer<double> weight;
  /// The sum of the squares of those weights. Empty without sampling weights, when it is `weight`.
  Buffer<double> squares;

  bool sampled() const { return !squares.empty(); }
  double square(std::size_t row) const { return sampled() ? squares[row] : or_one(weight, row); }
  Mass take(const Rows& rows) const;
};

/// People, with their columns sorted by role. A column that has no name is absent.
struct Cohort {
  std::size_t rows = 0;
  /// Features, and any other column that a decision rule reads.
  std::vector<Column> inputs;
  std::vector<Column> groups;
  Column control;
  Column label;
  Column prediction;
  Column score;
  Mass mass;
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

/// Merges rows that agree in every column, all of which must be words.
Cohort condense(Cohort cohort);

/// Joins batches end to end, giving each value one code throughout.
class CohortBuilder {
 public:
  /// With `condensed`, memory follows the distinct rows rather than all of them.
  explicit CohortBuilder(bool condensed) : condensed_(condensed) {}

  void add(Cohort part);
  std::size_t rows() const { return rows_; }
  /// The values so far of a column of words, by its position in `Cohort::columns`.
  const std::vector<Level>& levels(std::size_t column) const { return indexes_[column].levels(); }
  /// Every part must have given each column the same kind. At least one must have been added.
  Cohort finish();

 private:
  bool condensed_;
  std::size_t rows_ = 0;
  std::vector<Cohort> parts_;
  /// By part, then by column: the code that each of the part's codes stands for.
  std::vector<std::vector<std::vector<std::int32_t>>> new_codes_;
  std::vector<LevelIndex> indexes_;
};

/// Where every row of the input went.
struct Ledger {
  std::size_t read = 0;
  std::vector<std::pair<std::string, std::size_t>> excluded;

  void exclude(const std::string& reason, std::size_t count);
  void add(const Ledger& other);
  std::size_t used() const;
};

}  // namespace evenhand
