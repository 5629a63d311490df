#include "evenhand/remedies/in/window_dual.hpp"

#include <algorithm>

namespace evenhand {

// Maximises m·rates - m'·response·m / 2 - width·|m|₁ / 2.
Vector window_pushes(const Matrix& response, Vector rates, std::size_t groups, double width) {
  Vector pushes(rates.size());
  const auto gain_of_raising = [&](std::size_t at) {
    return rates[at] + (pushes[at] < 0 ? width : -width) / 2;
  };
  const auto loss_of_lowering = [&](std::size_t at) {
    return rates[at] + (pushes[at] > 0 ? -width : width) / 2;
  };
  bool moved = true;
  for (std::size_t round = 0; moved && round < 200 * groups; ++round) {
    moved = false;
    for (std::size_t first = 0; first < rates.size(); first += groups) {
      std::size_t up = first;
      std::size_t down = first;
      for (std::size_t at = first; at < first + groups; ++at) {
        if (gain_of_raising(at) > gain_of_raising(up)) up = at;
        if (loss_of_lowering(at) < loss_of_lowering(down)) down = at;
      }
      const double gain = gain_of_raising(up) - loss_of_lowering(down);
      const double curvature =
          response.column(up)[up] + response.column(down)[down] - 2 * response.column(up)[down];
      if (gain < 1e-7 || !(curvature > 0)) continue;
      double step = gain / curvature;  // but no further than where a push changes sign
      if (pushes[up] < 0) step = std::min(step, -pushes[up]);
      if (pushes[down] > 0) step = std::min(step, pushes[down]);
      pushes[up] += step;
      pushes[down] -= step;
      add_scaled(rates, -step, response.column(up));
      add_scaled(rates, step, response.column(down));
      moved = true;
    }
  }
  return pushes;
}

}  // namespace evenhand
