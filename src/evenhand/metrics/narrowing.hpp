#pragma once

#include "evenhand/metrics/audit.hpp"

namespace evenhand {

/// Whether the two groups of `gap`, which the outcomes `before` have in one grouping, are surely
/// closer under `after`, and not just turned round. The same people are compared, so this is told
/// far more precisely than either gap: by a jackknife over blocks of persons, which serves every
/// criterion.
bool surely_narrows(const Population& population, std::size_t grouping, const Gap& gap,
                    const Outcomes& before, const Outcomes& after, const AuditSettings& settings);

}  // namespace evenhand
