#include "evenhand/stats/tests.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace evenhand {

double fisher_exact(double hits, double size, double other_hits, double other_size) {
  const double all_hits = hits + other_hits;
  const double mode = std::floor((size + 1) * (all_hits + 1) / (size + other_size + 2));
  // The chance of x + 1 hits in the first group over the chance of x.
  const auto step = [&](double x) {
    return (size - x) * (all_hits - x) / ((x + 1) * (other_size - all_hits + x + 1));
  };
  std::vector<double> chances = {1};  // relative to the mode's
  double observed = hits == mode ? 1 : 0;
  for (const double direction : {1.0, -1.0}) {
    double chance = 1;
    for (double x = mode; chance > 1e-300;) {
      chance *= direction > 0 ? step(x) : 1 / step(x - 1);
      x += direction;
      chances.push_back(chance);
      if (x == hits) observed = chance;
    }
  }
  double total = 0;
  double as_rare = 0;
  for (const double chance : chances) {
    total += chance;
    if (chance <= observed * (1 + 1e-9)) as_rare += chance;
  }
  return std::min(1.0, as_rare / total);
}

double two_rate_z(double rate, double size, double other_rate, double other_size) {
  const double pooled = (rate * size + other_rate * other_size) / (size + other_size);
  const double variance = pooled * (1 - pooled) * (1 / size + 1 / other_size);
  return variance > 0 ? (rate - other_rate) / std::sqrt(variance) : 0;
}

}  // namespace evenhand
