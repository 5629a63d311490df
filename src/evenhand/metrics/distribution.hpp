#pragma once

#include <optional>
#include <vector>

#include "evenhand/metrics/gap.hpp"

namespace evenhand {

/// The largest Kolmogorov-Smirnov distance between two groups' values, within each stratum if
/// `strata` is given. The limits come from Smirnov's bound on the distance's sampling error.
Gap distribution_gap(Values values, const Mass& mass, Codes groups, std::size_t group_count,
                     Codes strata, std::size_t stratum_count, double tolerance,
                     std::optional<double> confidence);

}  // namespace evenhand
