#include "evenhand/models/subset.hpp"

#include <algorithm>
#include <utility>

#include "evenhand/base/parallel.hpp"

namespace evenhand {

Subset::Subset(const Cohort& cohort, const Grouping& grouping, Rows rows)
    : cohort_(&cohort),
      grouping_(&grouping),
      rows_(std::make_shared<const Rows>(std::move(rows))),
      row_weights_(cohort.row_weights.take(*rows_)) {}

Buffer<std::int32_t> Subset::groups_for(const Model& model) const {
  const std::vector<std::int32_t> matched = match_groups(model.groups, grouping_->groups);
  const Rows& selected = rows();
  Buffer<std::int32_t> groups(selected.size());
  for_each_row(selected.size(),
               [&](std::size_t i) { groups[i] = matched[grouping_->codes[selected[i]]]; });
  return groups;
}

std::vector<Column> Subset::repaired_inputs(const Model& model) const {
  const Buffer<std::int32_t> groups = groups_for(model);
  std::vector<Column> inputs(cohort_->inputs.size());
  parallel_for(inputs.size(), [&](std::size_t at) {
    Column& column = inputs[at] = cohort_->inputs[at].take(rows());
    const auto repair = std::ranges::find(model.repairs, column.name, &Repair::feature);
    if (repair == model.repairs.end()) return;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      if (std::cmp_less(groups[i], repair->by_group.size()))
        column.numbers[i] = repair->by_group[groups[i]].apply(column.numbers[i]);
    }
  });
  return inputs;
}

FeatureTable Subset::features_for(const Model& model) const {
  const bool repaired = !model.repairs.empty();
  if (!repaired && (!unrepaired_ || unrepaired_->schema() != model.schema)) {
    const std::shared_ptr<const std::vector<Column>> unowned(std::shared_ptr<void>(),
                                                             &cohort_->inputs);
    unrepaired_.emplace(model.schema, unowned, rows_, cohort_->score.numbers);
  }
  FeatureTable table = repaired ? FeatureTable(model.schema, repaired_inputs(model)) : *unrepaired_;
  const bool reads_groups = model.shift || (model.scorer && model.scorer->reads_groups());
  if (!reads_groups) return table;
  return table.with_groups(groups_for(model), model.shift);
}

RuleInputs Subset::rule_inputs(const Model& model, Values scores) const {
  const DecisionRule& rule = model.rule;
  RuleInputs inputs{scores};
  if (model.adjustment) {
    inputs.adjusted = model.adjustment->margins(scores, features_for(model));
    for (double& margin : inputs.adjusted) margin += rule.threshold;
    inputs.scores = inputs.adjusted;
  }
  if (rule.reads_groups()) inputs.groups = groups_for(model);
  if (rule.flip) inputs.flip_values = take(cohort_->input(rule.flip->column).numbers, rows());
  return inputs;
}

Buffer<double> Subset::decide(const Model& model, const Buffer<double>& scores) const {
  if (model.task == Task::regression) return scores;
  return model.rule.expected_decisions(rule_inputs(model, scores), row_weights_);
}

Buffer<double> Subset::margins(const Model& model, Values scores, Values draws,
                               bool for_ranking) const {
  return model.rule.margins(rule_inputs(model, scores), draws, for_ranking);
}

}  // namespace evenhand
