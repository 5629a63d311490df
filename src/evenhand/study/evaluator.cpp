#include "evenhand/study/evaluator.hpp"

#include <cmath>
#include <utility>

#include "evenhand/metrics/change.hpp"
#include "evenhand/results/from_audit.hpp"

namespace evenhand {

Evaluator::Evaluator(const StudyData& data, bool shows_cost)
    : data_(data),
      shows_cost_(shows_cost),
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
  if (!with_scores && data_.criterion->basis != Criterion::Basis::scores) outcomes.scores = {};
  AuditSettings settings = data_.settings;
  settings.own_rows = fitted != nullptr && fitted->is_fitted_to_rows();
  if (&population == &data_.test) settings.own_rows = data_.test_repeats_training;
  Audit audit = audit_outcomes(population, outcomes, settings);
  return {std::move(outcomes), std::move(audit)};
}

AuditResult Evaluator::result(const Population& population, const Judged& judged,
                              bool curves) const {
  return audit_result(judged.audit, population, data_.settings, curves);
}

ChangeResult Evaluator::change(const Population& population, const Judged& baseline,
                               const Judged& remedy) const {
  const Values before = baseline.outcomes.decisions;
  const Values after = remedy.outcomes.decisions;
  const auto rise = [&](const Costs& costs) {
    return added_error(population, before, after, costs, data_.settings.confidence);
  };
  const bool real = population.task == Task::regression;
  ChangeResult change{data_.has_test() ? "test" : "training"};
  const Interval errors = rise({});
  if (real) {
    change.squared_error = figure_of(errors);
  } else {
    change.accuracy = figure_of(Interval{-errors.value, -errors.high, -errors.low});
    if (shows_cost_) change.cost = figure_of(rise(data_.options.costs));
  }
  if (!data_.remedy_grouping) return change;

  const Grouping& grouping = population.groupings[*data_.remedy_grouping];
  const GroupingAudit& then = baseline.audit.groupings[*data_.remedy_grouping];
  const GroupingAudit& now = remedy.audit.groupings[*data_.remedy_grouping];
  // In rows, like the changes, even where people have several.
  const std::vector<Confusion> sizes = tally_decisions(
      population.rows, grouping.codes, grouping.size(), {}, {}, population.row_weights);
  const std::vector<GroupChange> moved = count_changes(population, grouping, before, after);
  for (std::size_t at = 0; at < moved.size(); ++at) {
    change.groups.push_back({id_of(grouping.groups[at]), std::round(sizes[at].in(kEveryone).people),
                             moved[at].gain, moved[at].lose});
    if (real) continue;
    change.groups.back().newly_selected = moved[at].newly_selected;
    change.groups.back().no_longer_selected = moved[at].no_longer_selected;
  }
  change.levels_down = levels_down(*data_.criterion, then, now, data_.settings.policy.effect);
  for (const Gap& gap : now.gaps) {
    if (const Gap* old = then.find(gap.criterion))
      change.gaps.emplace_back(gap.criterion, gap.value() - old->value());
  }
  return change;
}

}  // namespace evenhand
