#pragma once

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "evenhand/base/json.hpp"

/// JSON has no infinity, so an infinite threshold is written as who is selected.
namespace evenhand {

inline Json threshold_json(double threshold) {
  if (std::isfinite(threshold)) return threshold;
  return threshold > 0 ? "nobody" : "everybody";
}

inline double read_threshold(const Json& json) {
  if (json == "nobody") return std::numeric_limits<double>::infinity();
  if (json == "everybody") return -std::numeric_limits<double>::infinity();
  return json.get<double>();
}

}  // namespace evenhand
