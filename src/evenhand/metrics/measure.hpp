#pragma once

#include <cmath>
#include <functional>
#include <string>
#include <string_view>

#include "evenhand/metrics/persons.hpp"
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
  /// The people in its denominator.
  double people = 0;

  bool defined() const { return !std::isnan(value); }
  Estimate estimate(double confidence) const;
};

/// The number of equally weighted people who would give a rate as precise: the smaller of Kish's
/// size and p(1 - p) over the linearised variance.
double effective_size(const Amount& hits, const Amount& misses);
/// The same for one rate of a table. `persons` is null unless people have several rows.
double effective_size(const Rate& rate, const Confusion& counts, const PersonTally* persons);

Measure rate_measure(std::string_view name, double rate, double size);
/// `outcome` names the positive class, for the reason when the denominator is empty.
Measure rate_measure(const Rate& rate, const Confusion& counts, std::string_view outcome,
                     const PersonTally* persons = nullptr);
Measure mean_measure(std::string_view name, const MeanTally& tally);
/// For a loss, which is never negative and is skewed. A group is taken to have as heavy a tail as
/// `everybody`, if that is given, even where its own sample does not show it.
Measure loss_measure(std::string_view name, const MeanTally& tally,
                     const MeanTally* everybody = nullptr);
Measure root_of(std::string_view name, Measure squared);

}  // namespace evenhand
