#pragma once

#include <span>

#include "evenhand/base/buffer.hpp"

namespace evenhand {

/// Vectorised sorts. No value may be NaN.
void sort_ascending(std::span<double> values);

/// How many of the rising `edges` are at or below `value`, with no branch to mispredict.
inline std::size_t count_up_to(Values edges, double value) {
  if (edges.empty()) return 0;
  std::size_t at = 0;
  for (std::size_t left = edges.size(); left > 1; left -= left / 2)
    at += static_cast<std::size_t>(edges[at + left / 2] <= value) * (left / 2);
  return at + static_cast<std::size_t>(edges[at] <= value);
}

/// The rows by falling value; equal values keep their order.
Rows order_descending(Values values);

}  // namespace evenhand
