#pragma once

#include <map>
#include <string>

#include "evenhand/study/job.hpp"
#include "evenhand/study/model_file/saved_model.hpp"

namespace evenhand {

/// By feature, the rows with a category, or a missing number, that training never saw. Under the
/// empty name, those of such a group.
using UnseenCounts = std::map<std::string, std::size_t>;

/// A saved model set to work on a job's data, for `predict` and `audit --model`.
class Deployment {
 public:
  /// Applies `--capacity`, or refuses it if the model's remedy would not survive.
  Deployment(const Job& job, RunLog& log);

  /// Its group columns are spelt as in the data.
  const Model& model() const { return model_; }

  /// Adds to `roles` the columns that the model reads, apart from its inputs.
  void add_needed_roles(Roles& roles) const;

  /// Divides a batch or a cohort as the model does; one group of all if it needs none.
  Grouping group(const Cohort& cohort) const;

  /// Thread-safe. Throws a `RowError` at the first row whose group the model needs and surely
  /// does not know, or whose score is not a number.
  Buffer<double> score(Subset& batch, UnseenCounts& unseen) const;

  /// The model at `--threshold`, which is refused if it would undo a remedy.
  Model at_threshold(double threshold) const;

  /// Refuses a number of places that is not the share of `people` that a bound was fitted for.
  void check_places(double people) const;

  /// Notes what training never saw, and refuses `rows` that are mostly of such groups.
  void account_for(const UnseenCounts& unseen, std::size_t rows) const;

 private:
  RunLog& log_;
  const SavedModel& saved_;
  Model model_;
  /// For the model's group columns, as the data spell them.
  Names names_;
};

}  // namespace evenhand
