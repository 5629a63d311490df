#pragma once

#include <vector>

#include "evenhand/data/cohort.hpp"
#include "evenhand/data/roles.hpp"
#include "evenhand/data/source.hpp"

namespace evenhand {

/// The usable rows of one batch.
struct BatchCohort {
  Cohort cohort;
  RowCounts row_counts;
  /// Each row's position in the batch; empty if none was left out.
  Rows positions;
  /// For each value of `Roles::exclude` and then of `Roles::only`, whether its value occurs.
  std::vector<char> exclusion_seen;
};

/// Sorts a batch's columns by role, checks their cells, and counts the rows that it leaves out.
class BatchReader {
 public:
  enum class Keep { usable_rows, every_row };

  /// `roles` is resolved against the source's names.
  BatchReader(const Source& source, const Roles& roles, const std::vector<Input>& inputs,
              Keep keep = Keep::usable_rows);

  const Request& request() const { return request_; }

  /// Thread-safe. An inferred input comes back as numbers unless a row in use holds a word.
  BatchCohort read(Batch batch) const;

 private:
  enum class Use {
    exclusion,
    only,
    input,
    group,
    control,
    label,
    prediction,
    score,
    weight,
    count
  };
  struct Slot {
    Use use;
    std::string name;
    Input::Kind kind;
    std::vector<double> edges;
    /// The one that rows are left out or kept for.
    std::string value;
    /// The values that mean "missing".
    std::vector<std::string> missing;
  };

  void add(Slot slot, const Message& asker);
  void apply_exclusions(Batch& batch, BatchCohort& result) const;
  void keep_only(Batch& batch, BatchCohort& result) const;
  void convert(Column& column, const Slot& slot) const;
  void convert_all(Batch& batch) const;
  void drop_unusable_rows(Batch& batch, BatchCohort& result) const;

  const Source& source_;
  std::vector<std::string> missing_;
  /// An input that is no feature.
  std::string time_;
  Keep keep_;
  bool summed_;
  bool lower_is_positive_;
  Request request_;
  /// One for each requested column, apart from the totals of cells, which come last.
  std::vector<Slot> slots_;
};

/// Makes a column of durations, or of times of day, one of seconds. Throws a `RowError` at the
/// first cell that is neither that nor missing.
void require_durations(Column& column);

/// Runs `work`, and gives any `RowError` from it the row's position in the whole batch.
void at_batch_positions(const BatchCohort& part, const std::function<void()>& work);

}  // namespace evenhand
