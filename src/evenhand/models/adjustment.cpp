#include "evenhand/models/adjustment.hpp"

#include <algorithm>

#include "evenhand/models/linear/newton.hpp"
#include "evenhand/models/link.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {
namespace {

// A forest gives exactly 0 and 1, which must not outweigh all other scores.
double finite_log_odds(double probability) { return logit(probability, 1e-9); }

}  // namespace

double Calibration::chance(double score) const {
  if (from_log_odds && slope == 1 && intercept == 0) return score;
  return logistic(intercept + slope * (from_log_odds ? finite_log_odds(score) : score));
}

double Calibration::score_at(double chance) const {
  if (chance <= 0) return -kInfinity;
  if (chance >= 1) return kInfinity;
  const double place = (finite_log_odds(chance) - intercept) / slope;
  return from_log_odds ? logistic(place) : place;
}

std::optional<Calibration> fit_calibration(Values scores, Values labels, Values weights,
                                           bool from_log_odds) {
  Buffer<double> places(scores.begin(), scores.end());
  if (from_log_odds) std::ranges::transform(places, places.begin(), finite_log_odds);
  const Moments spread = moments(places, weights);
  if (!(spread.deviation > 0) || moments(labels, weights).deviation == 0) return std::nullopt;
  const Design design = Design::of_column(standardize(places, spread));
  const Buffer<double> outcomes(labels.begin(), labels.end());
  const Buffer<double> amounts(weights.begin(), weights.end());
  // As much ridge as one row weighs keeps the slope finite where the scores separate the labels.
  const double ridge = total_weight(weights, scores.size()) / scores.size();
  const Vector line =
      Newton(MeanLoss(Task::binary, {design, outcomes, amounts}), {1, 0}, nullptr, {})
          .solve(ridge, 0)
          .coefficients;
  if (!(line[0] > 0)) return std::nullopt;
  const double slope = line[0] / spread.deviation;
  return Calibration{from_log_odds, slope, line[1] - slope * spread.mean};
}

Buffer<double> Adjustment::margins(Values scores, const FeatureTable& features) const {
  Buffer<double> chances(scores.size());
  Buffer<double> all(scores.size());
  for (std::size_t row = 0; row < all.size(); ++row) {
    chances[row] = calibration.chance(scores[row]);
    all[row] = intercept + slope * chances[row];
  }
  for (const Term& term : terms) {
    const Buffer<double> members = term.membership->score(features);
    for (std::size_t row = 0; row < all.size(); ++row)
      all[row] += term.weight * chance_among(term.among, chances[row]) * members[row];
  }
  return all;
}

}  // namespace evenhand
