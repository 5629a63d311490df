#pragma once

#include <optional>
#include <vector>

#include "evenhand/metrics/measure.hpp"

namespace evenhand {

/// The line in the US Uniform Guidelines on Employee Selection Procedures.
inline constexpr double kFourFifths = 0.8;

struct GroupImpact {
  Measure rate;
  Estimate ratio;
  /// Two-sided, that the rate equals the reference's or, with none chosen, that of the group that
  /// is most clearly higher. Fisher's exact test on whole counts, else the z test; multiplied by
  /// the number of comparisons. NaN for the reference itself.
  double p_value = kMissing;
};

/// How often each group gets one outcome, as a ratio to a reference group.
struct Impact {
  std::size_t reference = 0;
  std::vector<GroupImpact> groups;
};

/// With no `reference`, the ratio is to the highest group, and its limits allow for another
/// group's being the highest in truth. All limits hold at once.
Impact find_impact(const std::vector<Confusion>& counts, const Rate& rate,
                   std::optional<std::size_t> reference, double confidence);

}  // namespace evenhand
