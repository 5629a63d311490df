#pragma once

#include <optional>
#include <vector>

#include "evenhand/metrics/criteria.hpp"
#include "evenhand/models/rule.hpp"
#include "evenhand/remedies/post/score_curve.hpp"
#include "evenhand/remedies/post/window_search.hpp"

namespace evenhand {

/// The choice of thresholds for the groups that are held to a bound.
struct ThresholdProblem {
  const Criterion* criterion = nullptr;
  Costs costs;
  /// The least that each group's rate may be, turned round where lower is better.
  double floor = 0;
  /// Under a capacity, the weight that these groups are to fill.
  std::optional<double> room;
  /// Each group's training rows, with their own or cross-fitted scores, on which the bound must
  /// hold.
  std::vector<const ScoreCurve*> curves;
  /// If any, a better guide to new people for each group: smoothed or held back.
  /// Costs come from it, and it is held to the bound as well where that can be done.
  std::vector<const ScoreCurve*> guides;
  /// If set, the guides' confidence limits are held to the bound, each at this tail probability.
  std::optional<double> tail;
};

/// Whether selecting more people never lowers any of the criterion's rates.
bool rates_only_rise(const Criterion& criterion);

/// One threshold for each group. What is prepared here serves every bound.
class ThresholdSearch {
 public:
  /// With a tail and a rate that can fall, `widest` must be the bound that will be asked for.
  ThresholdSearch(const ThresholdProblem& problem, double widest);

  /// Nothing if no thresholds meet the bound, and on the guides `guide_bound` if it is given.
  std::optional<std::vector<double>> solve(double bound, std::optional<double> guide_bound) const;

 private:
  std::vector<const ScoreCurve*> leaders_;
  /// For each group, the position on its leading curve of each rung.
  std::vector<Rows> positions_;
  bool ranked_;
  std::size_t plain_tracks_ = 0;
  std::size_t all_tracks_ = 0;
  std::optional<WindowSearch> search_;
};

/// The best mixture of thresholds for each group, by a linear program over the corners of the ROC
/// hulls (Hardt, Price and Srebro 2016). Guides are not used.
std::optional<std::vector<std::vector<Cut>>> mix_thresholds(const ThresholdProblem& problem,
                                                            double bound);

}  // namespace evenhand
