#pragma once

#include <string>
#include <vector>

#include "evenhand/results/audit_result.hpp"

namespace evenhand {

/// How one grouping of one set of people may be shown.
struct GroupingPlan {
  /// For each group to show, the positions of the audit's groups that it is made of.
  std::vector<std::vector<std::size_t>> members;
  /// If not empty, the last group to show is a pool of this name.
  std::string pool_name;
  /// By stratum, then by group to show: whether that cell may be shown.
  std::vector<std::vector<bool>> cells;
  /// Whether any group or cell is pooled or left out.
  bool alters = false;

  bool is_pool(std::size_t shown) const {
    return !pool_name.empty() && shown + 1 == members.size();
  }
};

/// One plan for each of the audit's groupings. They are made together, since one grouping's totals
/// can be subtracted from another's. They depend on the numbers of people, and on which
/// two groups lead each criterion's gap.
std::vector<GroupingPlan> plan_pools(const AuditResult& audit, double min_cell,
                                     const std::vector<std::string>& required);

}  // namespace evenhand
