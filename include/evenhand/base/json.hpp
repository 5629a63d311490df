#pragma once

#include <nlohmann/json_fwd.hpp>

namespace evenhand {

/// Keeps its keys in the order in which they were added.
using Json = nlohmann::ordered_json;

}  // namespace evenhand
