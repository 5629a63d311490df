#pragma once

#include "evenhand/remedies/training.hpp"

namespace evenhand {

/// A threshold for each group, or each intersection of groups, that meets several demands at once.
Model fit_joint_thresholds(Training& training, const MethodOptions& options);

}  // namespace evenhand
