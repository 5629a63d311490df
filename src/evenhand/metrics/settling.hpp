#pragma once

#include <vector>

#include "evenhand/stats/intervals.hpp"

namespace evenhand {

/// How many more people it would take to settle the comparisons that leave a verdict open.
///
/// The true difference is taken as normal about the estimate drawn towards 0, and a later estimate
/// as normal about the truth. So the answer allows for the truth's lying nearer the limit than it
/// now seems.
class Settling {
 public:
  /// A difference whose interval, at this tail probability, reaches past `limit` or its negative.
  void add(const Interval& difference, double limit, double tail);

  /// The factor on the number of people at which the verdict is settled about four times in five.
  /// NaN if a difference is known to lie so near its limit that more people may never settle it.
  double growth_needed() const;

 private:
  struct Open {
    double value;
    double limit;
    double reach;
    double tail;
  };

  std::vector<Open> open_;
};

}  // namespace evenhand
