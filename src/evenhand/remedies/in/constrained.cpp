#include "evenhand/remedies/bound.hpp"
#include "evenhand/remedies/in/steering.hpp"

namespace evenhand {

namespace {

Model fit_constrained(Training& training, const MethodOptions& options) {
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
       .summary = "One model, blind to the group, trained so that its gap is within the bound.",
       .fit = fit_constrained,
       .obstacle = bound_obstacle});
}

}  // namespace evenhand
