#pragma once

#include <optional>
#include <vector>

#include "evenhand/metrics/criteria.hpp"
#include "evenhand/remedies/training.hpp"

namespace evenhand {

/// One rate of one group under some decisions.
struct GroupRate {
  std::size_t group;
  double value;
  /// How it changes for each unit of weight that is newly selected, by that weight's label.
  double per_negative;
  double per_positive;
};

/// Judges the models that a search tries by their actual decisions on the training rows, and
/// keeps the most accurate that meets the bound.
class BoundKeeper {
 public:
  /// `promised` has its promise and its rule; scorers are filled in as they are tried.
  BoundKeeper(Training& training, Model promised, const MethodOptions& options);

  /// Returns the counted groups' rates, one run of groups for each of the criterion's rates.
  std::vector<GroupRate> judge(std::shared_ptr<const Scorer> scorer, const Buffer<double>& scores);

  std::size_t counted_groups() const { return counted_groups_; }
  /// How many of the models tried have met the bound.
  int successes() const { return successes_; }

  /// The best model. If none met the bound, the nearest miss is tried at every other threshold,
  /// and failing that the fit is refused.
  Model finish();

 private:
  void choose_threshold();

  Training& training_;
  const MethodOptions& options_;
  const Criterion& criterion_;
  Model best_;
  Buffer<double> best_scores_;
  /// How far the best is over the bound, and then its cost.
  std::pair<double, double> best_standing_{kInfinity, kInfinity};
  std::size_t counted_groups_;
  int successes_ = 0;
};

}  // namespace evenhand
