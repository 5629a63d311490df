#include "evenhand/remedies/false_positive_limit.hpp"

#include <algorithm>

#include "evenhand/models/adjustment.hpp"
#include "evenhand/remedies/post/score_curve.hpp"

namespace evenhand {

double threshold_for_fpr(Values scores, const Population& rows, double most) {
  const ScoreCurve curve = trace_curves(scores, rows, {}, 1)[0];
  const auto beyond = std::ranges::upper_bound(curve.negatives, most * curve.negatives.back());
  return curve.threshold(beyond - curve.negatives.begin() - 1, false);
}

double threshold_for_fpr(Values overfitted, Values cross_fitted, const Population& rows,
                         double most) {
  const Values weights = rows.row_weights.weight;
  // Scores that do not rise with the label leave everybody the same chance.
  const Calibration line =
      fit_calibration(cross_fitted, rows.labels, weights, are_probabilities(cross_fitted))
          .value_or(Calibration{false, 0, 0});
  const double limit = threshold_for_fpr(cross_fitted, rows, most);
  Population negatives{rows.task, rows.classes, rows.rows, Buffer<double>(rows.rows, 0.0)};
  double all = 0;
  double selected = 0;
  for (std::size_t row = 0; row < rows.rows; ++row) {
    const double weight = or_one(weights, row) * (1 - line.chance(cross_fitted[row]));
    negatives.row_weights.weight.push_back(weight);
    all += weight;
    selected += cross_fitted[row] >= limit ? weight : 0;
  }
  return threshold_for_fpr(overfitted, negatives, selected / all);
}

}  // namespace evenhand
