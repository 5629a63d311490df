#pragma once

#include "evenhand/models/feature_table.hpp"
#include "evenhand/models/trees/tree.hpp"

namespace evenhand {

/// Column i holds each feature's Shapley value for row i. Where a feature is left out, a row goes
/// both ways at its forks, in the shares of the training rows, as in TreeSHAP (Lundberg and others
/// 2020).
Matrix shapley_values(const Ensemble& ensemble, const FeatureTable& table);

}  // namespace evenhand
