#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "evenhand/metrics/tally.hpp"

namespace evenhand {

/// A way of asking whether groups are treated alike: the largest gap in some metrics.
struct Criterion {
  enum class Basis { decisions, scores, regression };

  std::string_view name;
  Basis basis;
  bool needs_label;
  /// None for `distribution_parity`, which compares whole distributions.
  std::vector<std::string_view> metrics;
  /// The same metrics as rates, for a criterion on decisions that is about single rates.
  std::vector<Rate> rates;
  /// Whether the people concerned would rather have a higher value of each metric. For those that
  /// are not about errors this is only the usual case; see `higher_is_better` in limits.hpp.
  std::vector<bool> higher_is_better;

  /// Rate `at`, turned round if need be so that higher is better.
  Rate benefit(std::size_t at) const {
    return higher_is_better[at] ? rates[at] : rates[at].complement();
  }
};

std::span<const Criterion> criteria();
const Criterion& find_criterion(std::string_view name);

}  // namespace evenhand
