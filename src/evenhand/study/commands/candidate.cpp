#include "evenhand/study/commands/candidate.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/error.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/metrics/change.hpp"
#include "evenhand/remedies/tuning.hpp"
#include "evenhand/stats/quantiles.hpp"
#include "evenhand/study/cross_validation.hpp"
#include "evenhand/study/objective.hpp"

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
  if (options.capacity || options.max_fpr) return given.deviation == 0;
  return is_nearly_constant(given.mean, truth.mean);
}

Compliance compliance_of(const Gap& gap) {
  if (gap.verdict == Verdict::within) return Compliance::surely_within;
  if (!gap.meets_limits()) return Compliance::beyond;
  return gap.share_of_limits() <= 0.5 ? Compliance::within_half : Compliance::within;
}

Trial judge_trial(Validated& result, const Evaluator& evaluator, const Candidate* baseline) {
  const StudyData& data = evaluator.data();
  const Population& rows = evaluator.validated();
  const std::vector<Requirement> required = requirements_of(data);
  if (!data.judges_scores()) result.outcomes.scores = {};
  const Values decisions = result.outcomes.decisions;
  Trial trial{.options = result.options,
              .error = mean_error(rows, decisions, result.options.costs),
              .share_of_limits = 0,
              .standing = Compliance::surely_within,
              .nearly_constant = gives_one_answer(rows, decisions, result.options)};
  trial.useful = baseline == nullptr || keeps_lead(trial.error, baseline->chosen.error,
                                                   trivial_error(rows, result.options));
  for (const Requirement& each : required) {
    Gap gap = one_gap(rows, result.outcomes, each.grouping, *each.criterion, data.settings, false);
    if (&each == required.data() && !std::isnan(gap.value())) trial.gap = gap.value();
    // Intervals take time, and matter only inside the limits.
    if (gap.meets_limits())
      gap = one_gap(rows, result.outcomes, each.grouping, *each.criterion, data.settings, true);
    trial.share_of_limits = std::max(trial.share_of_limits, gap.share_of_limits());
    trial.standing = std::max(trial.standing, compliance_of(gap));
  }
  return trial;
}

// Of the useful settings, the most accurate that is surely within the limits. If none is, noise
// fills the leeway, and the safest is the one that aims most tightly or else comes closest.
std::size_t best_trial(const Method& method, const std::vector<Trial>& trials) {
  const bool aims = method.meets_a_bound();
  return std::ranges::min(all_rows(trials.size()), {}, [&](std::size_t at) {
    const Trial& trial = trials[at];
    const bool is_sure = trial.standing == Compliance::surely_within;
    const bool is_beyond = trial.standing == Compliance::beyond;
    double order = is_sure ? trial.error : trial.share_of_limits;
    // A bound's settings come loosest first.
    if (aims && !is_sure && !is_beyond) order = trials.size() - at;
    return std::tuple(trial.nearly_constant, !trial.useful, !is_sure, is_beyond, order);
  });
}

double price_of_penalty(const Method& method, Training& training, const MethodOptions& options) {
  const auto objective = [&](const MethodOptions& at) {
    return method.pricing.objective(training, fit_method(method, training, at), at);
  };
  const double with_penalty = objective(options);
  return with_penalty / objective(method.pricing.at_share(training, options, 1));
}

}  // namespace

std::vector<Requirement> requirements_of(const StudyData& data) {
  std::vector<Requirement> all;
  for (const std::size_t grouping : data.required_groupings) {
    for (const Criterion* criterion : criteria_of(data.options))
      all.push_back({grouping, criterion});
  }
  return all;
}

Candidate tune_candidate(const Method& method, const Options& given, Evaluator& evaluator,
                         const Candidate* baseline) {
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
               [&](std::size_t at) { trials[at] = judge_trial(results[at], evaluator, baseline); });
  const std::size_t best = best_trial(method, trials);
  if (given.group_blind && results[best].needs_group) {
    throw Refusal(
        Message("needs_group", "It needs the group when it predicts, and {@group-blind} was given.")
            .about_nobody());
  }

  Candidate candidate{&method, trials[best]};
  const MethodOptions& options = candidate.chosen.options;
  candidate.model = fit_method(method, training, options);
  if (variants.size() > 1) candidate.trials = std::move(trials);
  if (method.has_price(data.dataset, options) && !candidate.model.promise) {
    for (Trial& trial : candidate.trials)
      trial.price_of_fairness = price_of_penalty(method, training, trial.options);
  }
  candidate.nearly_constant =
      candidate.chosen.nearly_constant ||
      gives_one_answer(data.train, training.outcomes(candidate.model, options).decisions, options);

  candidate.validation =
      evaluator.judge(evaluator.validated(), std::move(results[best].outcomes), false);
  for (const Requirement& each : requirements_of(data))
    candidate.gaps.push_back(
        *candidate.validation.audit.groupings[each.grouping].find(each.criterion->name));
  candidate.needs_group = candidate.model.reads_group(given.roles.groups);
  candidate.allowed = !method.invents_people || std::ranges::count(given.methods, method.name) > 0;
  training.forget_method_states();
  return candidate;
}

}  // namespace evenhand
