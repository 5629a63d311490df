#include "evenhand/metrics/change.hpp"

#include <algorithm>

namespace evenhand {
namespace {

double price_of_error(const Population& population, std::size_t row, double decision,
                      const Costs& costs) {
  const double label = population.labels[row];
  if (population.task == Task::regression) return (decision - label) * (decision - label);
  return label * costs.false_negative * (1 - decision) +
         (1 - label) * costs.false_positive * decision;
}

}  // namespace

std::vector<GroupChange> count_changes(const Population& population, const Grouping& grouping,
                                       Values baseline, Values decisions) {
  std::vector<GroupChange> changes(grouping.size());
  const bool real = population.task == Task::regression;
  for (std::size_t row = 0; row < population.rows; ++row) {
    const double moved = decisions[row] - baseline[row];
    if (moved == 0) continue;
    GroupChange& change = changes[grouping.codes[row]];
    const double people = or_one(population.row_weights.people, row) * (real ? 1 : std::abs(moved));
    const auto better = static_cast<int>(price_of_error(population, row, decisions[row], {}) <
                                         price_of_error(population, row, baseline[row], {}));
    change.gain += better * people;
    change.lose += (1 - better) * people;
    if (!real) (moved > 0 ? change.newly_selected : change.no_longer_selected) += people;
  }
  return changes;
}

double mean_error(const Population& population, Values decisions, const Costs& costs) {
  double sum = 0;
  double total = 0;
  for (std::size_t row = 0; row < population.rows; ++row) {
    const double weight = or_one(population.row_weights.weight, row);
    sum += weight * price_of_error(population, row, decisions[row], costs);
    total += weight;
  }
  return sum / total;
}

Interval added_error(const Population& population, Values baseline, Values decisions,
                     const Costs& costs, double confidence) {
  if (std::ranges::equal(baseline, decisions)) return {};
  Buffer<double> rises(population.rows);
  for (std::size_t row = 0; row < population.rows; ++row) {
    rises[row] = price_of_error(population, row, decisions[row], costs) -
                 price_of_error(population, row, baseline[row], costs);
  }
  MeanTally added;
  added.add_all(rises, population.row_weights);
  const double value = added.mean();
  if (population.task != Task::regression) {
    const double weight = added.amount().squares / added.amount().weight;
    const double price = std::max(costs.false_positive, costs.false_negative);
    for (const double sign : {-1, 1})
      added.add(sign * price, {0.5, weight / 2, weight * weight / 2});
  }
  const Interval limits = mean_measure("", added).estimate(confidence).interval;
  return {value, std::min(value, limits.low), std::max(value, limits.high)};
}

bool levels_down(const Criterion& criterion, const GroupingAudit& baseline,
                 const GroupingAudit& remedy) {
  const Gap& before = *baseline.find(criterion.name);
  if (criterion.metrics.empty() || !(remedy.find(criterion.name)->value() < before.value()))
    return false;
  const std::string_view metric = before.widest.metric;
  const bool higher_is_better =
      criterion.higher_is_better[std::ranges::find(criterion.metrics, metric) -
                                 criterion.metrics.begin()];
  const auto gain = [&](std::size_t group) {
    const double rise =
        remedy.groups[group].find(metric)->value - baseline.groups[group].find(metric)->value;
    return higher_is_better ? rise : -rise;
  };
  bool harm = false;
  for (std::size_t group = 0; group < baseline.groups.size(); ++group)
    harm |= gain(group) < -kRoundoff;
  return harm && gain(higher_is_better ? before.widest.lowest : before.widest.highest) <= kRoundoff;
}

}  // namespace evenhand
