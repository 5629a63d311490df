#pragma once

#include <optional>
#include <vector>

#include "evenhand/metrics/gap.hpp"
#include "evenhand/metrics/slice.hpp"

namespace evenhand {

/// The largest Kolmogorov-Smirnov distance between two groups' values, overall or within each
/// stratum. The limits come from Smirnov's bound on the distance's sampling error.
Gap distribution_gap(Values values, const Population& population, const Grouping& grouping,
                     bool by_stratum, const Policy& policy, std::optional<double> confidence);

}  // namespace evenhand
