#pragma once

#include "evenhand/models/model.hpp"
#include "evenhand/results/remedy_result.hpp"

namespace evenhand {

/// Thresholds are on the scale of the scores as `roles` gives them.
ModelResult model_result(const Model& model, const Roles& roles);

}  // namespace evenhand
