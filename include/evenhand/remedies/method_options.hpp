#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "evenhand/base/own_options.hpp"
#include "evenhand/metrics/costs.hpp"
#include "evenhand/metrics/own_limit.hpp"
#include "evenhand/models/capacity.hpp"

namespace evenhand {

/// How to train and what to aim at. An optional or empty member was not given.
struct MethodOptions {
  std::string method;
  /// The first of the criteria, and the others that must hold as well.
  std::string criterion;
  std::vector<std::string> further_criteria;
  double tolerance = 0.05;
  bool tolerance_given = false;
  /// Unset is the default ratio, and 0 is none.
  std::optional<double> ratio;
  std::vector<OwnLimit> own_tolerances;
  std::vector<OwnLimit> own_ratios;
  /// "helps" or "harms".
  std::string effect;
  int min_group = 30;
  double confidence = 0.95;
  std::uint32_t seed = 42;
  int folds = 5;

  std::optional<double> threshold;
  std::optional<Capacity> capacity;
  Costs costs;
  /// "accuracy", "balanced_accuracy" or "recall". A study turns it into `costs`.
  std::string objective;
  /// The most that the false positive rate of everybody together may be.
  std::optional<double> max_fpr;

  /// What the methods declare for themselves, and what the learners do.
  OwnOptions own;
  OwnOptions learner;

  /// A ratio that is given takes the place of the default tolerance.
  bool tolerance_applies() const { return tolerance_given || ratio.value_or(0) == 0; }
  /// Whether that is so for any column or criterion.
  bool gives_a_ratio() const {
    return ratio.value_or(0) > 0 ||
           std::ranges::any_of(own_ratios, [](const OwnLimit& each) { return each.value > 0; });
  }

  bool operator==(const MethodOptions&) const = default;
};

}  // namespace evenhand
