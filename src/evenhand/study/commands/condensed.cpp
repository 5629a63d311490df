#include "evenhand/study/commands/condensed.hpp"

#include <algorithm>

#include "evenhand/base/parallel.hpp"
#include "evenhand/base/sort.hpp"

namespace evenhand {

AuditedRows::AuditedRows(const Population& population, Subset& subset,
                         const std::vector<const Model*>& models, bool needs_scores)
    : population_(population), subset_(subset) {
  if (needs_scores || !population.persons.empty() || population.rows == 0 ||
      population.task != Task::binary)
    return;
  Vector thresholds;
  for (const Model* model : models) {
    const DecisionRule& rule = model->rule;
    if (rule.capacity || rule.flip || model->adjustment || model->scorer != models[0]->scorer)
      return;
    thresholds.push_back(rule.threshold);
    for (const auto& cuts : rule.group_cuts) {
      for (const Cut& cut : cuts) thresholds.push_back(cut.threshold);
    }
  }
  sort_ascending(thresholds);
  thresholds.erase(std::ranges::unique(thresholds).begin(), thresholds.end());

  const Buffer<double> scores = subset.score(*models[0]);
  Column kinds{"",
               false,
               {},
               Buffer<std::int32_t>(population.rows),
               std::vector<Level>(2 * thresholds.size() + 2)};
  for_each_row(population.rows, [&](std::size_t row) {
    kinds.codes[row] =
        2 * count_up_to(thresholds, scores[row]) + static_cast<int>(population.labels[row]);
  });
  std::vector<Column> columns;
  const auto add = [&](const Grouping& grouping) {
    columns.push_back({"", false, {}, grouping.codes, std::vector<Level>(grouping.size())});
  };
  std::ranges::for_each(population.groupings, add);
  if (population.control) add(*population.control);
  std::vector<const Column*> all = {&kinds};
  for (const Column& column : columns) all.push_back(&column);

  const Combinations found = combine_codes(all, population.rows);
  merged_ = Merged{population.take(found.examples),
                   Subset(subset.cohort(), subset.grouping(), take(subset.rows(), found.examples)),
                   take(scores, found.examples)};
  merged_->population.row_weights =
      population.row_weights.merge(found.codes, found.examples.size());
}

Outcomes AuditedRows::outcomes(const Model& model) {
  if (population_.rows == 0) return {};
  if (merged_) return {merged_->examples.decide(model, merged_->scores), merged_->scores};
  Buffer<double> scores = subset_.score(model);
  return {subset_.decide(model, scores), std::move(scores)};
}

}  // namespace evenhand
