#pragma once

#include "evenhand/results/audit_result.hpp"

/// Which of several gaps that must all hold speaks for them.
namespace evenhand {

/// Every criterion in the first grouping, then in the second, and so on.
std::vector<RequiredGap> required_gaps(const std::vector<std::size_t>& groupings,
                                       const std::vector<std::string>& criteria);

/// An empty gap if the audit lacks it.
const GapResult& gap_in(const AuditResult& audit, const RequiredGap& required);

/// How much of its tighter limit a gap's estimate uses: 1 is at the limit. Infinite if undefined.
double share_of_limit(const GapResult& gap);

/// By verdict, and then by `share_of_limit`. So the worst is `within` only if all are.
bool is_milder(const GapResult& one, const GapResult& other);

/// The first of the worst. `required` must not be empty.
RequiredGap worst_gap(const AuditResult& audit, const std::vector<RequiredGap>& required);

}  // namespace evenhand
