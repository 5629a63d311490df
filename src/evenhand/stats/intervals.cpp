#include "evenhand/stats/intervals.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <limits>
#include <numbers>

namespace evenhand {
namespace {

namespace policies = boost::math::policies;
using InDoubles = policies::policy<policies::promote_double<false>>;

// With more than this many people on both sides, the beta limit is a Cornish-Fisher step from the
// normal one to within a millionth of its width, and Boost's iteration would only cost time.
constexpr double kNearlyNormal = 1e5;

double lower_beta_limit(double hits, double misses, double tail) {
  if (hits <= 0) return 0;
  const double a = hits + 1.0 / 3;
  const double b = misses + 2.0 / 3;
  if (std::min(a, b) < kNearlyNormal) return boost::math::ibeta_inv(a, b, tail, InDoubles());
  const double z = normal_quantile(tail);
  const double sum = a + b;
  const double skew_step = (b - a) / (3 * sum * (sum + 2)) * (z * z - 1);
  return a / sum - z * std::sqrt(a * b / (sum + 1)) / sum + skew_step;
}

}  // namespace

double normal_quantile(double tail) {
  return std::numbers::sqrt2 * boost::math::erfc_inv(2 * tail, InDoubles());
}

double normal_tail(double z) { return std::erfc(z / std::numbers::sqrt2) / 2; }

Interval wilson(double rate, double size, double tail) {
  const double z = normal_quantile(tail);
  const double pull = z * z / size;
  const double center = (rate + pull / 2) / (1 + pull);
  const double reach = std::sqrt(pull * (rate * (1 - rate) + pull / 4)) / (1 + pull);
  return {rate, rate <= 0 ? 0 : std::max(0.0, center - reach),
          rate >= 1 ? 1 : std::min(1.0, center + reach)};
}

Interval guarded_rate(double rate, double size, double tail) {
  const Interval score = wilson(rate, size, tail);
  const double hits = rate * size;
  const double misses = (1 - rate) * size;
  return {rate, std::min(score.low, lower_beta_limit(hits, misses, tail)),
          std::max(score.high, 1 - lower_beta_limit(misses, hits, tail))};
}

Interval student(double mean, double standard_error, double freedom, double tail) {
  const boost::math::students_t_distribution<double, InDoubles> law(freedom);
  const double reach = standard_error * quantile(complement(law, tail));
  return {mean, mean - reach, mean + reach};
}

double size_kept(double freedom, double tail) {
  const double share = normal_quantile(tail) / student(0, 1, freedom, tail).high;
  return share * share;
}

Interval chi_squared(double mean, double freedom, double tail) {
  const double shape = std::min(freedom / 2, 1e9);
  return {mean, std::min(mean, mean * shape / boost::math::gamma_q_inv(shape, tail, InDoubles())),
          mean * shape / boost::math::gamma_p_inv(shape, tail, InDoubles())};
}

Interval difference(const Interval& left, const Interval& right) {
  const double value = left.value - right.value;
  const auto added = [](double one, double other) { return std::sqrt(one * one + other * other); };
  return {value, value - added(left.value - left.low, right.high - right.value),
          value + added(left.high - left.value, right.value - right.low)};
}

Interval ratio(const Interval& top, const Interval& bottom) {
  // The limits are the r at which a limit of top - r·bottom is 0: roots of a·r² - 2b·r + c.
  const double b = top.value * bottom.value;
  const auto coefficient = [](double limit, double value) { return limit * (2 * value - limit); };
  const auto root_term = [&](double a, double c) {
    return std::sqrt(std::max(0.0, b * b - a * c));
  };
  const double low_a = coefficient(bottom.high, bottom.value);
  const double low_c = coefficient(top.low, top.value);
  const double high_a = coefficient(bottom.low, bottom.value);
  const double high_c = coefficient(top.high, top.value);
  return {top.value / bottom.value, low_c <= 0 ? 0 : low_c / (b + root_term(low_a, low_c)),
          high_a <= 0 ? std::numeric_limits<double>::infinity()
                      : (b + root_term(high_a, high_c)) / high_a};
}

}  // namespace evenhand
