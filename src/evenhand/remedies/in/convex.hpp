#pragma once

#include <string>

#include "evenhand/remedies/training.hpp"

namespace evenhand {

/// The penalty asked for, or else "hybrid" for a binary label and "group" for a real one.
std::string penalty_kind(Task task, const MethodOptions& options);

/// The penalty of a linear model's scores on any rows, over all their pairs.
double held_out_penalty(const Model& model, Sample& rows, const MethodOptions& options);

}  // namespace evenhand
