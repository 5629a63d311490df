#pragma once

#include <string>
#include <vector>

#include "evenhand/data/bins.hpp"
#include "evenhand/metrics/audit.hpp"
#include "evenhand/results/analysis_result.hpp"

namespace evenhand {

/// Searches half of the people for subgroups, over up to three columns, with the most of the harms
/// that the criteria are about, and tests the best few on the other half. A person's rows
/// stay together. A subgroup's figures come from the confirming half alone, since those of
/// the half on which it was chosen are inflated by the choice.
ScanResult scan_subgroups(const Population& population, Values decisions,
                          const std::vector<Binned>& columns, const Names& names,
                          const std::vector<const Criterion*>& required,
                          const AuditSettings& settings);

}  // namespace evenhand
