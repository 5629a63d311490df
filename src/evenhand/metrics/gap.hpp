#pragma once

#include <optional>
#include <vector>

#include "evenhand/metrics/limits.hpp"
#include "evenhand/metrics/measure.hpp"
#include "evenhand/metrics/verdict.hpp"

namespace evenhand {

/// Two rates this close are equal: they differ only by the rounding of their divisions.
inline constexpr double kRoundoff = 1e-12;

/// Which values are compared: those of one metric, for one class and in one stratum where there
/// are such.
struct Place {
  std::string_view metric;
  std::optional<std::size_t> of_class;
  std::optional<std::size_t> stratum;
};

/// The highest value in one place minus the lowest.
struct Spread : Place {
  Estimate estimate;
  std::size_t highest = 0;
  std::size_t lowest = 0;
};

/// One pair of groups, in one place, on one scale.
struct Comparison : Place {
  Scale scale = Scale::difference;
  /// For a ratio: it is of one less the metric, and so are `higher` and `lower`.
  bool of_complement = false;
  std::size_t higher = 0;
  std::size_t lower = 0;
  /// The higher value less the lower, or the lower over the higher.
  Interval estimate;
};

struct LeftOut {
  std::size_t group;
  std::string reason;
};

/// The widest spread of a criterion, with limits that hold for all its comparisons at once.
struct Gap {
  std::string_view criterion;
  Spread widest;
  std::vector<Spread> parts;
  /// The lowest ratio. Only for rates.
  std::optional<Estimate> ratio;
  /// The comparison that decides the verdict; unset if the gap is undefined.
  std::optional<Comparison> lead;

  /// The groups that it does not cover, in some place or in all.
  std::vector<LeftOut> left_out;
  /// Whether it covers a group under the least size: one that is surely beyond a limit, or all of
  /// them if `too_few_large`.
  bool judges_small = false;
  bool too_few_large = false;

  /// As in `Limits`.
  double tolerance = 0;
  double ratio_limit = 0;
  Verdict verdict = Verdict::inconclusive;
  /// Why it is inconclusive, if its intervals are not the reason.
  std::string caveat;
  /// About how many times the present number of people would settle an inconclusive verdict four
  /// times in five. NaN if it lies too near a limit.
  double growth_needed = kMissing;

  double value() const { return widest.estimate.interval.value; }
  /// Whether the estimates are inside the limits.
  bool meets_limits() const;
  /// How much of the leeway the estimates take up: 0 for equal groups, and 1 at the nearer limit.
  double share_of_limits() const;
  /// Makes it inconclusive for this reason, whatever its intervals show.
  void withhold_verdict(std::string reason);
};

/// The tail probability of each limit, for `pairs` differences that must all hold at once.
inline double tail_for_pairs(double confidence, double pairs) {
  return (1 - confidence) / (2 * pairs);
}

inline double pairs_among(double groups) { return groups * (groups - 1) / 2; }

}  // namespace evenhand
