#pragma once

#include "evenhand/base/buffer.hpp"

namespace evenhand {

/// The fewest people on whom a figure of a model may rest, and who they are.
struct Privacy {
  double min_cell = 0;
  /// Each selected row's person; empty unless some have several rows.
  Codes persons;
  /// The people that each selected row stands for; empty if that is one.
  Values people;
};

}  // namespace evenhand
