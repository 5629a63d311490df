#include "evenhand/study/evaluator.hpp"

#include <cmath>
#include <utility>

#include "evenhand/metrics/change.hpp"
#include "evenhand/results/from_audit.hpp"
#include "evenhand/results/required_gaps.hpp"
#include "evenhand/study/objective.hpp"

namespace evenhand {

Evaluator::Evaluator(const StudyData& data)
    : data_(data),
      training_(data.dataset, data.split.train),
      test_rows_(data.dataset.cohort, data.dataset.grouping, data.split.test) {}

Outcomes Evaluator::on_test(const Model& model) {
  if (!data_.has_test()) return {};
  Buffer<double> scores = test_rows_.score(model);
  return {test_rows_.decide(model, scores), std::move(scores)};
}

Outcomes Evaluator::on_compared(const Model& model, const MethodOptions& options) {
  return data_.has_test() ? on_test(model) : training_.outcomes(model, options);
}

Judged Evaluator::judge(const Population& population, Outcomes outcomes, bool with_scores,
                        const Model* fitted) const {
  if (!with_scores && !data_.judges_scores()) outcomes.scores = {};
  AuditSettings settings = data_.settings;
  settings.own_rows = fitted != nullptr && fitted->is_fitted_to_rows();
  if (&population == &data_.test) settings.own_rows = data_.test_repeats_training;
  Audit audit = audit_outcomes(population, outcomes, settings);
  return {std::move(outcomes), std::move(audit)};
}

AuditResult Evaluator::result(const Population& population, const Judged& judged,
                              bool curves) const {
  AuditResult audit = audit_result(judged.audit, population, data_.settings, curves);
  add_objective(audit, data_, population, judged.outcomes.decisions);
  std::vector<std::string> names;
  for (const Criterion* criterion : criteria_of(data_.options)) names.emplace_back(criterion->name);
  const std::vector<RequiredGap> required = required_gaps(data_.required_groupings, names);
  if (required.size() > 1) audit.worst = worst_gap(audit, required);
  return audit;
}

ChangeResult Evaluator::change(const Population& population, const Judged& baseline,
                               const Judged& remedy) const {
  ChangeResult change{data_.has_test() ? "test" : "training"};
  add_objective(change, data_, population, baseline.outcomes.decisions, remedy.outcomes.decisions);
  for (const std::size_t position : data_.required_groupings) {
    change.groupings.push_back(change_in(position, population, baseline, remedy));
    change.levels_down |= change.groupings.back().levels_down;
  }
  if (change.groupings.empty()) return change;
  change.groups = change.groupings[0].groups;
  change.gaps = change.groupings[0].gaps;
  if (change.groupings.size() == 1) change.groupings.clear();
  return change;
}

ChangeResult::Grouping Evaluator::change_in(std::size_t position, const Population& population,
                                            const Judged& baseline, const Judged& remedy) const {
  const Grouping& grouping = population.groupings[position];
  const GroupingAudit& then = baseline.audit.groupings[position];
  const GroupingAudit& now = remedy.audit.groupings[position];
  ChangeResult::Grouping change{grouping.columns};
  // In rows, like the changes, even where people have several.
  const std::vector<Confusion> sizes = tally_decisions(
      population.rows, grouping.codes, grouping.size(), {}, {}, population.row_weights);
  const std::vector<GroupChange> moved =
      count_changes(population, grouping, baseline.outcomes.decisions, remedy.outcomes.decisions);
  for (std::size_t at = 0; at < moved.size(); ++at) {
    change.groups.push_back({id_of(grouping.groups[at]), std::round(sizes[at].in(kEveryone).people),
                             moved[at].gain, moved[at].lose});
    if (population.task == Task::regression) continue;
    change.groups.back().newly_selected = moved[at].newly_selected;
    change.groups.back().no_longer_selected = moved[at].no_longer_selected;
  }
  for (const Criterion* criterion : criteria_of(data_.options))
    change.levels_down |= levels_down(*criterion, then, now, data_.settings.policy.effect);
  for (const Gap& gap : now.gaps) {
    if (const Gap* old = then.find(gap.criterion))
      change.gaps.emplace_back(gap.criterion, gap.value() - old->value());
  }
  return change;
}

}  // namespace evenhand
