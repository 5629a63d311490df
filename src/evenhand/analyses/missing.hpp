#pragma once

#include "evenhand/metrics/slice.hpp"
#include "evenhand/results/audit_result.hpp"

namespace evenhand {

/// Adds to everybody and to each group the share who lack a value, for each input where any do.
void add_missing_values(AuditResult& audit, const Cohort& cohort, const Population& population,
                        double confidence);

}  // namespace evenhand
