#pragma once

#include <vector>

#include "evenhand/metrics/slice.hpp"

namespace evenhand {

/// Who is selected as a threshold falls. At position i, everyone with one of the i highest
/// distinct scores is selected; so positions run from 0, nobody, to `last()`, everybody.
struct ScoreCurve {
  /// Distinct, falling.
  Buffer<double> scores;
  /// By position, the weight of the selected positives and negatives.
  Buffer<double> positives;
  Buffer<double> negatives;
  /// The same for squared weights; empty without sampling weights.
  Buffer<double> positive_squares;
  Buffer<double> negative_squares;

  std::size_t last() const { return scores.size(); }
  double selected(std::size_t at) const { return positives[at] + negatives[at]; }
  /// In weights; people are not counted.
  Confusion counts(std::size_t at) const;
  double rate(std::size_t at, const Rate& rate) const;
  double cost(std::size_t at, const Costs& costs) const {
    return costs.false_positive * negatives[at] +
           costs.false_negative * (positives.back() - positives[at]);
  }
  std::size_t cheapest(const Costs& costs) const;

  /// Halfway between the scores on either side. At the ends it is infinite, so that "nobody" and
  /// "everybody" hold for new people too, unless `for_ranking`, where margins must be finite.
  double threshold(std::size_t at, bool for_ranking) const;
  std::size_t position(double threshold) const;

  /// The positions at the corners of the convex hull of (negatives, positives), on its upper side
  /// or its lower, from 0 to `last()`.
  Rows hull(bool upper) const;
};

/// One curve for each code below `count`; with no codes, that of everybody.
std::vector<ScoreCurve> trace_curves(Values scores, const Population& population, Codes codes,
                                     std::size_t count);

/// The curve with each person's label replaced by its probability, under a logistic spline in
/// the logit of the score, with more knots for more people. Its rates carry far less noise.
ScoreCurve smoothed(const ScoreCurve& curve, double people);

}  // namespace evenhand
