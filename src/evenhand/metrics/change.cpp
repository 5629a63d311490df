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
    if (real) continue;
    if (moved > 0) change.newly_selected += people;
    if (moved < 0) change.no_longer_selected += people;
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
  MeanTally added = tally_mean(rises, population.row_weights, population.persons);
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

double price_at_random(double share, double base_rate, const Costs& costs) {
  return share * (1 - base_rate) * costs.false_positive +
         (1 - share) * base_rate * costs.false_negative;
}

double price_without_model(double most, double base_rate, const Costs& costs) {
  return std::min(price_at_random(0, base_rate, costs), price_at_random(most, base_rate, costs));
}

bool levels_down(const Criterion& criterion, const GroupingAudit& baseline,
                 const GroupingAudit& remedy, Effect effect) {
  const Gap& before = *baseline.find(criterion.name);
  if (!before.lead || !(remedy.find(criterion.name)->value() < before.value())) return false;
  const Comparison& lead = *before.lead;
  const std::optional<bool> rise_is_gain = higher_is_better(criterion, lead.metric, effect);
  if (!rise_is_gain) return false;
  const auto gain = [&](std::size_t group) {
    const auto value_in = [&](const GroupingAudit& audit) {
      return (lead.stratum ? audit.strata[*lead.stratum].groups : audit.groups)[group]
          .find(lead.metric)
          ->value;
    };
    const double rise = value_in(remedy) - value_in(baseline);
    return *rise_is_gain ? rise : -rise;
  };
  bool harm = false;
  for (std::size_t group = 0; group < baseline.groups.size(); ++group)
    harm |= gain(group) < -kRoundoff &&
            std::ranges::count(before.left_out, group, &LeftOut::group) == 0;
  const bool lower_is_worst = *rise_is_gain != lead.of_complement;
  const double worst_gains = gain(lower_is_worst ? lead.lower : lead.higher);
  const double closed = worst_gains - gain(lower_is_worst ? lead.higher : lead.lower);
  return harm && (worst_gains <= kRoundoff || worst_gains < closed / 4);
}

}  // namespace evenhand
