#pragma once

#include <optional>
#include <vector>

#include "evenhand/metrics/limits.hpp"
#include "evenhand/metrics/slice.hpp"

namespace evenhand {

struct GroupImpact {
  Measure rate;
  Estimate ratio;
  /// Two-sided, that the rate equals the reference's or, with none chosen, that of the group that
  /// is most clearly higher. Fisher's exact test on whole counts, else the z test; multiplied by
  /// the number of comparisons. NaN for the reference itself.
  double p_value = kMissing;
  /// False for people of unknown group, and for a small group unless it is surely under four
  /// fifths.
  bool judged = false;
  /// Where it is the lowest of the group's ratios over the strata.
  std::optional<std::size_t> stratum;
};

/// How often each group gets one outcome, as a ratio to a reference group.
struct Impact {
  std::size_t reference = 0;
  std::vector<GroupImpact> groups;
};

/// `slices` has one for each of `groups`. With no `reference`, the ratio is to the highest group
/// that is judged, and its limits allow for another's being the highest in truth. All limits hold
/// at once. If fewer than two groups are large enough, `judge_small` says whether all are judged.
Impact find_impact(const std::vector<const Slice*>& slices, const std::vector<Group>& groups,
                   const Rate& rate, std::optional<std::size_t> reference, double min_group,
                   bool judge_small, double confidence);

/// Each group's entry from the stratum in which its ratio is lowest, if it is judged in any.
Impact lowest_over_strata(const std::vector<const Impact*>& strata);

}  // namespace evenhand
