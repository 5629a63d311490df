#include "evenhand/metrics/roc.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "evenhand/base/random.hpp"

namespace evenhand {
namespace {

constexpr std::size_t kStretches = 40;
using Histogram = std::array<std::int64_t, kStretches>;

struct BinnedCurve {
  Histogram negatives{};
  Histogram positives{};
};

std::int64_t histogram_total(const Histogram& counts) {
  std::int64_t sum = 0;
  for (const auto count : counts) sum += count;
  return sum;
}

BinnedCurve bin_curve(const Roc& roc) {
  const std::vector<RocPoint> points = resample(roc.points, kStretches);
  const double negatives = std::round(roc.negatives.effective());
  const double positives = std::round(roc.positives.effective());
  BinnedCurve binned;
  for (std::size_t at = 0; at < kStretches; ++at) {
    binned.negatives[at] =
        std::llround(points[at + 1].fpr * negatives) - std::llround(points[at].fpr * negatives);
    binned.positives[at] =
        std::llround(points[at + 1].tpr * positives) - std::llround(points[at].tpr * positives);
  }
  return binned;
}

std::vector<RocPoint> curve_of(const BinnedCurve& binned) {
  const double negatives = histogram_total(binned.negatives);
  const double positives = histogram_total(binned.positives);
  std::vector<RocPoint> points(1);
  RocPoint count;
  for (std::size_t at = 0; at < kStretches; ++at) {
    count.fpr += binned.negatives[at];
    count.tpr += binned.positives[at];
    points.push_back({count.fpr / negatives, count.tpr / positives});
  }
  return points;
}

// Deals the people of both histograms anew, each keeping its total.
void deal_anew(Histogram& one, Histogram& other, Random& random) {
  std::int64_t to_draw = histogram_total(one);
  std::int64_t left = to_draw + histogram_total(other);
  for (std::size_t at = 0; at < kStretches; ++at) {
    const std::int64_t here = one[at] + other[at];
    one[at] = random.hypergeometric(left, here, to_draw);
    other[at] = here - one[at];
    to_draw -= one[at];
    left -= here;
  }
}

double height_at(const RocPoint& from, const RocPoint& to, double fpr) {
  return from.tpr + (to.tpr - from.tpr) * (fpr - from.fpr) / (to.fpr - from.fpr);
}

}  // namespace

Roc trace_roc(Values scores, Values labels, const RowWeights& row_weights) {
  Roc roc;
  for (std::size_t row = 0; row < scores.size(); ++row) {
    roc.positives.add(Amount::of(row_weights, row), labels[row]);
    roc.negatives.add(Amount::of(row_weights, row), 1 - labels[row]);
  }
  if (roc.positives.weight == 0 || roc.negatives.weight == 0) return roc;

  // A positive's placement is the share of negatives that it outranks, and the other way round.
  MeanTally positive_placements;
  MeanTally negative_placements;
  const RocPoint unit{1 / roc.negatives.weight, 1 / roc.positives.weight};
  RocPoint passed;
  RocPoint from;
  RocPoint step;
  Buffer<double> fprs(scores.size() + 1);
  Buffer<double> tprs(scores.size() + 1);
  std::size_t corners = 0;
  for (std::size_t row = 0; row < scores.size();) {
    Amount positives;
    Amount negatives;
    for (const double score = scores[row]; row < scores.size() && scores[row] == score; ++row) {
      positives.add(Amount::of(row_weights, row), labels[row]);
      negatives.add(Amount::of(row_weights, row), 1 - labels[row]);
    }
    // A point is a corner unless the curve goes straight on through it, across or up.
    fprs[corners] = from.fpr;
    tprs[corners] = from.tpr;
    corners +=
        static_cast<int>(std::min(step.fpr + negatives.weight, step.tpr + positives.weight) > 0) |
        static_cast<int>(corners == 0);
    step = {negatives.weight, positives.weight};
    passed = {passed.fpr + step.fpr, passed.tpr + step.tpr};
    const RocPoint to{std::min(1.0, passed.fpr * unit.fpr), std::min(1.0, passed.tpr * unit.tpr)};
    positive_placements.add(1 - (from.fpr + to.fpr) / 2, positives);
    negative_placements.add((from.tpr + to.tpr) / 2, negatives);
    from = to;
  }
  roc.points.assign(corners + 1, {1, 1});
  for (std::size_t at = 0; at < corners; ++at) roc.points[at] = {fprs[at], tprs[at]};

  const double area = roc.area = std::clamp(positive_placements.mean(), 0.0, 1.0);
  const double m = roc.positives.effective();
  const double n = roc.negatives.effective();
  const double hanley =
      m * n / (1 + ((m + n) / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area)));
  const double variance =
      positive_placements.variance_of_mean() + negative_placements.variance_of_mean();
  const double delong = variance > 0 ? area * (1 - area) / variance : hanley;
  // No distribution of scores gives less than the size of the smaller class.
  roc.effective_size = std::max(std::min(m, n), std::min(hanley, delong));
  return roc;
}

std::vector<RocPoint> resample(const std::vector<RocPoint>& curve, std::size_t steps) {
  if (curve.empty()) return {};
  const auto along = [](const RocPoint& point) { return point.fpr + point.tpr; };
  std::vector<RocPoint> points(1);
  for (std::size_t step = 1; step < steps; ++step) {
    const double level = 2.0 * step / steps;
    const auto to = std::ranges::lower_bound(curve, level, {}, along);
    const RocPoint& from = *(to - 1);
    const double share = (level - along(from)) / (along(*to) - along(from));
    points.push_back({std::lerp(from.fpr, to->fpr, share), std::lerp(from.tpr, to->tpr, share)});
  }
  points.push_back({1, 1});
  return points;
}

double area_between(const std::vector<RocPoint>& one, const std::vector<RocPoint>& other) {
  double area = 0;
  std::size_t i = 0;
  std::size_t j = 0;
  for (double from = 0; from < 1;) {
    while (one[i + 1].fpr <= from) ++i;
    while (other[j + 1].fpr <= from) ++j;
    const double to = std::min(one[i + 1].fpr, other[j + 1].fpr);
    const auto apart = [&](double fpr) {
      return height_at(one[i], one[i + 1], fpr) - height_at(other[j], other[j + 1], fpr);
    };
    const double left = apart(from);
    const double right = apart(to);
    const double sum = std::abs(left) + std::abs(right);
    // A trapezium, or two triangles where the curves cross.
    area += (to - from) * (left * right >= 0 ? sum : (left * left + right * right) / sum) / 2;
    from = to;
  }
  return area;
}

double same_curve_p_value(const Roc& one, const Roc& other, std::uint64_t seed) {
  constexpr int kMostDeals = 499;
  constexpr int kEnoughAsLarge = 25;  // Besag and Clifford's early stop
  BinnedCurve first = bin_curve(one);
  BinnedCurve second = bin_curve(other);
  const double observed = area_between(curve_of(first), curve_of(second));
  Random random(seed, "abroca");
  int as_large = 0;
  for (int deals = 1; deals <= kMostDeals; ++deals) {
    deal_anew(first.positives, second.positives, random);
    deal_anew(first.negatives, second.negatives, random);
    as_large += area_between(curve_of(first), curve_of(second)) >= observed - 1e-12 ? 1 : 0;
    if (as_large == kEnoughAsLarge) return static_cast<double>(as_large) / deals;
  }
  return (as_large + 1.0) / (kMostDeals + 1);
}

}  // namespace evenhand
