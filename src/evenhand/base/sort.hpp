#pragma once

#include <span>

#include "evenhand/base/buffer.hpp"

namespace evenhand {

/// Vectorised sorts. No value may be NaN.
void sort_ascending(std::span<double> values);

/// The rows by falling value; equal values keep their order.
Rows order_descending(Values values);

}  // namespace evenhand
