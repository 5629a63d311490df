#include "evenhand/remedies/rate_program.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/monitor.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {
namespace {

// How wide the step from "no" to "yes" is, relative to the spread of the gains. The search starts
// soft, where the dual is nearly quadratic.
constexpr double kFirstSoftness = 0.3;
constexpr double kLastSoftness = 0.02;
// Far below the noise of any rate.
constexpr double kRateTolerance = 1e-4;

}  // namespace

RateProgram::RateProgram(Vector weights, Vector gains, Matrix effects,
                         std::vector<RateBound> bounds)
    : weights_(std::move(weights)),
      gains_(std::move(gains)),
      effects_(std::move(effects)),
      bounds_(std::move(bounds)),
      multipliers_(bounds_.size()),
      spread_(std::max(moments(gains_, weights_).deviation, 1e-6)) {}

Vector RateProgram::prices_of(const Vector& multipliers) const {
  Vector prices(effects_.columns());
  for (std::size_t at = 0; at < bounds_.size(); ++at) {
    prices[bounds_[at].one] += multipliers[at] * bounds_[at].first;
    prices[bounds_[at].other] += multipliers[at] * bounds_[at].second;
  }
  return prices;
}

// The dual is the sum of weight · softplus(margin), plus each multiplier times its bound's slack
// when nobody is selected.
RateProgram::Point RateProgram::evaluate(const Vector& multipliers, const Vector& offsets,
                                         double softness) const {
  constexpr double kCertain = 20;  // the logistic function is then within 3e-9 of 0 or 1
  const Vector prices = prices_of(multipliers);
  Vector margins = gains_;
  for (std::size_t rate = 0; rate < prices.size(); ++rate) {
    if (prices[rate] != 0) add_scaled(margins, -prices[rate], effects_.column(rate));
  }
  Point point{0, offsets, Vector(margins.size())};
  Vector selected(margins.size());
  for (std::size_t row = 0; row < margins.size(); ++row) {
    const double distance = std::abs(margins[row]) / softness;
    const double odds = distance < kCertain ? std::exp(-distance) : 0;
    const double minority = odds / (1 + odds);
    selected[row] = weights_[row] * (margins[row] >= 0 ? 1 - minority : minority);
    point.bends[row] = weights_[row] * minority * (1 - minority) / softness;
    point.dual += weights_[row] *
                  (std::max(margins[row], 0.0) + (odds > 0 ? softness * std::log1p(odds) : 0));
  }
  for (std::size_t rate = 0; rate < prices.size(); ++rate)
    point.rates[rate] += dot(selected, effects_.column(rate));
  for (std::size_t at = 0; at < bounds_.size(); ++at)
    point.dual -= multipliers[at] * bounds_[at].excess(offsets);
  return point;
}

// The multipliers that minimise the dual's quadratic model, by one coordinate after another.
Vector RateProgram::newton_target(const Point& point, double damping) const {
  constexpr int kMostSweeps = 500;
  const std::size_t count = effects_.columns();
  Matrix response(count, count);
  Vector bent(weights_.size());
  for (std::size_t rate = 0; rate < count; ++rate) {
    std::ranges::transform(point.bends, effects_.column(rate), bent.begin(), std::multiplies());
    for (std::size_t other = 0; other <= rate; ++other)
      response.column(rate)[other] = response.column(other)[rate] =
          dot(bent, effects_.column(other));
    response.column(rate)[rate] += damping;
  }
  Vector target = multipliers_;
  Vector rates = point.rates;
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    double largest = 0;
    for (std::size_t at = 0; at < bounds_.size(); ++at) {
      const RateBound& bound = bounds_[at];
      const Values of_one = response.column(bound.one);
      const Values of_other = response.column(bound.other);
      const double curvature =
          bound.first * bound.side(of_one) + bound.second * bound.side(of_other);
      const double step = std::max(-target[at], bound.excess(rates) / curvature);
      if (step == 0) continue;
      target[at] += step;
      add_scaled(rates, -step * bound.first, of_one);
      add_scaled(rates, -step * bound.second, of_other);
      largest = std::max(largest, std::abs(step) * curvature);
    }
    if (largest < kRateTolerance / 100) break;
  }
  return target;
}

// Levenberg and Marquardt: a step that fails is tried again with more damping.
void RateProgram::minimize(const Vector& offsets, double softness) {
  constexpr int kMostSteps = 40;
  double damping = 0.01 / spread_;
  Point point = evaluate(multipliers_, offsets, softness);
  for (int step = 0; step < kMostSteps; ++step) {
    check_cancelled();
    bool optimal = true;
    for (std::size_t at = 0; at < bounds_.size(); ++at) {
      const double excess = bounds_[at].excess(point.rates);
      optimal = optimal && (multipliers_[at] > 0 ? std::abs(excess) : excess) < kRateTolerance;
    }
    if (optimal) return;
    Vector target = newton_target(point, damping);
    Point next = evaluate(target, offsets, softness);
    if (!(next.dual < point.dual)) {
      damping *= 10;
      continue;
    }
    damping /= 10;
    multipliers_ = std::move(target);
    point = std::move(next);
  }
}

RateProgram::Answer RateProgram::solve(const Vector& offsets) {
  if (!std::exchange(started_, true)) minimize(offsets, kFirstSoftness * spread_);
  minimize(offsets, kLastSoftness * spread_);
  return {prices_of(multipliers_), evaluate(multipliers_, offsets, kLastSoftness * spread_).rates};
}

}  // namespace evenhand
