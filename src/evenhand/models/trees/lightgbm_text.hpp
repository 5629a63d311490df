#pragma once

#include <string_view>

#include "evenhand/models/trees/tree.hpp"

namespace evenhand {

/// The first tree in the text of a model that our own LightGBM has just written. A leaf's share is
/// its number of rows.
Tree read_lightgbm_tree(std::string_view text);

}  // namespace evenhand
