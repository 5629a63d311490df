#include "evenhand/study/commands/candidate.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/error.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/metrics/change.hpp"
#include "evenhand/remedies/tuning.hpp"
#include "evenhand/stats/quantiles.hpp"
#include "evenhand/study/cross_validation.hpp"

namespace evenhand {

namespace {

bool gives_one_answer(const Population& population, Values decisions,
                      const MethodOptions& options) {
  // Predictions that spread less than this, relative to the label, explain 0.25% of it at most.
  constexpr double kLeastSpread = 0.05;
  const Moments given = moments(decisions, population.row_weights.weight);
  const Moments truth = moments(population.labels, population.row_weights.weight);
  if (population.task == Task::regression) return given.deviation < kLeastSpread * truth.deviation;
  // A capacity says how many are selected; the rule fails only if it cannot tell people apart.
  if (options.capacity) return given.deviation == 0;
  return is_nearly_constant(given.mean, truth.mean);
}

Trial judge_trial(Validated& result, const StudyData& data) {
  if (data.criterion->basis != Criterion::Basis::scores) result.outcomes.scores = {};
  const Values decisions = result.outcomes.decisions;
  const Gap gap = one_gap(data.train, result.outcomes, *data.remedy_grouping, *data.criterion,
                          data.settings, false);
  return {result.options, mean_error(data.train, decisions, result.options.costs),
          std::isnan(gap.value()) ? kInfinity : gap.value(), gap.meets_limits(),
          gives_one_answer(data.train, decisions, result.options)};
}

// The most accurate of those that meet the limits is best; failing any, the closest to them.
auto rank_of(const Trial& trial) {
  return std::tuple(trial.nearly_constant, !trial.meets_limits,
                    trial.meets_limits ? trial.error : trial.gap);
}

double price_of_penalty(const Method& method, Training& training, const MethodOptions& options) {
  const auto objective = [&](const MethodOptions& at) {
    return method.pricing.objective(training, fit_method(method, training, at), at);
  };
  const double with_penalty = objective(options);
  return with_penalty / objective(method.pricing.at_share(training, options, 1));
}

}  // namespace

Candidate tune_candidate(const Method& method, const Options& given, Evaluator& evaluator) {
  const StudyData& data = evaluator.data();
  Training& training = evaluator.training();
  std::vector<MethodOptions> variants = {data.options_for(method)};
  if (const Obstacle why = obstacle_to(method, data.dataset, variants[0]))
    throw Refusal(Message("method_does_not_apply", "It does not apply: {}.", *why).about_nobody());
  if (method.variants != nullptr) variants = method.variants(training, variants[0]);
  for (MethodOptions& options : variants) options = with_learner_tuned(method, training, options);

  std::vector<Validated> results = cross_validate(method, training, variants);
  const std::optional<Message> first_refusal = results[0].refusal;
  std::erase_if(results, [](const Validated& result) { return result.refusal.has_value(); });
  if (results.empty()) throw Refusal(*first_refusal);
  std::vector<Trial> trials(results.size());
  parallel_for(results.size(),
               [&](std::size_t at) { trials[at] = judge_trial(results[at], data); });
  const std::size_t best = std::ranges::min_element(trials, {}, rank_of) - trials.begin();
  if (given.group_blind && results[best].needs_group) {
    throw Refusal(
        Message("needs_group", "It needs the group when it predicts, and {@group-blind} was given.")
            .about_nobody());
  }

  Candidate candidate{&method, trials[best]};
  const MethodOptions& options = candidate.chosen.options;
  candidate.model = fit_method(method, training, options);
  if (variants.size() > 1) candidate.trials = std::move(trials);
  if (method.pricing.objective != nullptr && !candidate.model.promise) {
    for (Trial& trial : candidate.trials)
      trial.price_of_fairness = price_of_penalty(method, training, trial.options);
  }
  candidate.nearly_constant =
      candidate.chosen.nearly_constant ||
      gives_one_answer(data.train, training.outcomes(candidate.model, options).decisions, options);

  candidate.validation = evaluator.judge(data.train, std::move(results[best].outcomes), false);
  candidate.gap =
      *candidate.validation.audit.groupings[*data.remedy_grouping].find(data.criterion->name);
  candidate.needs_group = candidate.model.reads_group(given.roles.groups);
  candidate.allowed = !method.invents_people || std::ranges::count(given.methods, method.name) > 0;
  training.forget_method_states();
  return candidate;
}

}  // namespace evenhand
