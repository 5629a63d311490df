#pragma once

#include "evenhand/metrics/audit.hpp"
#include "evenhand/study/job.hpp"

/// What every audit of a job has in common.
namespace evenhand {

/// For regression, tolerances are in standard deviations of `scale`.
AuditSettings audit_settings(const Options& options, RunLog& log, const Population& population,
                             Values scale);

/// Notes it if the user's scores rank the positive outcome last.
void check_score_direction(const Options& options, RunLog& log, const Audit& audit,
                           const Classes& classes);

}  // namespace evenhand
