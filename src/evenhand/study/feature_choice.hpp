#pragma once

#include "evenhand/metrics/slice.hpp"
#include "evenhand/study/job.hpp"

namespace evenhand {

struct FeatureChoice {
  std::vector<std::string> used;
  /// As in `StudyResult`.
  std::vector<FeatureLeftOut> left_out;
  std::vector<std::string> strong;
};

/// Decides which of `inputs` a model may read, by the rules of docs/features.md and on the rows
/// `train` alone. `everybody` is the cohort's population. Throws if a column that the user did not
/// name gives the label away.
FeatureChoice settle_features(const Job& job, RunLog& log, const std::vector<Input>& inputs,
                              const Cohort& cohort, const Population& everybody, const Rows& train);

/// Throws the error for a model that has nothing left to learn from.
[[noreturn]] void refuse_no_features(const std::vector<FeatureLeftOut>& left_out);

}  // namespace evenhand
