#include "evenhand/remedies/bound.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/metrics/gap.hpp"

namespace evenhand {
namespace {

// Who is selected is not known before the fit, so for that denominator the whole group counts.
Amount denominator(const Confusion& group, const Rate& rate) {
  return group.in(rate.among == kSelected ? kEveryone : rate.among);
}

// A frontier and its prices are about the best that can be done on the training rows, so nothing
// is smoothed. A flexible learner's own scores there are no guide, and are still cross-fitted.
void set_bound(Training& training, MethodOptions& options, double bound) {
  options.bound = bound;
  options.exact = options.exact || (!training.material().learner &&
                                    !training.material().features.empty() && !options.certify);
}

// The gap that the method leaves when it is free to be as accurate as it can.
double unbounded_gap(Training& training, MethodOptions options) {
  const Method& method = find_method(options.method);
  options = with_l2_chosen(method, training, options);
  options.certify = false;
  set_bound(training, options, 1);
  return training.memo("unbounded gap " + options.method, [&] {
    const Model model = method.fit(training, options);
    return gap_among(training_tallies(training, model, options), model.promise->counted,
                     find_criterion(options.criterion));
  });
}

}  // namespace

Method with_bound(Method method) {
  method.options.insert(method.options.end(), {"bound", "min-group"});
  method.needs.binary_label = true;
  // The gap on new people is the training gap plus noise, so a tighter bound may serve better.
  method.variants = [](Training&, const MethodOptions& options) {
    if (options.certify || options.tolerance == 0) return std::vector{options};
    const double tolerance = options.tolerance;
    return vary(options, &MethodOptions::bound, {tolerance, tolerance / 2, tolerance / 4});
  };
  method.strength = {"bound", set_bound,
                     [](Training& training, const MethodOptions& options, std::size_t count) {
                       const double widest = std::max(unbounded_gap(training, options), 0.01);
                       return evenly_spaced(widest, widest / count, count);
                     }};
  method.pricing = {
      [](Training& training, const Model& model, const MethodOptions& options) {
        return options.costs.per_person(merged(training_tallies(training, model, options)));
      },
      [](Training& training, MethodOptions options, double alpha) {
        set_bound(training, options, alpha >= 1 ? 1 : alpha * unbounded_gap(training, options));
        return options;
      }};
  return method;
}

std::string bound_obstacle(const Material& material, const MethodOptions& options) {
  if (find_criterion(options.criterion).rates.empty()) {
    return fmt::format("it bounds a gap in decisions, and {} is not one", options.criterion);
  }
  return material.cohort.control.name.empty()
             ? ""
             : "it cannot bound the gap within each stratum of --control";
}

bool is_large_enough(const Confusion& group, const MethodOptions& options) {
  double people = group.in(kEveryone).people;
  for (const Rate& rate : find_criterion(options.criterion).rates)
    people = std::min(people, denominator(group, rate).people);
  return people > options.min_group - 0.5;
}

void make_promise(Model& model, const Training& training, const MethodOptions& options) {
  Promise promise{options.criterion, options.training_bound()};
  std::vector<std::string> small;
  for (const Confusion& group : training.tally({})) {
    promise.counted.push_back(is_large_enough(group, options));
    if (!promise.counted.back()) small.push_back(training.group(promise.counted.size() - 1).name);
  }
  std::ranges::sort(small);
  const std::string why =
      fmt::format("{} {} fewer than {} training people in the rate's denominator", quote_all(small),
                  small.size() == 1 ? "has" : "have", options.min_group);
  if (promise.counted.size() - small.size() < 2) {
    throw Refusal(
        fmt::format("A bound needs two groups that are large enough, and {}. Add data, merge "
                    "groups, or lower --min-group.",
                    why));
  }
  if (!small.empty()) {
    model.notes.push_back(
        fmt::format("{}: {}. They get the common rule, and the bound does not cover them.",
                    options.method, why));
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
  return 0.4 * std::sqrt(1 / sizes[0] + 1 / sizes[1]);  // as for rates near 0.2 or 0.8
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
        fmt::format("{} failed to meet the bound of {}: its gap on the training rows is {:.4f}.",
                    options.method, promise.bound, gap));
  }
}

}  // namespace evenhand
