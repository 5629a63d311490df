#include "evenhand/remedies/in/lambda_steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "evenhand/base/text.hpp"
#include "evenhand/remedies/method.hpp"

namespace evenhand {

double tightness_of(double first, double penalty) {
  constexpr double kNotQuiteZero = 1e-300;
  return std::sqrt(first / std::max(kNotQuiteZero, penalty));
}

std::vector<double> lambdas_in_even_steps(std::size_t count, double slope,
                                          const std::function<double(double)>& tightness) {
  // Enough that a lambda still differs from the last when both have three digits.
  constexpr double kLeastGrowth = 1.05;
  if (!(slope > 0)) return evenly_spaced(0, 1, count);
  std::vector<double> lambdas = {0};
  double last_tightness = 1;
  for (const double left : evenly_spaced(1, 0.01, count)) {
    if (left == 1) continue;
    const double last = lambdas.back();
    const double aimed = std::max(last + (1 / left - last_tightness) / slope, kLeastGrowth * last);
    const double lambda = *plain_number(fmt::format("{:.3g}", aimed));
    if (!(lambda <= kLargestLambda)) break;
    const double reached = tightness(lambda);
    if (reached > last_tightness) slope = (reached - last_tightness) / (lambda - last);
    last_tightness = reached;
    lambdas.push_back(lambda);
  }
  return lambdas;
}

}  // namespace evenhand
