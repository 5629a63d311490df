#include "evenhand/study/objective.hpp"

#include <algorithm>

#include "evenhand/metrics/change.hpp"
#include "evenhand/results/from_audit.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {

namespace {

// The share that a random pick may select, if a capacity or a limit on false positives sets one.
std::optional<double> share_to_pick(const MethodOptions& options, const Population& population) {
  if (!options.capacity) return options.max_fpr;
  const double people = total_weight(population.row_weights.people, population.rows);
  return std::min(options.capacity->places(people) / people, options.max_fpr.value_or(1));
}

NoModelResult without_a_model(const StudyData& data, const Population& population,
                              const SliceResult& overall) {
  if (population.task == Task::regression) {
    NoModelResult plain{"mean"};
    plain.metrics.emplace_back(Metric::rmse,
                               moments(population.labels, population.row_weights.weight).deviation);
    return plain;
  }
  const double base_rate = overall.metrics[Metric::base_rate].value;
  const Costs costs = data.objective == Metric::cost ? data.options.costs : Costs();
  const auto price_of = [&](double share, const Costs& prices) {
    return price_at_random(share, base_rate, prices);
  };
  const std::optional<double> pick = share_to_pick(data.options, population);
  const bool selects_all = price_of(1, costs) < price_of(0, costs);
  const double share = pick.value_or(selects_all ? 1 : 0);
  const Counts people = overall.people_counts.value_or(*overall.counts);

  NoModelResult plain{selects_all ? "everybody" : "nobody", {}, share * (people.tp + people.fn)};
  if (pick) plain.rule = "random";
  plain.metrics.assign({{Metric::accuracy, 1 - price_of(share, {})},
                        {Metric::balanced_accuracy, 0.5},
                        {Metric::tpr, share},
                        {Metric::fpr, share},
                        {Metric::ppv, share > 0 ? base_rate : kNoFigure}});
  if (data.objective == Metric::cost)
    plain.metrics.emplace_back(Metric::cost, price_of(share, costs));
  return plain;
}

}  // namespace

Metric shown_objective(const Options& options) {
  const MethodOptions& method = options.method;
  if (options.roles.task == Task::regression) return Metric::rmse;
  if (method.objective == "balanced_accuracy") return Metric::balanced_accuracy;
  if (method.objective == "recall") return Metric::tpr;
  if (options.given.contains("costs") || method.costs != Costs()) return Metric::cost;
  const bool is_rationed = method.capacity || method.max_fpr;
  return is_rationed && method.objective.empty() ? Metric::tpr : Metric::accuracy;
}

double trivial_error(const Population& rows, const MethodOptions& options) {
  const Moments labels = moments(rows.labels, rows.row_weights.weight);
  if (rows.task == Task::regression) return labels.deviation * labels.deviation;
  const double share = share_to_pick(options, rows).value_or(1);
  if (options.capacity) return price_at_random(share, labels.mean, options.costs);
  return price_without_model(share, labels.mean, options.costs);
}

void add_objective(AuditResult& audit, const StudyData& data, const Population& population,
                   Values decisions) {
  audit.no_model = without_a_model(data, population, audit.overall);
  if (data.objective != Metric::cost) return;
  // The labels themselves are decisions that cost nothing.
  Interval cost = added_error(population, population.labels, decisions, data.options.costs,
                              data.settings.confidence);
  cost.low = std::max(0.0, cost.low);
  if (cost.high == 0) {
    const Costs& costs = data.options.costs;
    cost.high = (1 - audit.overall.metrics[Metric::accuracy].low) *
                std::max(costs.false_positive, costs.false_negative);
  }
  audit.overall.metrics.emplace_back(Metric::cost, figure_of(cost));
}

void add_objective(ChangeResult& change, const StudyData& data, const Population& population,
                   Values baseline, Values decisions) {
  const auto rise = [&](const Costs& costs) {
    return added_error(population, baseline, decisions, costs, data.settings.confidence);
  };
  const auto fall = [&](const Costs& costs) {
    const Interval errors = rise(costs);
    return figure_of(Interval{-errors.value, -errors.high, -errors.low});
  };
  if (population.task == Task::regression) {
    change.squared_error = figure_of(rise({}));
    return;
  }
  change.accuracy = fall({});
  if (data.objective == Metric::accuracy) return;
  if (data.objective == Metric::cost) {
    change.cost = figure_of(rise(data.options.costs));
    return;
  }
  // At these prices the mean error is one less the metric.
  const double base_rate = moments(population.labels, population.row_weights.weight).mean;
  const Figure undefined{.reason = "these rows hold only one outcome"};
  if (data.objective == Metric::tpr) {
    change.tpr = base_rate > 0 ? fall({0, 1 / base_rate}) : undefined;
  } else {
    change.balanced_accuracy =
        base_rate > 0 && base_rate < 1 ? fall({0.5 / (1 - base_rate), 0.5 / base_rate}) : undefined;
  }
}

}  // namespace evenhand
