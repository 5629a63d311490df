#include "evenhand/remedies/bound.hpp"

#include <algorithm>

#include "evenhand/base/declare_option.hpp"
#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/metrics/gap.hpp"
#include "evenhand/remedies/tuning.hpp"

namespace evenhand {
namespace {

// Who is selected is not known before the fit, so for that denominator the whole group counts.
Amount denominator(const Confusion& group, const Rate& rate) {
  return group.in(rate.among == kSelected ? kEveryone : rate.among);
}

// A frontier and its prices are about the best that can be done on the training rows, so nothing
// is smoothed. The scores of a learner that overfits are no guide there, and are still
// cross-fitted.
void set_bound(Training& training, MethodOptions& options, double bound) {
  const LearnerTraits learner = training.dataset().traits();
  BoundOptions& own = options.own.edit<BoundOptions>();
  own.bound = bound;
  if (learner.trains && !learner.overfits && !own.certify) own.exact = true;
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

// The gap on new people is the training gap plus noise, so a tighter bound may serve better.
std::vector<MethodOptions> bound_variants(Training& /*training*/, const MethodOptions& options) {
  if (bound_options(options).certify || options.tolerance == 0) return {options};
  const double tolerance = options.tolerance;
  return vary(options, &BoundOptions::bound, {tolerance, tolerance / 2, tolerance / 4});
}

std::vector<double> bound_path(Training& training, const MethodOptions& options,
                               std::size_t count) {
  // Where there is no gap to close, the points must still differ.
  constexpr double kNarrowestStart = 0.01;
  const double widest = std::max(unbounded_gap(training, options), kNarrowestStart);
  return evenly_spaced(widest, widest / count, count);
}

}  // namespace

Method with_bound(Method method) {
  method.options.insert(
      method.options.begin(),
      {own_option(
           "bound", "X", &BoundOptions::bound,
           "thresholds, constrained: the gap allowed on training rows; the tolerance unless tuned.",
           {0, 1}),
       own_option(
           "min-group", "N", &BoundOptions::min_group,
           "thresholds, constrained: smaller groups get the common rule and stay out of the bound.",
           {.least = 1, .most = 1e9, .always_read = true})});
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
    return phrase("it bounds a gap in decisions, and {} is not one", options.criterion);
  if (!dataset.cohort.control.name.empty())
    return phrase("it cannot bound the gap within each stratum of {@control}");
  return std::nullopt;
}

bool is_large_enough(const Confusion& group, const MethodOptions& options) {
  double people = group.in(kEveryone).people;
  for (const Rate& rate : find_criterion(options.criterion).rates)
    people = std::min(people, denominator(group, rate).people);
  return people > bound_options(options).min_group - 0.5;
}

void make_promise(Model& model, const Training& training, const MethodOptions& options) {
  Promise promise{options.criterion, training_bound(options)};
  std::vector<std::string> small;
  for (const Confusion& group : training.tally({})) {
    promise.counted.push_back(is_large_enough(group, options));
    if (!promise.counted.back()) small.push_back(training.group(promise.counted.size() - 1).name);
  }
  std::ranges::sort(small);
  const Message why =
      phrase("{} {} fewer than {} training people in the rate's denominator", GroupNames{small},
             small.size() == 1 ? "has" : "have", bound_options(options).min_group);
  if (promise.counted.size() - small.size() < 2) {
    throw Refusal(Message("groups_too_small",
                          "A bound needs two groups that are large enough, and {}. Add data, merge "
                          "groups, or lower {@min-group}.",
                          why)
                      .about_nobody());
  }
  if (!small.empty()) {
    model.notes.push_back(
        Message("groups_not_covered",
                "{}: {}. They get the common rule, and the bound does not cover them.",
                options.method, why)
            .about_nobody());
  }
  model.promise = std::move(promise);
}

double gap_noise(const Training& training, const Promise& promise) {
  Vector sizes;
  for (const Confusion& group : training.tally({})) {
    const Amount among = denominator(group, find_criterion(promise.criterion).rates[0]);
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
