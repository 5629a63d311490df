#include "evenhand/study/learner_choice.hpp"

#include <algorithm>

#include "evenhand/base/error.hpp"
#include "evenhand/base/monitor.hpp"
#include "evenhand/metrics/change.hpp"
#include "evenhand/remedies/tuning.hpp"
#include "evenhand/study/cross_validation.hpp"
#include "evenhand/study/objective.hpp"
#include "evenhand/study/options/resolve.hpp"

namespace evenhand {

namespace {

bool applies_in(const Method& method, const StudyData& data) {
  return !obstacle_to(method, data.dataset, data.options_for(method));
}

Outcomes validated_baseline(LearnerStudy& study) {
  Training& training = study.evaluator.training();
  const MethodOptions options =
      with_learner_tuned(baseline_method(), training, study.data->options_for(baseline_method()));
  Validated result = std::move(cross_validate(baseline_method(), training, {options})[0]);
  if (result.refusal) throw Refusal(*result.refusal);
  return {std::move(result.outcomes.decisions)};
}

}  // namespace

LearnerChoice::LearnerChoice(const Job& job, RunLog& log, const std::vector<const Method*>& named) {
  const auto allowed = learners_to_try(job.command, job.options, job.supplied);
  chosen_ = simplest_ = std::make_shared<LearnerStudy>(prepare_study(job, log, named, allowed));
  std::vector studies = {simplest_};
  for (const auto& learner : std::span(allowed).subspan(1)) {
    StudyData data = *simplest_->data;
    data.dataset.learner = learner;
    if (job.command == Command::compare || applies_in(*named[0], data))
      studies.push_back(std::make_shared<LearnerStudy>(std::move(data)));
  }
  if (studies.size() > 1) choose(studies);
}

void LearnerChoice::choose(const std::vector<std::shared_ptr<LearnerStudy>>& studies) {
  constexpr double kOneStandardError = 0.6827;
  const StudyData& data = *simplest_->data;
  const Population& rows = data.validated();
  std::vector<Outcomes> outcomes;
  Vector errors;
  for (const auto& study : studies) {
    report_progress("Choosing the learner", static_cast<double>(errors.size()) / studies.size());
    outcomes.push_back(validated_baseline(*study));
    errors.push_back(mean_error(rows, outcomes.back().decisions, data.options.costs));
  }
  const std::size_t best = std::ranges::min_element(errors) - errors.begin();
  const auto is_behind_best = [&](std::size_t at) {
    const Interval added = added_error(rows, outcomes[best].decisions, outcomes[at].decisions,
                                       data.options.costs, kOneStandardError);
    return added.low > 0;
  };
  std::size_t choice = 0;
  while (choice < best && is_behind_best(choice)) ++choice;
  chosen_ = studies[choice];

  const Evaluator& evaluator = simplest_->evaluator;
  for (std::size_t at = 0; at < studies.size(); ++at) {
    const AuditResult audit =
        evaluator.result(rows, evaluator.judge(rows, outcomes[at], false), false);
    LearnerResult& result = tried_.emplace_back(studies[at]->data->learner_name(),
                                                audit.overall.metrics[data.objective]);
    result.change.rows = "validation";
    add_objective(result.change, data, rows, outcomes[choice].decisions, outcomes[at].decisions);
  }
}

LearnerStudy& LearnerChoice::for_method(const Method& method) const {
  const bool needs_simplest =
      !applies_in(method, *chosen_->data) && applies_in(method, *simplest_->data);
  const bool prefers_simplest =
      method.best_when_linear && simplest_->data->dataset.traits().encodes;
  return needs_simplest || prefers_simplest ? *simplest_ : *chosen_;
}

StudyResult LearnerChoice::result() const {
  StudyResult study = chosen_->data->result();
  study.learners = tried_;
  return study;
}

}  // namespace evenhand
