#pragma once

#include <cmath>
#include <functional>
#include <string>
#include <string_view>

#include "evenhand/metrics/tally.hpp"
#include "evenhand/stats/intervals.hpp"

namespace evenhand {

/// A value with its interval, or else the reason why there is none.
struct Estimate {
  Interval interval{kMissing, kMissing, kMissing};
  std::string reason;

  bool defined() const { return !std::isnan(interval.value); }
};

/// One metric of one set of people, ready to give its limits at any tail probability.
struct Measure {
  std::string_view name;
  double value = kMissing;
  std::string reason;
  /// `guarded` asks for limits that still hold far out in the tails, as gaps need.
  std::function<Interval(double tail, bool guarded)> limits;

  bool defined() const { return !std::isnan(value); }
  Estimate estimate(double confidence) const;
};

/// The number of equally weighted people who would give a rate as precise: the smaller of Kish's
/// size and p(1 - p) over the linearised variance.
double effective_size(const Amount& hits, const Amount& misses);

Measure rate_measure(std::string_view name, double rate, double size);
/// `outcome` names the positive class, for the reason when the denominator is empty.
Measure rate_measure(const Rate& rate, const Confusion& counts, std::string_view outcome);
Measure mean_measure(std::string_view name, const MeanTally& tally);
/// For a loss, which is never negative and is skewed.
Measure loss_measure(std::string_view name, const MeanTally& tally);
Measure root_of(std::string_view name, Measure squared);

}  // namespace evenhand
