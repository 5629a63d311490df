#include "evenhand/remedies/demands.hpp"

#include <algorithm>

#include "evenhand/base/error.hpp"
#include "evenhand/models/linear/linear_learner.hpp"

namespace evenhand {

Demands::Demands(Training& training, const MethodOptions& options, Notes& notes)
    : training_(training), counted_(training.group_count()) {
  for (const std::int32_t group : training.groups()) counted_[group] = true;
  for (const Grouping& whole : training.dataset().column_groupings)
    groupings_.push_back(
        {whole.columns, whole.groups, take(whole.codes, training.subset().rows())});
  if (groupings_.empty()) groupings_ = training.population().groupings;
  for (std::size_t column = 0; column < groupings_.size(); ++column) {
    for (const Criterion* criterion : criteria_of(options))
      compare_groups(column, *criterion, options, notes);
  }
  if (options.capacity) selection_rate_ = add_rate(0, Segment::kEverybody, kSelectionRate);
  if (options.max_fpr) false_positive_rate_ = add_rate(0, Segment::kEverybody, kFpr);
}

bool Demands::holds(const Segment& segment, std::size_t row) const {
  if (segment.group != Segment::kEverybody &&
      groupings_[segment.column].codes[row] != segment.group)
    return false;
  return chance_among(segment.among, training_.labels()[row]) == 1;
}

std::size_t Demands::add_rate(std::size_t column, std::int32_t group, const Rate& rate) {
  LinearRate linear;
  Amount amount;
  const auto add_part = [&](Among among, double effect) {
    const Segment segment{column, group, among};
    const std::size_t at = std::ranges::find(segments_, segment) - segments_.begin();
    if (at == segments_.size()) segments_.push_back(segment);
    linear.parts.emplace_back(at, effect);
    for (std::size_t row = 0; row < training_.size(); ++row) {
      if (holds(segment, row)) amount.add(Amount::of(training_.population().row_weights, row));
    }
  };
  if (rate.hits == kSelected) {
    add_part(Among::everybody, 1);
  } else {
    if ((rate.among & kPositives) != 0) add_part(Among::positives, 1);
    if ((rate.among & kNegatives) != 0)
      add_part(Among::negatives, (rate.hits & cells(kFp)) != 0 ? 1 : -1);
  }
  linear.people = amount.effective();
  rates_.push_back(std::move(linear));
  return rates_.size() - 1;
}

void Demands::compare_groups(std::size_t column, const Criterion& criterion,
                             const MethodOptions& options, Notes& notes) {
  const Grouping& grouping = groupings_[column];
  const std::vector<bool> counted = counted_groups(training_, grouping, criterion, options, notes);
  const Rows groups = rows_where(counted.size(), [&](std::size_t group) { return counted[group]; });
  for (std::size_t row = 0; row < training_.size(); ++row) {
    if (!counted[grouping.codes[row]]) counted_[training_.groups()[row]] = false;
  }
  const bool one_sided = std::ranges::any_of(grouping.groups, &Group::is_protected);
  Policy policy = policy_of(options, grouping.columns, criterion);
  if (const auto bound = bound_options(options).bound) policy = {*bound, true, 0, policy.effect};
  for (const Rate& rate : criterion.rates) {
    const Limits limits(policy, criterion, rate.name);
    const std::size_t first = rates_.size();
    for (const auto group : groups) add_rate(column, static_cast<std::int32_t>(group), rate);
    for (std::size_t higher = 0; higher < groups.size(); ++higher) {
      for (std::size_t lower = 0; lower < groups.size(); ++lower) {
        const std::size_t worse_off = groups[limits.lower_is_worse.value_or(true) ? lower : higher];
        if (higher == lower || (one_sided && !grouping.groups[worse_off].is_protected)) continue;
        comparisons_.push_back({first + higher, first + lower, limits});
      }
    }
  }
}

Calibration calibration_of(const Training& training, Values scores) {
  if (training.dataset().learner == linear_learner()) return {};
  if (const auto line =
          fit_calibration(scores, training.labels(), training.weights(), are_probabilities(scores)))
    return *line;
  throw Refusal(
      Message("useless_scores",
              "The scores do not rise with the positive outcome, so no rule can be built on them.")
          .about_nobody());
}

double cut_on_chances(const Calibration& calibration, const MethodOptions& options) {
  if (options.threshold) return calibration.chance(*options.threshold);
  return options.costs.false_positive /
         (options.costs.false_positive + options.costs.false_negative);
}

Promise Demands::promise(const MethodOptions& options) const {
  return {.criterion = options.criterion,
          .bound = training_bound(options),
          .counted = counted_,
          .cross_fitted = !bound_options(options).exact,
          .all_limits = true};
}

bool protects_some(const Dataset& dataset) {
  return std::ranges::any_of(dataset.grouping.groups, &Group::is_protected);
}

bool asks_several(const Dataset& dataset, const MethodOptions& options) {
  return !dataset.column_groupings.empty() || !options.further_criteria.empty() ||
         options.max_fpr || !options.own_tolerances.empty() || !options.own_ratios.empty();
}

Obstacle demands_obstacle(const Dataset& dataset, const MethodOptions& options) {
  // Each pair of groups is a bound, and each group a model to fit.
  constexpr std::size_t kMostGroups = 50;
  for (const Criterion* criterion : criteria_of(options)) {
    if (criterion->rates.empty() || criterion->rates[0].among == kSelected) {
      return phrase(
          "under this policy it needs rates that are linear in the decisions, and {} has none",
          criterion->name);
    }
  }
  std::size_t groups = dataset.column_groupings.empty() ? dataset.grouping.size() : 0;
  for (const Grouping& grouping : dataset.column_groupings) groups += grouping.size();
  if (groups > kMostGroups)
    return phrase("under this policy it acts on at most {} groups, and there are {}", kMostGroups,
                  groups);
  return std::nullopt;
}

}  // namespace evenhand
