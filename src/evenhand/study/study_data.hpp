#pragma once

#include "evenhand/metrics/audit.hpp"
#include "evenhand/remedies/method.hpp"
#include "evenhand/study/job.hpp"
#include "evenhand/study/options/resolve.hpp"

namespace evenhand {

/// What `fit`, `frontier` and `compare` work on: the data, read and split. It never changes.
struct StudyData {
  Dataset dataset;
  Split split;
  /// The column by which the rows were split, if any.
  std::string time;
  Population train;
  Population test;
  /// If folds run forward in time, the training rows that they hold out.
  std::optional<Population> later_train;
  /// As in `StudyResult`.
  std::vector<FeatureLeftOut> features_left_out;
  std::vector<std::string> strong_features;
  /// Whether a test file holds rows that the training file has too.
  bool test_repeats_training = false;
  /// Where the grouping that remedies act on stands among the populations', if there is one.
  std::optional<std::size_t> remedy_grouping;
  /// Those for which a remedy must hold: that one, and any other columns after it.
  std::vector<std::size_t> required_groupings;
  AuditSettings settings;
  const Criterion* criterion = nullptr;
  /// The options as given, for no method in particular.
  MethodOptions options;
  /// What results show as made best.
  Metric objective = Metric::accuracy;

  /// Whether any criterion is about scores.
  bool judges_scores() const;
  bool has_test() const { return test.rows > 0; }
  /// The people on whom models are compared: the test rows, or else the training rows.
  const Population& compared() const { return has_test() ? test : train; }
  /// The people on whom cross-validation judges models.
  const Population& validated() const { return later_train ? *later_train : train; }

  MethodOptions options_for(const Method& method) const;
  /// "own" for a learner that has no name, and "none" for given scores.
  std::string learner_name() const;
  StudyResult result() const;
};

/// With the first of the learners, and fit for any of them. `named` are the methods that the user
/// asked for; each must apply.
StudyData prepare_study(const Job& job, RunLog& log, const std::vector<const Method*>& named,
                        const Learners& allowed);

}  // namespace evenhand
