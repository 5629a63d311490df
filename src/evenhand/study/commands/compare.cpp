#include <algorithm>

#include "evenhand/base/error.hpp"
#include "evenhand/base/monitor.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/results/from_audit.hpp"
#include "evenhand/results/from_model.hpp"
#include "evenhand/study/commands/recommendation.hpp"
#include "evenhand/study/fitted.hpp"
#include "evenhand/study/learner_choice.hpp"
#include "evenhand/study/model_file/saved_model.hpp"
#include "evenhand/study/options/resolve.hpp"

namespace evenhand {

namespace {

void reject_group_features(const Job& job, const Dataset& dataset) {
  for (const auto& feature : dataset.features) {
    if (std::ranges::count(job.roles().groups, feature) == 0) continue;
    throw InputError("conflicting_options",
                     "With {@group-blind}, the group column {} cannot be a {@feature}.",
                     quote(feature));
  }
}

// Audits every candidate on the test rows, against the first, which is the baseline.
std::vector<CandidateResult> candidate_results(const Job& job, const LearnerChoice& learners,
                                               const std::vector<Candidate>& candidates,
                                               std::optional<std::size_t> recommended) {
  Evaluator& evaluator = learners.chosen().evaluator;
  const StudyData& data = evaluator.data();
  std::vector<Judged> tested;
  if (data.has_test()) {
    for (const Candidate& each : candidates)
      tested.push_back({learners.for_method(*each.method).evaluator.on_test(each.model)});
  }
  parallel_for(tested.size(), [&](std::size_t at) {
    tested[at] = evaluator.judge(data.test, std::move(tested[at].outcomes), true);
  });
  const auto compared = [&](std::size_t at) -> const Judged& {
    return data.has_test() ? tested[at] : candidates[at].validation;
  };

  std::vector<CandidateResult> results(candidates.size());
  parallel_for(candidates.size(), [&](std::size_t at) {
    const Candidate& candidate = candidates[at];
    const StudyData& own = *learners.for_method(*candidate.method).data;
    CandidateResult& result = results[at];
    result = {method_result(job, own, candidate.model, candidate.chosen.options),
              figure_of(candidate.gaps[0].widest.estimate), candidate.nearly_constant,
              model_result(candidate.model, job.roles())};
    for (const Trial& trial : candidate.trials) {
      result.tuning.push_back({fitted_options(job, own, trial.options), trial.error,
                               std::isfinite(trial.gap) ? trial.gap : kNoFigure,
                               trial.price_of_fairness});
    }
    result.validation = evaluator.result(evaluator.validated(), candidate.validation, false);
    const bool with_curves = at == 0 || at == recommended;
    if (data.has_test()) result.test = evaluator.result(data.test, tested[at], with_curves);
    result.change = evaluator.change(data.has_test() ? data.test : evaluator.validated(),
                                     compared(0), compared(at));
  });
  return results;
}

bool exceeds_when_held_out(const CandidateResult& candidate, const StudyData& data) {
  return candidate.test && std::ranges::any_of(requirements_of(data), [&](const Requirement& each) {
           return candidate.test->groupings[each.grouping]
                      .gaps[std::string(each.criterion->name)]
                      .verdict == Verdict::exceeds;
         });
}

std::shared_ptr<const SavedModel> save_candidate(const Job& job, const LearnerChoice& learners,
                                                 const Candidate& candidate) {
  Evaluator& evaluator = learners.for_method(*candidate.method).evaluator;
  const MethodOptions& options = candidate.chosen.options;
  const Judged train = evaluator.judge(
      evaluator.data().train, evaluator.training().outcomes(candidate.model, options), true);
  return save_model(job, evaluator, candidate.model, options, train.audit);
}

}  // namespace

CommandOutput compare(const Job& job, RunLog& log) {
  const std::vector<const Method*> named = named_methods(job.command, job.options, job.supplied);
  const LearnerChoice learners(job, log, named);
  Evaluator& evaluator = learners.chosen().evaluator;
  const StudyData& data = evaluator.data();
  if (job.options.group_blind) reject_group_features(job, data.dataset);

  CompareResult result;
  std::vector<Candidate> candidates;
  for (const Method& method : methods()) {
    const bool is_named = std::ranges::count(named, &method) > 0;
    if (!is_named && !named.empty() && !method.is_baseline()) continue;
    report_progress("Comparing remedies",
                    static_cast<double>(&method - methods().data()) / methods().size());
    try {
      candidates.push_back(tune_candidate(method, job.options,
                                          learners.for_method(method).evaluator,
                                          candidates.empty() ? nullptr : candidates.data()));
      log.note(candidates.back().model.notes);
    } catch (const Refusal& refusal) {
      if (method.is_baseline()) throw;
      result.skipped.push_back({std::string(method.name), refusal.message()});
      if (!is_named) continue;
      log.note(Message("method_left_out", "{} was left out. {}", method.name, refusal.message())
                   .about_nobody());
    }
  }

  // The recommendation is settled before any test row is scored.
  const Advice advice = recommend(candidates, evaluator);
  result.recommendation = {std::nullopt, advice.status, advice.reason, advice.confirmed};
  result.recommendation.obstacle = advice.obstacle;
  if (advice.alternative)
    result.recommendation.alternative = candidates[*advice.alternative].method->name;
  result.candidates = candidate_results(job, learners, candidates, advice.chosen);
  std::shared_ptr<const SavedModel> saved;
  if (advice.chosen) {
    result.recommendation.method = candidates[*advice.chosen].method->name;
    saved = save_candidate(job, learners, candidates[*advice.chosen]);
    if (exceeds_when_held_out(result.candidates[*advice.chosen], data)) {
      result.recommendation.held_out_exceeds = true;
      result.recommendation.confirmed = false;
      auto marked = std::make_shared<SavedModel>(*saved);
      marked->held_out_exceeds = true;
      saved = std::move(marked);
    }
  } else if (!job.options.output.empty()) {
    log.note(Message("nothing_saved",
                     "No model is recommended, so {@output} was not written. To save a candidate "
                     "all the same, run fit with its {@method}.")
                 .about_nobody());
  }
  CommandOutput output{std::move(result), data.dataset.classes, learners.result(), saved};
  if (!job.supplied.keep_models) return output;
  for (const Candidate& each : candidates)
    output.models.push_back(save_model_later(job, learners.for_method(*each.method).data,
                                             each.model, each.chosen.options));
  if (saved) output.models[*advice.chosen] = [saved] { return saved; };
  return output;
}

}  // namespace evenhand
