#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "evenhand/base/own_options.hpp"
#include "evenhand/metrics/costs.hpp"
#include "evenhand/models/capacity.hpp"

namespace evenhand {

/// How to train and what to aim at. An optional or empty member was not given.
struct MethodOptions {
  std::string method;
  std::string criterion;
  double tolerance = 0.05;
  double confidence = 0.95;
  std::uint32_t seed = 42;
  int folds = 5;

  std::optional<double> threshold;
  std::optional<Capacity> capacity;
  Costs costs;

  /// What the methods declare for themselves, and what the learners do.
  OwnOptions own;
  OwnOptions learner;

  bool operator==(const MethodOptions&) const = default;
};

}  // namespace evenhand
