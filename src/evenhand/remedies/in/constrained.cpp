#include "evenhand/remedies/bound.hpp"
#include "evenhand/remedies/demands.hpp"
#include "evenhand/remedies/in/blind_rule.hpp"
#include "evenhand/remedies/in/steering.hpp"

namespace evenhand {

namespace {

// Steering meets one bound, on the rows that trained the model. It is left for `exact`, and for
// what the blind rule cannot do.
bool takes_blind_rule(const Dataset& dataset, const MethodOptions& options) {
  if (asks_several(dataset, options) || !dataset.traits().trains) return true;
  return (!bound_options(options).exact || protects_some(dataset)) &&
         !demands_obstacle(dataset, options);
}

Obstacle constrained_obstacle(const Dataset& dataset, const MethodOptions& options) {
  if (Obstacle why = bound_obstacle(dataset, options)) return why;
  if (dataset.features.empty())
    return phrase("it needs features beside the scores; name them with {@feature}");
  return takes_blind_rule(dataset, options) ? demands_obstacle(dataset, options) : std::nullopt;
}

Model fit_constrained(Training& training, const MethodOptions& options) {
  if (takes_blind_rule(training.dataset(), options)) return fit_blind_rule(training, options);
  Model baseline = training.baseline(options);
  make_promise(baseline, training, options);
  BoundKeeper plain(training, baseline, options);
  const std::vector<GroupRate> rates =
      plain.judge(baseline.scorer, training.baseline_scores(options));
  if (plain.successes() > 0) return plain.finish();
  if (const LinearScorer* linear = as_linear(baseline.scorer.get()))
    return steer_coefficients(training, baseline, *linear, options);
  return steer_weights(training, baseline, rates, options);
}

}  // namespace

Method constrained_method() {
  return with_bound(
      {.name = "constrained",
       .stage = "in",
       .summary = "The most accurate rule that meets the limits without reading the group.",
       .needs = {.training = false, .features_beside_scores = true},
       .fit = fit_constrained,
       .obstacle = constrained_obstacle,
       // A price compares the best rules on the training rows, which say nothing of trees.
       .pricing = {.applies =
                       [](const Dataset& dataset, const MethodOptions& /*options*/) {
                         return !dataset.traits().boosts;
                       }},
       .meets_all_limits = takes_blind_rule});
}

}  // namespace evenhand
