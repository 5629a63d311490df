#pragma once

#include "evenhand/metrics/audit.hpp"
#include "evenhand/results/question.hpp"
#include "evenhand/results/shareable/plan.hpp"

namespace evenhand {

struct PooledGrouping {
  GroupingResult result;
  /// The same, as the metrics layer measured it.
  GroupingAudit measured;
};

/// A grouping with the plan's groups in place of its own. Their counts are added up, and the
/// metrics layer measures and compares them as if the file had held no others. `overall` is that of
/// the grouping's audit.
PooledGrouping pool_grouping(const GroupingResult& grouping, const GroupingPlan& plan,
                             const SliceResult& overall, const std::vector<OutcomeResult>& outcomes,
                             const Question& question);

/// Adds up the people who gain and lose in the same way.
std::vector<ChangeResult::Group> pool_changes(const std::vector<ChangeResult::Group>& groups,
                                              const GroupingPlan& plan);

}  // namespace evenhand
