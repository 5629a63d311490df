#pragma once

#include "evenhand/study/json.hpp"

namespace evenhand::report {

/// The result as a report may tell it: with groups of fewer than `min_cell` people pooled, and
/// with whatever else the report shows cleared of them. docs/report.md lists the rules. Keys that
/// no report shows are left as they are, so this JSON is for `compose` alone.
Json shareable(const Json& result, int min_cell);

}  // namespace evenhand::report
