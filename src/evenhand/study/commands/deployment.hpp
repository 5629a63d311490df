#pragma once

#include <string>

#include "evenhand/study/commands/input_check.hpp"
#include "evenhand/study/job.hpp"

namespace evenhand {

/// A saved model set to work on a job's data, for `predict` and `audit --model`.
class Deployment {
 public:
  /// Applies `--capacity`, or refuses it if the model's remedy would not survive.
  Deployment(const Job& job, RunLog& log);

  /// Its group columns are spelt as in the data.
  const Model& model() const { return model_; }

  /// Adds to `roles` the columns that the model reads, apart from its inputs, and how it reads
  /// them.
  void add_needed_roles(Roles& roles) const;

  /// Divides a batch or a cohort as the model does; one group of all if it needs none.
  Grouping group(const Cohort& cohort) const;

  /// Thread-safe. Throws a `RowError` at the first row whose group the model needs and surely
  /// does not know, or whose score is not a number. Adds to `counts` what `check_inputs` needs.
  Buffer<double> score(Subset& batch, InputCounts& counts) const;

  /// The model at `--threshold`, which is refused if it would undo a remedy.
  Model at_threshold(double threshold) const;

  /// Refuses a number of places that is not the share of `people` that a bound was fitted for.
  void check_places(double people) const;

 private:
  const std::vector<std::string>& columns_;
  const SavedModel& saved_;
  Model model_;
  /// For the model's group columns, as the data spell them.
  Names names_;
};

}  // namespace evenhand
