#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "evenhand/base/error.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/metrics/gap.hpp"
#include "evenhand/remedies/bound.hpp"
#include "evenhand/remedies/post/threshold_problem.hpp"

namespace evenhand {
namespace {

using Curves = std::vector<ScoreCurve>;

// Below this many people, smoothing has too little to go on.
constexpr double kLeastSmoothed = 500;

Curves group_curves(Values scores, const Training& training) {
  return trace_curves(scores, training.subjects(), training.groups(), training.group_count());
}

// Scores of the training rows from models that did not see them. A flexible learner's scores on
// its own rows say little about new people.
Curves cross_fitted_curves(Training& training, const MethodOptions& options) {
  Buffer<double> scores(training.size());
  for (Fold& fold : training.folds(options)) {
    const Buffer<double> held = fold.held_out.score(fold.training.baseline(options));
    for (std::size_t i = 0; i < held.size(); ++i) scores[fold.positions[i]] = held[i];
  }
  return group_curves(scores, training);
}

Curves guide_curves(Training& training, const Curves& curves, const MethodOptions& options) {
  const Material& material = training.material();
  if (options.exact || options.randomize || material.features.empty()) return {};
  if (material.learner) return options.capacity ? Curves() : cross_fitted_curves(training, options);
  if (total_weight(training.subjects().mass.people, training.size()) < kLeastSmoothed) return {};
  const std::vector<Confusion> groups = training.tally({});
  Curves guides(curves.size());
  parallel_for(curves.size(), [&](std::size_t group) {
    guides[group] = smoothed(curves[group], groups[group].in(kEveryone).people);
  });
  return guides;
}

// All that does not depend on the bound.
struct Prepared {
  Model model;
  /// Only where they are not the baseline's.
  Curves curves;
  Curves guides;
  ThresholdProblem problem;
  std::optional<ThresholdSearch> search;
  double noise = 0;

  Confusion tally(const std::vector<double>& thresholds) const {
    Confusion all;
    for (std::size_t at = 0; at < thresholds.size(); ++at) {
      const ScoreCurve& leader = *(problem.guides.empty() ? problem.curves : problem.guides)[at];
      all.add(leader.counts(leader.position(thresholds[at])));
    }
    return all;
  }
};

// A certificate needs scores from a model that has not seen the rows behind it, so the model is
// trained on one half and the thresholds are chosen on the other.
void hold_back_half(Prepared& prepared, Training& training, const MethodOptions& options) {
  Fold half = training.make_fold(training.make_splits(2, options.seed)[0]);
  const Model trained = half.training.baseline(options);
  prepared.model.encoder = trained.encoder;
  prepared.model.scorer = trained.scorer;
  const Buffer<double> scores = training.sample().score(prepared.model);
  prepared.curves = group_curves(scores, training);
  const Subjects held = training.subjects().take(half.positions);
  prepared.guides = trace_curves(take(scores, half.positions), held, held.groupings[0].codes,
                                 training.group_count());
  prepared.model.notes.emplace_back(
      "thresholds: to certify the bound, the model was trained on half of the training rows and "
      "its thresholds were chosen on the other half.");
}

// The best threshold for everybody together, for groups that are small or new.
double pooled_threshold(Training& training, const Prepared& prepared,
                        const MethodOptions& options) {
  const bool all_counted = std::ranges::count(prepared.model.promise->counted, false) == 0;
  if ((training.material().learner || all_counted) && !options.capacity)
    return prepared.model.rule.threshold;
  const Buffer<double> scores = training.outcomes(prepared.model, options).scores;
  const ScoreCurve pooled = trace_curves(scores, training.subjects(), {}, 1)[0];
  if (!options.capacity) return pooled.threshold(pooled.cheapest(options.costs), false);
  const double room = options.capacity->room(training.subjects().mass, training.size());
  std::size_t at = 0;
  while (at < pooled.last() && pooled.selected(at + 1) <= room) ++at;
  return pooled.threshold(at, true);
}

Prepared prepare_thresholds(Training& training, const MethodOptions& options) {
  const bool hold_back = options.certify && !training.material().features.empty();
  Prepared prepared{hold_back ? training.blank_model(options) : training.baseline(options)};
  make_promise(prepared.model, training, options);
  if (hold_back) hold_back_half(prepared, training, options);
  const Curves& curves = hold_back ? prepared.curves : training.baseline_curves(options);
  if (!hold_back)
    prepared.guides = options.certify ? curves : guide_curves(training, curves, options);
  const double pooled = prepared.model.rule.threshold =
      pooled_threshold(training, prepared, options);

  ThresholdProblem& problem =
      prepared.problem = {&find_criterion(options.criterion), options.costs, options.floor};
  if (options.capacity)
    problem.room = options.capacity->room(training.subjects().mass, training.size());
  for (std::size_t group = 0; group < training.group_count(); ++group) {
    const ScoreCurve& curve = curves[group];
    if (prepared.model.promise->counted[group]) {
      problem.curves.push_back(&curve);
      if (!prepared.guides.empty()) problem.guides.push_back(&prepared.guides[group]);
    } else if (problem.room) {
      *problem.room -= curve.selected(curve.position(pooled));
    }
  }
  if (options.certify) {
    problem.tail = tail_for_pairs(
        options.confidence, pairs_among(problem.curves.size()) * problem.criterion->rates.size());
    prepared.model.promise->certified = options.confidence;
  }
  prepared.noise = gap_noise(training, *prepared.model.promise);
  if (!options.randomize) prepared.search.emplace(problem, 1);
  return prepared;
}

// Selecting everybody, or nobody, has no gap at all and certifies nothing of use.
std::optional<std::vector<double>> certified_thresholds(const Prepared& prepared, double bound) {
  auto thresholds = rates_only_rise(*prepared.problem.criterion)
                        ? prepared.search->solve(bound, bound)
                        : ThresholdSearch(prepared.problem, bound).solve(bound, bound);
  if (!thresholds) return std::nullopt;
  const Confusion counts = prepared.tally(*thresholds);
  const Costs& costs = prepared.problem.costs;
  const double base_rate = counts.rate(kBaseRate);
  const double constant =
      std::min(costs.false_negative * base_rate, costs.false_positive * (1 - base_rate));
  const bool useful = !is_nearly_constant(counts.rate(kSelectionRate), base_rate) &&
                      costs.per_person(counts) < constant;
  return useful ? thresholds : std::nullopt;
}

[[noreturn]] void refuse_to_certify(const Prepared& prepared, const MethodOptions& options) {
  const std::string start =
      fmt::format("These data cannot certify a gap of at most {} at {}% confidence",
                  options.training_bound(), 100 * options.confidence);
  if (!certified_thresholds(prepared, 1)) {
    throw Refusal(start +
                  ", nor any other: no thresholds do better than one decision for everybody.");
  }
  int fails = static_cast<int>(1000 * options.training_bound());
  int holds = 1000;
  while (holds - fails > 1) {
    const int middle = (fails + holds) / 2;
    (certified_thresholds(prepared, middle / 1000.0) ? holds : fails) = middle;
  }
  throw Refusal(fmt::format("{} for any useful rule. The smallest bound that they support is {}.",
                            start, holds / 1000.0));
}

// The gap on new people is the guides' gap plus noise, so the guides are held inside the bound by
// about that much. Where they disagree with the training rows so far that this costs accuracy,
// it is given up.
std::optional<std::vector<double>> best_thresholds(const Prepared& prepared, double bound) {
  constexpr double kMostGivenUp = 0.01;
  auto plain = prepared.search->solve(bound, std::nullopt);
  if (!plain || prepared.problem.guides.empty()) return plain;
  auto guided = prepared.search->solve(bound, std::max(0.3 * bound, bound - prepared.noise));
  const Costs& costs = prepared.problem.costs;
  const double allowance = kMostGivenUp * std::max(costs.false_positive, costs.false_negative);
  const bool worth_it = guided && costs.per_person(prepared.tally(*guided)) <=
                                      costs.per_person(prepared.tally(*plain)) + allowance;
  return worth_it ? guided : plain;
}

Model fit_thresholds(Training& training, const MethodOptions& options) {
  const Prepared& prepared =
      training.memo(fmt::format("thresholds {} {} {}", *options.l2, options.exact, options.certify),
                    [&] { return prepare_thresholds(training, options); });
  const double bound = options.training_bound();
  std::optional<std::vector<std::vector<Cut>>> cuts;
  if (options.randomize) {
    cuts = mix_thresholds(prepared.problem, bound);
  } else if (const auto thresholds = options.certify ? certified_thresholds(prepared, bound)
                                                     : best_thresholds(prepared, bound)) {
    cuts.emplace();
    for (const double threshold : *thresholds) cuts->push_back({{threshold}});
  } else if (options.certify) {
    refuse_to_certify(prepared, options);
  }
  Model model = prepared.model;
  model.promise->bound = bound;
  const std::vector<bool>& counted = model.promise->counted;
  model.rule.group_cuts.assign(counted.size(), {{model.rule.threshold}});
  // The search lets only one group's ties share the last places. One threshold for all lets every
  // group's, and may be the only way.
  if (!cuts && (!options.capacity || options.floor > 0 ||
                gap_among(training_tallies(training, model, options), counted,
                          *prepared.problem.criterion) > bound + kRoundoff)) {
    throw Refusal(fmt::format(
        "No thresholds were found that keep the {} gap within {}{}{}. Loosen one of these{}.",
        options.criterion, bound,
        options.floor > 0 ? fmt::format(" above a floor of {}", options.floor) : "",
        options.capacity ? " at a capacity of " + options.capacity->text() : "",
        options.randomize ? "" : ", or try --randomize"));
  }
  for (std::size_t group = 0, next = 0; cuts && group < counted.size(); ++group) {
    if (counted[group]) model.rule.group_cuts[group] = (*cuts)[next++];
  }
  return model;
}

std::string thresholds_obstacle(const Material& material, const MethodOptions& options) {
  if (std::string why = bound_obstacle(material, options); !why.empty()) return why;
  const Criterion& criterion = find_criterion(options.criterion);
  if (options.certify && (options.randomize || options.capacity))
    return "--certify does not go with --randomize or --capacity";
  if (options.randomize && criterion.rates[0].among == kSelected) {
    return "--randomize needs a rate that is linear in the decisions, and predictive_parity's is "
           "not";
  }
  if (options.capacity && !options.randomize && !rates_only_rise(criterion)) {
    return fmt::format("it cannot bound {} under a capacity", criterion.name);
  }
  return "";
}

}  // namespace

Method thresholds_method() {
  return with_bound(
      {.name = "thresholds",
       .stage = "post",
       .summary = "The most accurate threshold for each group that keeps the gap within the bound.",
       .options = {"certify", "randomize", "exact", "floor"},
       .needs = {.training = false},
       .fit = fit_thresholds,
       .obstacle = thresholds_obstacle});
}

}  // namespace evenhand
