#include "evenhand/remedies/post/score_curve.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "evenhand/base/parallel.hpp"
#include "evenhand/base/sort.hpp"
#include "evenhand/models/linear/newton.hpp"
#include "evenhand/models/link.hpp"

namespace evenhand {
namespace {

ScoreCurve trace_curve(Values all_scores, const Population& population, const Rows& members) {
  const Buffer<double> scores = take(all_scores, members);
  const Buffer<double> labels = take(population.labels, members);
  const RowWeights row_weights = population.row_weights.take(members);
  const Rows order = order_descending(scores);
  ScoreCurve curve;
  std::vector<Buffer<double>*> totals = {&curve.positives, &curve.negatives};
  if (row_weights.sampled())
    totals.insert(totals.end(), {&curve.positive_squares, &curve.negative_squares});
  curve.scores.resize(order.size());
  for (Buffer<double>* total : totals) {
    total->resize(order.size() + 1);
    total->front() = 0;
  }
  Amount positives;
  Amount negatives;
  std::size_t at = 0;
  for (const auto row : order) {
    if (at == 0 || scores[row] != curve.scores[at - 1]) curve.scores[at++] = scores[row];
    positives.add(Amount::of(row_weights, row), labels[row]);
    negatives.add(Amount::of(row_weights, row), 1 - labels[row]);
    curve.positives[at] = positives.weight;
    curve.negatives[at] = negatives.weight;
    if (!row_weights.sampled()) continue;
    curve.positive_squares[at] = positives.squares;
    curve.negative_squares[at] = negatives.squares;
  }
  curve.scores.resize(at);
  for (Buffer<double>* total : totals) total->resize(at + 1);
  return curve;
}

// The logit, and its excess over each knot.
Design spline_design(Values logits, const Vector& knots) {
  const auto fill = [&](std::size_t j, std::size_t begin, std::span<double> out) {
    for (std::size_t i = 0; i < out.size(); ++i) {
      out[i] = j == 0 ? logits[begin + i] : std::max(0.0, logits[begin + i] - knots[j - 1]);
    }
  };
  return {{{}, knots.size() + 2}, logits.size(), fill, nullptr};
}

}  // namespace

Confusion ScoreCurve::counts(std::size_t at) const {
  const auto amount = [&](const Buffer<double>& weights, const Buffer<double>& squares,
                          bool selected) {
    const auto part = [&](const Buffer<double>& totals) {
      return selected ? totals[at] : totals.back() - totals[at];
    };
    return Amount{0, part(weights), part(squares.empty() ? weights : squares)};
  };
  return {{amount(negatives, negative_squares, false), amount(negatives, negative_squares, true),
           amount(positives, positive_squares, false), amount(positives, positive_squares, true)}};
}

double ScoreCurve::rate(std::size_t at, const Rate& rate) const {
  const auto weight_in = [&](Cells set) {
    const auto part = [&](const Buffer<double>& totals, Cell unselected, Cell selected) {
      if ((set & cells(unselected)) == 0) return (set & cells(selected)) != 0 ? totals[at] : 0;
      return (set & cells(selected)) != 0 ? totals.back() : totals.back() - totals[at];
    };
    return part(negatives, kTn, kFp) + part(positives, kFn, kTp);
  };
  return weight_in(rate.hits) / weight_in(rate.among);
}

std::size_t ScoreCurve::cheapest(const Costs& costs) const {
  std::size_t best = 0;
  for (std::size_t at = 1; at <= last(); ++at) {
    if (cost(at, costs) < cost(best, costs)) best = at;
  }
  return best;
}

double ScoreCurve::threshold(std::size_t at, bool for_ranking) const {
  if (at > 0 && at < last()) {
    const double middle = std::midpoint(scores[at - 1], scores[at]);
    return middle > scores[at] ? middle : scores[at - 1];
  }
  if (!for_ranking || scores.empty()) return at == 0 ? kInfinity : -kInfinity;
  const double edge = at == 0 ? scores.front() : scores.back();
  const double step = (scores.front() - scores.back()) / last() + 1e-9 * (1 + std::abs(edge));
  return at == 0 ? edge + step : edge - step;
}

std::size_t ScoreCurve::position(double threshold) const {
  return std::ranges::upper_bound(scores, threshold, std::greater()) - scores.begin();
}

Rows ScoreCurve::hull(bool upper) const {
  Rows corners;
  for (std::size_t at = 0; at <= last(); ++at) {
    while (corners.size() > 1) {
      const std::size_t from = corners[corners.size() - 2];
      const std::size_t via = corners.back();
      const double turn = (negatives[via] - negatives[from]) * (positives[at] - positives[from]) -
                          (positives[via] - positives[from]) * (negatives[at] - negatives[from]);
      if (upper ? turn < 0 : turn > 0) break;
      corners.pop_back();
    }
    corners.push_back(at);
  }
  return corners;
}

std::vector<ScoreCurve> trace_curves(Values scores, const Population& population, Codes codes,
                                     std::size_t count) {
  const std::vector<Rows> members = rows_by_code(all_rows(scores.size()), codes, count);
  std::vector<ScoreCurve> curves(count);
  parallel_for(
      count,
      [&](std::size_t code) { curves[code] = trace_curve(scores, population, members[code]); },
      scores.size() > 20'000);
  return curves;
}

ScoreCurve smoothed(const ScoreCurve& curve, double people) {
  constexpr std::size_t kMostRuns = 2000;
  if (curve.positives.back() == 0 || curve.negatives.back() == 0) return curve;
  Buffer<double> logits = curve.scores;
  for (double& score : logits) score = logit(score);
  const auto knot_count = static_cast<std::size_t>(std::clamp(std::log2(people / 150), 0.0, 8.0));
  Vector knots;
  for (std::size_t knot = 1; knot <= knot_count; ++knot) {
    // Evenly spaced along the ROC curve, so that a rare outcome gets its share of them.
    std::size_t at = 1;
    while (at < curve.last() &&
           curve.rate(at, kTpr) + curve.rate(at, kFpr) < 2.0 * knot / (knot_count + 1))
      ++at;
    knots.push_back(logits[at - 1]);
  }

  // The spline is fitted to runs of neighbouring scores, each as one positive and one negative.
  Buffer<double> middles;
  Buffer<double> labels;
  Buffer<double> weights;
  const double unit = people / curve.selected(curve.last());
  const std::size_t run = curve.last() / kMostRuns + 1;
  for (std::size_t from = 0; from < curve.last(); from += run) {
    const std::size_t to = std::min(curve.last(), from + run);
    middles.insert(middles.end(), 2, logits[(from + to - 1) / 2]);
    labels.insert(labels.end(), {0, 1});
    weights.insert(weights.end(), {unit * (curve.negatives[to] - curve.negatives[from]),
                                   unit * (curve.positives[to] - curve.positives[from])});
  }
  Vector ridge(knots.size() + 1, 1.0);
  ridge.push_back(0);  // the intercept
  Newton spline(MeanLoss(Task::binary,
                         {spline_design(middles, knots), std::move(labels), std::move(weights)}),
                ridge, nullptr, {});
  Buffer<double> chances = spline_design(logits, knots).times(spline.solve(1, 0).coefficients);
  to_probabilities(chances);

  ScoreCurve smooth{curve.scores, curve.positives, curve.negatives};
  for (std::size_t at = 0; at < curve.last(); ++at) {
    const double weight = curve.selected(at + 1) - curve.selected(at);
    smooth.positives[at + 1] = smooth.positives[at] + weight * chances[at];
    smooth.negatives[at + 1] = smooth.negatives[at] + weight * (1 - chances[at]);
  }
  return smooth;
}

}  // namespace evenhand
