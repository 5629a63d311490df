#pragma once

#include "evenhand/data/matrix.hpp"

namespace evenhand {

/// The least push that brings some rates within `width` of each other.
/// A push m moves the rates to `rates - response · m`, and costs m'·response·m / 2. The rates come
/// in runs of `groups`, each with a window of its own; within a run the pushes add up to 0.
/// Solved two pushes at a time, as in sequential minimal optimisation.
Vector window_pushes(const Matrix& response, Vector rates, std::size_t groups, double width);

}  // namespace evenhand
