#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "evenhand/metrics/criteria.hpp"
#include "evenhand/models/rule.hpp"

namespace evenhand {

/// How to train and what to aim at. study/option_table.cpp gives each member's name, bounds and
/// help. An optional or empty member was not given: `compare` may tune it.
struct MethodOptions {
  std::string method = "baseline";
  std::string criterion;
  double tolerance = 0.05;
  double confidence = 0.95;
  std::uint32_t seed = 42;
  int folds = 5;

  /// Unset means chosen by cross-validation.
  std::optional<double> l2 = 1;
  std::string scale = "standard";
  std::optional<double> threshold;
  std::optional<Capacity> capacity;
  Costs costs;

  std::optional<std::string> oversample_group;
  std::string oversample_label;
  std::optional<double> oversample_by;
  double oversample_noise = 0.1;
  std::optional<double> amount;
  std::vector<std::string> class_weights;
  std::vector<std::string> group_weights;
  std::string penalty;
  std::optional<double> lambda;
  bool separate = false;
  std::optional<std::string> flip_group;
  std::string flip_column;
  double flip_quantile = 0.15;

  std::optional<double> bound;
  int min_group = 30;
  bool certify = false;
  bool randomize = false;
  bool exact = false;
  double floor = 0;

  /// The gap that a bounded method may leave on its training rows.
  double training_bound() const { return bound.value_or(tolerance); }
};

}  // namespace evenhand
