#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "evenhand/metrics/measure.hpp"
#include "evenhand/metrics/verdict.hpp"

namespace evenhand {

/// Two rates this close are equal: they differ only by the rounding of their divisions.
inline constexpr double kRoundoff = 1e-12;

/// The groups' values of one metric, for one class and in one stratum where there are such.
struct Family {
  std::string_view metric;
  std::optional<std::size_t> of_class;
  std::optional<std::size_t> stratum;
  /// One for each group; null for a group that has nobody in the stratum.
  std::vector<const Measure*> members;
};

/// The highest value of a family minus its lowest.
struct Spread {
  std::string_view metric;
  std::optional<std::size_t> of_class;
  std::optional<std::size_t> stratum;
  Estimate estimate;
  std::size_t highest = 0;
  std::size_t lowest = 0;
};

struct LeftOut {
  std::size_t group;
  std::string reason;
};

/// The widest spread among a criterion's families, with limits that hold for all at once.
struct Gap {
  std::string_view criterion;
  Spread widest;
  std::vector<Spread> parts;
  /// Groups whose value is undefined somewhere. Any of them rules out `within`.
  std::vector<LeftOut> left_out;
  double tolerance = 0;
  Verdict verdict = Verdict::inconclusive;
  /// About how many times the present number of people would settle an inconclusive verdict, if
  /// the values stayed as they are. NaN if no number would.
  double growth_needed = kMissing;

  double value() const { return widest.estimate.interval.value; }
  bool meets_tolerance() const { return value() <= tolerance; }
};

/// Collects the signed differences between pairs of groups, and gives the verdict on them.
class GapBuilder {
 public:
  GapBuilder(std::string_view criterion, double tolerance);

  /// Starts a family; the pairs that follow belong to it.
  void begin(Spread part);
  /// `difference` is for `higher` minus `lower`, and its value is not negative.
  void add_pair(std::size_t higher, std::size_t lower, const Interval& difference);
  void leave_out(std::size_t group, const std::string& reason);
  Gap finish();

 private:
  Gap gap_;
  /// The growth that would bring every pair within the tolerance, and that would take one past it.
  double growth_for_all_ = 1;
  double growth_for_one_ = kInfinity;
};

/// Without a confidence level, limits equal the values and nothing slow is computed.
Gap find_gap(std::string_view criterion, const std::vector<Family>& families, double tolerance,
             std::optional<double> confidence);

/// The tail probability of each limit, for `pairs` differences that must all hold at once.
inline double tail_for_pairs(double confidence, double pairs) {
  return (1 - confidence) / (2 * pairs);
}
inline double pairs_among(double groups) { return groups * (groups - 1) / 2; }

}  // namespace evenhand
