#include "evenhand/study/condensed.hpp"

#include <algorithm>

#include "evenhand/base/parallel.hpp"
#include "evenhand/base/sort.hpp"

namespace evenhand {

std::optional<Condensed> condense_by_thresholds(const Subjects& subjects, const Sample& sample,
                                                Values scores,
                                                const std::vector<const Model*>& models) {
  Vector thresholds;
  for (const Model* model : models) {
    const DecisionRule& rule = model->rule;
    if (rule.capacity || rule.flip || model->scorer != models[0]->scorer ||
        model->task != Task::binary)
      return std::nullopt;
    thresholds.push_back(rule.threshold);
    for (const auto& cuts : rule.group_cuts) {
      for (const Cut& cut : cuts) thresholds.push_back(cut.threshold);
    }
  }
  sort_ascending(thresholds);
  thresholds.erase(std::ranges::unique(thresholds).begin(), thresholds.end());

  Column kinds{"",
               false,
               {},
               Buffer<std::int32_t>(subjects.rows),
               std::vector<Level>(2 * thresholds.size() + 2)};
  for_each_row(subjects.rows, [&](std::size_t row) {
    kinds.codes[row] =
        2 * count_up_to(thresholds, scores[row]) + static_cast<int>(subjects.labels[row]);
  });
  std::vector<Column> columns;
  const auto add = [&](const Grouping& grouping) {
    columns.push_back({"", false, {}, grouping.codes, std::vector<Level>(grouping.size())});
  };
  std::ranges::for_each(subjects.groupings, add);
  if (subjects.control) add(*subjects.control);
  std::vector<const Column*> all = {&kinds};
  for (const Column& column : columns) all.push_back(&column);

  const Combinations found = combine_codes(all, subjects.rows);
  Condensed condensed{
      subjects.take(found.examples),
      Sample(sample.cohort(), sample.grouping(), take(sample.rows(), found.examples)),
      take(scores, found.examples)};
  condensed.subjects.mass = subjects.mass.merge(found.codes, found.examples.size());
  return condensed;
}

}  // namespace evenhand
