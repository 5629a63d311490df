#include "evenhand/metrics/limits.hpp"

#include <algorithm>

namespace evenhand {

namespace {

// Equal groups with rare errors could otherwise never be within the default ratio.
constexpr double kNegligibleFpr = 0.01;

// Whether the metric rises with the number of positive decisions, or with the predictions.
bool follows_decisions(std::string_view metric) {
  return metric == "selection_rate" || metric == "tpr" || metric == "fpr" ||
         metric == "average_odds" || metric == "mean_prediction";
}

// A limit that names both comes before one that names either, and among equals the last.
std::optional<double> own_limit(const std::vector<OwnLimit>& limits,
                                const std::vector<std::string>& columns,
                                std::string_view criterion) {
  std::optional<double> found;
  for (const bool names_both : {false, true}) {
    for (const OwnLimit& limit : limits) {
      const bool fits = (limit.column.empty() || columns == std::vector{limit.column}) &&
                        (limit.criterion.empty() || limit.criterion == criterion);
      if (fits && names_both == (!limit.column.empty() && !limit.criterion.empty()))
        found = limit.value;
    }
  }
  return found;
}

}  // namespace

Policy Policy::applied_to(const std::vector<std::string>& columns,
                          std::string_view criterion) const {
  Policy applied{tolerance, tolerance_applies, ratio, effect, min_group, tolerance_given};
  if (const auto own = own_limit(own_ratios, columns, criterion)) {
    applied.ratio = own;
    applied.tolerance_applies = tolerance_given || *own == 0;
  }
  if (const auto own = own_limit(own_tolerances, columns, criterion)) {
    applied.tolerance = *own;
    applied.tolerance_applies = applied.tolerance_given = true;
  }
  return applied;
}

Effect effect_named(std::string_view name) {
  if (name.empty()) return Effect::unknown;
  return name == "helps" ? Effect::helps : Effect::harms;
}

Limits::Limits(const Policy& policy, const Criterion& criterion, std::string_view metric)
    : difference(policy.tolerance),
      lower_is_worse(higher_is_better(criterion, metric, policy.effect)) {
  // Whatever the label says, it is the decision that helps or harms a protected group.
  if (policy.effect != Effect::unknown && follows_decisions(metric))
    lower_is_worse = policy.effect == Effect::helps;
  if (criterion.basis != Criterion::Basis::decisions) return;
  if (!policy.tolerance_applies) difference = kInfinity;
  ratio = policy.ratio.value_or(kFourFifths);
  const bool is_selection = metric == kSelectionRate.name;
  of_rate = true;
  if (!policy.ratio) {
    // Both decisions, so that recoding them changes nothing.
    of_complement = is_selection;
    if (metric == kFpr.name) negligible = kNegligibleFpr;
  } else if (is_selection && policy.effect == Effect::harms) {
    of_rate = false;
    of_complement = true;
  }
}

std::optional<bool> higher_is_better(const Criterion& criterion, std::string_view metric,
                                     Effect effect) {
  const auto place = std::ranges::find(criterion.metrics, metric);
  if (place == criterion.metrics.end()) return std::nullopt;
  const bool is_an_error = !follows_decisions(metric) || metric == kTpr.name || metric == kFpr.name;
  if (is_an_error) return criterion.higher_is_better[place - criterion.metrics.begin()];
  if (effect == Effect::unknown) return std::nullopt;
  return effect == Effect::helps;
}

}  // namespace evenhand
