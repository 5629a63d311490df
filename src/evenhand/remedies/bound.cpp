#include "evenhand/remedies/bound.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "evenhand/base/declare_option.hpp"
#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/metrics/gap.hpp"
#include "evenhand/metrics/judged.hpp"
#include "evenhand/remedies/tuning.hpp"

namespace evenhand {
namespace {

// Who is selected is not known before the fit, so for that denominator the whole group counts.
Cells denominator(const Rate& rate) { return rate.among == kSelected ? kEveryone : rate.among; }

// A frontier and its prices are about the best that can be done on the training rows, so nothing
// is smoothed. The scores of a learner that overfits are no guide there, and are still
// cross-fitted.
void set_bound(Training& training, MethodOptions& options, double bound) {
  const LearnerTraits learner = training.dataset().traits();
  BoundOptions& own = options.own.edit<BoundOptions>();
  own.bound = bound;
  if (!learner.overfits && !own.certify) own.exact = true;
  // Aims inside the bounds would crowd the points together.
  const Method& method = find_method(options.method);
  if (!own.exact && !own.aim && method.meets_all_limits(training.dataset(), options)) own.aim = 1;
}

struct UnboundedFit {
  using Key = MethodOptions;

  UnboundedFit(Training& training, const MethodOptions& options) {
    const Model model = find_method(options.method).fit(training, options);
    gap = gap_among(training_tallies(training, model, options), model.promise->counted,
                    find_criterion(options.criterion));
  }

  double gap;
};

// The gap that the method leaves when it is free to be as accurate as it can.
double unbounded_gap(Training& training, MethodOptions options) {
  options = with_learner_tuned(find_method(options.method), training, options);
  options.own.edit<BoundOptions>().certify = false;
  set_bound(training, options, 1);
  return training.method_state<UnboundedFit>(options).gap;
}

// The difference at which the highest and the lowest of these groups would meet the ratio. Nothing
// if they meet it as they are.
std::optional<double> difference_for_ratio(const std::vector<Confusion>& groups,
                                           const std::vector<bool>& counted,
                                           const MethodOptions& options) {
  const Criterion& criterion = find_criterion(options.criterion);
  std::optional<double> needed;
  for (const Rate& rate : criterion.rates) {
    const Limits limits(policy_of(options), criterion, rate.name);
    for (const bool of_complement : {false, true}) {
      if (!(of_complement ? limits.of_complement : limits.of_rate)) continue;
      Vector values;
      for (std::size_t group = 0; group < groups.size(); ++group) {
        if (counted[group])
          values.push_back(groups[group].rate(of_complement ? rate.complement() : rate));
      }
      const auto [least, most] = std::ranges::minmax(values);
      if (least < limits.ratio * most - kRoundoff)
        needed = std::min(needed.value_or(1), (1 - limits.ratio) * most);
    }
  }
  return needed;
}

bool meets_all_limits(const Training& training, const MethodOptions& options) {
  return find_method(options.method).meets_all_limits(training.dataset(), options);
}

// A bound is on the difference. Unless one is given, it is the tolerance, tightened until the
// model meets the ratio as well.
void settle_bound(Training& training, MethodOptions& options) {
  constexpr int kMostTries = 8;
  // The rates move as the bound tightens, so each try aims a little inside what the last needed.
  constexpr double kTightening = 0.9;
  if (bound_options(options).bound || options.ratio == 0.0 || meets_all_limits(training, options))
    return;
  if (!options.tolerance_applies()) options.own.edit<BoundOptions>().bound = 1;
  const Method& method = find_method(options.method);
  for (int tries = 0; tries < kMostTries; ++tries) {
    const Model model = fit_method(method, training, options);
    const auto needed = difference_for_ratio(training_tallies(training, model, options),
                                             model.promise->counted, options);
    if (!needed) return;
    const double tighter = kTightening * std::min(*needed, training_bound(options));
    options.own.edit<BoundOptions>().bound = plain_number(fmt::format("{:.3g}", tighter));
  }
  throw Refusal(Message("bound_not_met",
                        "{} found no model that meets the ratio on the training rows. Lower "
                        "{@ratio}, or give {@bound}.",
                        options.method)
                    .rests_on_groups());
}

// The gap on new people is the training gap plus noise, so a tighter bound may serve better.
std::vector<MethodOptions> bound_variants(Training& training, const MethodOptions& options) {
  if (meets_all_limits(training, options)) {
    if (bound_options(options).bound) return {options};
    return vary(options, &BoundOptions::aim, {0.8, 0.5, 0.25, 0.1});
  }
  MethodOptions settled = with_learner_tuned(find_method(options.method), training, options);
  try {
    settle_bound(training, settled);
  } catch (const Refusal&) {  // NOLINT(bugprone-empty-catch)
    // The folds try the last bound, and say why it fails.
  }
  const double bound = training_bound(settled);
  if (bound_options(options).certify || bound == 0) return {settled};
  return vary(options, &BoundOptions::bound, {bound, bound / 2, bound / 4});
}

std::vector<double> bound_path(Training& training, const MethodOptions& options,
                               std::size_t count) {
  // Where there is no gap to close, the points must still differ.
  constexpr double kNarrowestStart = 0.01;
  const double widest = std::max(unbounded_gap(training, options), kNarrowestStart);
  return evenly_spaced(widest, widest / count, count);
}

}  // namespace

MethodOptions without_limits(MethodOptions options) {
  options.own.edit<BoundOptions>().bound.reset();
  options.own.edit<BoundOptions>().aim.reset();
  return options;
}

Method with_bound(Method method) {
  method.options.insert(
      method.options.begin(),
      {own_option(
           "bound", "X", &BoundOptions::bound,
           "thresholds, constrained: the difference allowed; unless tuned, what the limits need.",
           {0, 1}),
       own_option("aim", "F", &BoundOptions::aim,
                  "constrained, and thresholds under several limits: the share of each limit to "
                  "aim at. Default: inside it by what chance may add.",
                  {0, 1}),
       own_option("exact", "", &BoundOptions::exact,
                  "thresholds, constrained: the best on the training rows, with no smoothing or "
                  "cross-fitting.")});
  method.settle = settle_bound;
  method.needs.binary_label = true;
  method.variants = bound_variants;
  method.strength = {"bound", set_bound, bound_path, true};
  method.pricing.objective = [](Training& training, const Model& model,
                                const MethodOptions& options) {
    return options.costs.per_person(merged(training_tallies(training, model, options)));
  };
  method.pricing.at_share = [](Training& training, MethodOptions options, double alpha) {
    set_bound(training, options, alpha >= 1 ? 1 : alpha * unbounded_gap(training, options));
    return options;
  };
  return method;
}

Obstacle bound_obstacle(const Dataset& dataset, const MethodOptions& options) {
  if (find_criterion(options.criterion).rates.empty())
    return phrase("it bounds the gap in a rate of decisions, and {} is not one", options.criterion);
  if (!dataset.cohort.controls.empty())
    return phrase("it cannot bound the gap within each stratum of {@control}");
  return std::nullopt;
}

std::vector<bool> counted_groups(const Training& training, const Grouping& grouping,
                                 const Criterion& criterion, const MethodOptions& options,
                                 Notes& notes) {
  std::vector<bool> counted;
  std::vector<std::string> small;
  std::vector<std::string> unknown;
  const Outcomes none;
  const double min_cell = training.privacy().min_cell;
  for (const Slice& slice :
       Slicer(training.population(), none).slices(grouping.codes, grouping.size())) {
    const Group& group = grouping.groups[counted.size()];
    bool large = slice.people() >= min_cell;
    for (const Rate& rate : criterion.rates)
      large = large && reaches(slice.people_in(denominator(rate)), options.min_group);
    counted.push_back(large && !group.unknown);
    if (!counted.back()) (group.unknown ? unknown : small).push_back(group.name);
  }
  std::ranges::sort(small);
  const Message why = phrase("{} {} fewer than {} training people in the rate's denominator",
                             GroupNames{small}, small.size() == 1 ? "has" : "have",
                             std::max<double>(options.min_group, training.privacy().min_cell));
  if (std::ranges::count(counted, true) < 2 && small.empty())
    throw Refusal(Message("one_group", "A bound needs two groups that are known.").about_nobody());
  if (std::ranges::count(counted, true) < 2) {
    throw Refusal(Message("groups_too_small",
                          "A bound needs two groups that are large enough, and {}. Add data, merge "
                          "groups, or lower {@min-group}{}.",
                          why,
                          training.privacy().min_cell > options.min_group
                              ? phrase(" and {@min-cell}")
                              : Message())
                      .about_nobody());
  }
  if (!small.empty()) {
    add_note(notes, Message("groups_not_covered",
                            "{}: {}. They get the common rule, and the bound does not cover them.",
                            options.method, why)
                        .about_nobody());
  }
  if (!unknown.empty()) {
    add_note(notes, Message("groups_not_covered",
                            "{}: people of unknown group, {}, get the common rule, and the "
                            "bound does not cover them.",
                            options.method, GroupNames{unknown})
                        .about_nobody());
  }
  return counted;
}

void make_promise(Model& model, Training& training, const MethodOptions& options) {
  model.promise = {options.criterion, training_bound(options), 0,
                   counted_groups(training, training.population().groupings[0],
                                  find_criterion(options.criterion), options, model.notes)};
}

double gap_noise(const Training& training, const Promise& promise) {
  Vector sizes;
  for (const Confusion& group : training.tally({})) {
    const Amount among = group.in(denominator(find_criterion(promise.criterion).rates[0]));
    sizes.push_back(promise.counted[sizes.size()] ? among.effective() : 0);
  }
  std::ranges::sort(sizes, std::greater());
  constexpr double kTypicalDeviation = 0.4;  // sqrt(p (1 - p)) for a rate of 0.2 or 0.8
  return kTypicalDeviation * std::sqrt(1 / sizes[0] + 1 / sizes[1]);
}

double gap_among(const std::vector<Confusion>& groups, const std::vector<bool>& counted,
                 const Criterion& criterion) {
  double widest = 0;
  for (const Rate& rate : criterion.rates) {
    double least = 1;
    double most = 0;
    for (std::size_t group = 0; group < groups.size(); ++group) {
      if (!counted[group]) continue;
      const double value = groups[group].rate(rate);
      if (std::isnan(value)) return kInfinity;
      least = std::min(least, value);
      most = std::max(most, value);
    }
    widest = std::max(widest, most - least);
  }
  return widest;
}

std::vector<Confusion> training_tallies(Training& training, const Model& model,
                                        const MethodOptions& options) {
  const DecisionRule& rule = model.rule;
  if (model.promise && model.promise->cross_fitted)
    return training.tally(training.subset().decide(model, training.cross_fitted_scores(options)));
  if (!training.shares_baseline_scores(model) || rule.group_cuts.empty() || rule.capacity ||
      rule.randomized()) {
    return training.tally(training.outcomes(model, options).decisions);
  }
  std::vector<Confusion> groups;
  for (const ScoreCurve& curve : training.baseline_curves(options)) {
    groups.push_back(curve.counts(curve.position(rule.group_cuts[groups.size()][0].threshold)));
  }
  return groups;
}

void check_promise(Training& training, const Model& model, const MethodOptions& options) {
  const Promise& promise = *model.promise;
  const double gap = gap_among(training_tallies(training, model, options), promise.counted,
                               find_criterion(promise.criterion));
  if (gap > promise.bound + kRoundoff) {
    throw Refusal(
        Message("bound_not_met",
                "{} failed to meet the bound of {}: its gap on the training rows is {:.4f}.",
                options.method, promise.bound, gap)
            .rests_on_groups());
  }
}

}  // namespace evenhand
