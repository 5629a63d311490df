#pragma once

#include "evenhand/base/buffer.hpp"

namespace evenhand {

/// What a tolerance of 1 stands for, for a real label.
struct LabelUnit {
  /// The standard deviation, less the wild values.
  double deviation = 0;
  std::size_t wild_values = 0;
  /// Those lie outside these.
  double least = -kInfinity;
  double most = kInfinity;
};

/// A value is wild if it lies beyond the middle 90% of them by over ten times that range, as a
/// slip of the keyboard or a code for "missing" does. One such would widen every tolerance.
LabelUnit label_unit(Values values, Values weights);

}  // namespace evenhand
