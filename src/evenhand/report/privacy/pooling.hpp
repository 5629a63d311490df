#pragma once

#include "evenhand/metrics/audit.hpp"
#include "evenhand/report/privacy/plan.hpp"

namespace evenhand::report {

/// Replaces one of an audit's groupings by that of the plan's groups. Their counts are added up,
/// and the metrics layer measures and compares them as if the file had held no others. Returns
/// what it found. `result` is read for its options and outcomes, and `overall` is the audit's.
GroupingAudit pool_grouping(Json& grouping, const GroupingPlan& plan, View overall, View result);

/// Adds up the people who gain and lose in the same way.
void pool_change(Json& change, const GroupingPlan& plan);

}  // namespace evenhand::report
