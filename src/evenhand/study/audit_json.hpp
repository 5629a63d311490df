#pragma once

#include "evenhand/metrics/audit.hpp"
#include "evenhand/study/json.hpp"

namespace evenhand {

/// An empty object with room for its keys. One that outgrows its room copies all that it holds.
Json roomy_object();
/// A whole number has no point, and one that is not finite is null.
Json number_json(double number);
Json estimate_json(const Estimate& estimate);
/// Its values as in the file, null for missing, and its name.
Json group_json(const Group& group);

/// `curves` adds ROC and calibration curves, where there are scores.
Json audit_json(const Audit& audit, const Subjects& subjects, const AuditSettings& settings,
                bool curves);

}  // namespace evenhand
