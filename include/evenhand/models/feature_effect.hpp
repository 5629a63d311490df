#pragma once

#include <optional>
#include <string>
#include <vector>

#include "evenhand/base/buffer.hpp"

namespace evenhand {

/// What a model of trees makes of one feature.
struct FeatureEffect {
  /// What some values add to the log odds, or to the prediction.
  struct Step {
    /// For a category.
    std::optional<std::string> level;
    /// For a number, where the step begins; NaN for the first. It ends where the next begins.
    double from = kMissing;
    double effect = 0;
  };

  std::string feature;
  /// Its share of all that the trees explain.
  double importance = 0;
  /// Only in an additive model, whose raw score is its intercept and one step of each feature.
  std::vector<Step> steps;
  /// The effect of a missing number, or of a category that training did not see.
  double if_missing = kMissing;
};

}  // namespace evenhand
