#pragma once

#include "evenhand/remedies/training.hpp"

namespace evenhand {

/// The best rule that never reads the group (Menon and Williamson 2018; Xian and Zhao 2024): the
/// baseline's scores, with an `Adjustment` by what the features say of each person's group.
Model fit_blind_rule(Training& training, const MethodOptions& options);

}  // namespace evenhand
