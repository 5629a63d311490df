#pragma once

#include <cstddef>

namespace evenhand {

/// Floating-point numbers that lie at even steps in memory, as a column of a matrix that is stored
/// row by row does. Arrow has no such layout.
struct StridedColumn {
  /// The position of the stream's column whose values these replace.
  std::size_t place;
  const void* first;
  /// Counted in numbers.
  std::ptrdiff_t step;
  /// `float` rather than `double`.
  bool single = false;
};

}  // namespace evenhand
