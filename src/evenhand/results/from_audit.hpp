#pragma once

#include "evenhand/metrics/audit.hpp"
#include "evenhand/results/audit_result.hpp"

/// From what the metrics layer measures to what a result holds: intervals at one confidence, and
/// groups by name rather than by number.
namespace evenhand {

Figure figure_of(const Estimate& estimate);
inline Figure figure_of(const Interval& interval) { return figure_of(Estimate{interval}); }
GroupId id_of(const Group& group);

/// `curves` adds ROC and calibration curves, where there are scores.
AuditResult audit_result(const Audit& audit, const Population& population,
                         const AuditSettings& settings, bool curves);

}  // namespace evenhand
