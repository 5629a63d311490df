#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "evenhand/base/declare_option.hpp"
#include "evenhand/base/error.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/metrics/change.hpp"
#include "evenhand/metrics/gap.hpp"
#include "evenhand/remedies/bound.hpp"
#include "evenhand/remedies/demands.hpp"
#include "evenhand/remedies/post/joint_thresholds.hpp"
#include "evenhand/remedies/post/threshold_problem.hpp"

namespace evenhand {
namespace {

struct ThresholdOptions {
  bool randomize = false;

  bool operator==(const ThresholdOptions&) const = default;
};

bool randomizes(const MethodOptions& options) {
  return options.own.get<ThresholdOptions>().randomize;
}

using Curves = std::vector<ScoreCurve>;

// Below this many people, smoothing has too little to go on.
constexpr double kLeastSmoothed = 500;

Curves group_curves(Values scores, const Training& training) {
  return trace_curves(scores, training.population(), training.groups(), training.group_count());
}

// The scores that a model gives its own rows flatter it. Given scores owe nothing to these rows.
bool cross_fits(const Training& training, const MethodOptions& options) {
  const BoundOptions& own = bound_options(options);
  return training.dataset().traits().trains && !own.exact && !own.certify;
}

Curves guide_curves(const Training& training, const Curves& curves, const MethodOptions& options) {
  if (!cross_fits(training, options) || randomizes(options) || training.people() < kLeastSmoothed)
    return {};
  const std::vector<Confusion> groups = training.tally({});
  Curves guides(curves.size());
  parallel_for(curves.size(), [&](std::size_t group) {
    guides[group] = smoothed(curves[group], groups[group].in(kEveryone).people);
  });
  return guides;
}

// All that does not depend on the bound.
struct Prepared {
  using Key = MethodOptions;

  Prepared(Training& training, const MethodOptions& options);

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
  prepared.model.schema = trained.schema;
  prepared.model.scorer = trained.scorer;
  const Buffer<double> scores = training.subset().score(prepared.model);
  prepared.curves = group_curves(scores, training);
  const Population held = training.population().take(half.positions);
  prepared.guides = trace_curves(take(scores, half.positions), held, held.groupings[0].codes,
                                 training.group_count());
  prepared.model.notes.push_back(Message("half_held_back",
                                         "thresholds: to certify the bound, the model was trained "
                                         "on half of the training rows and "
                                         "its thresholds were chosen on the other half.")
                                     .about_nobody());
}

// The best threshold for everybody together, for groups that are small or new.
double pooled_threshold(Training& training, const Prepared& prepared,
                        const MethodOptions& options) {
  const bool all_counted = std::ranges::count(prepared.model.promise->counted, false) == 0;
  if ((training.dataset().traits().overfits || all_counted) && !options.capacity)
    return prepared.model.rule.threshold;
  const Buffer<double> scores = prepared.model.promise->cross_fitted
                                    ? training.cross_fitted_scores(options)
                                    : training.outcomes(prepared.model, options).scores;
  const ScoreCurve pooled = trace_curves(scores, training.population(), {}, 1)[0];
  if (!options.capacity) return pooled.threshold(pooled.cheapest(options.costs), false);
  const double room = options.capacity->room(training.population().row_weights, training.size());
  std::size_t at = 0;
  while (at < pooled.last() && pooled.selected(at + 1) <= room) ++at;
  return pooled.threshold(at, true);
}

Prepared::Prepared(Training& training, const MethodOptions& options) {
  const BoundOptions& demands = bound_options(options);
  const bool hold_back = demands.certify && training.dataset().traits().trains;
  model = hold_back ? training.blank_model(options) : training.baseline(options);
  make_promise(model, training, options);
  if (hold_back) hold_back_half(*this, training, options);
  model.promise->cross_fitted = cross_fits(training, options);
  if (model.promise->cross_fitted)
    curves = group_curves(training.cross_fitted_scores(options), training);
  const Curves& own_curves = curves.empty() ? training.baseline_curves(options) : curves;
  // No model of ours has seen given scores, so all of them serve a certificate.
  if (!hold_back)
    guides = demands.certify ? own_curves : guide_curves(training, own_curves, options);
  model.rule.threshold = pooled_threshold(training, *this, options);

  problem = {&find_criterion(options.criterion), options.costs, demands.floor};
  if (options.capacity)
    problem.room = options.capacity->room(training.population().row_weights, training.size());
  for (std::size_t group = 0; group < training.group_count(); ++group) {
    const ScoreCurve& curve = own_curves[group];
    if (model.promise->counted[group]) {
      problem.curves.push_back(&curve);
      if (!guides.empty()) problem.guides.push_back(&guides[group]);
    } else if (problem.room) {
      *problem.room -= curve.selected(curve.position(model.rule.threshold));
    }
  }
  if (demands.certify) {
    const double comparisons = pairs_among(problem.curves.size()) * problem.criterion->rates.size();
    problem.tail = tail_for_pairs(options.confidence, comparisons);
    model.promise->certified = options.confidence;
  }
  noise = gap_noise(training, *model.promise);
  if (!randomizes(options)) search.emplace(problem, 1);
}

// Selecting everybody, or nobody, has no gap at all and certifies nothing of use.
std::optional<std::vector<double>> certified_thresholds(const Prepared& prepared, double bound) {
  auto thresholds = rates_only_rise(*prepared.problem.criterion)
                        ? prepared.search->solve(bound, bound)
                        : ThresholdSearch(prepared.problem, bound).solve(bound, bound);
  if (!thresholds) return std::nullopt;
  const Confusion counts = prepared.tally(*thresholds);
  const Costs& costs = prepared.problem.costs;
  // The best that these scores can do is the yardstick, as the baseline is for any remedy.
  Confusion best;
  for (const ScoreCurve* guide : prepared.problem.guides)
    best.add(guide->counts(guide->cheapest(costs)));
  const double base_rate = counts.rate(kBaseRate);
  const double constant = price_without_model(1, base_rate, costs);
  const bool useful = !is_nearly_constant(counts.rate(kSelectionRate), base_rate) &&
                      keeps_lead(costs.per_person(counts), costs.per_person(best), constant);
  return useful ? thresholds : std::nullopt;
}

[[noreturn]] void refuse_to_certify(const Prepared& prepared, const MethodOptions& options) {
  const Message start = phrase("These data cannot certify a gap of at most {} at {}% confidence",
                               training_bound(options), 100 * options.confidence);
  if (!certified_thresholds(prepared, 1)) {
    throw Refusal(
        Message("cannot_certify",
                "{}, nor any other: no thresholds do better than one decision for everybody.",
                start)
            .rests_on_groups());
  }
  // Bisection, in thousandths.
  int fails = static_cast<int>(1000 * training_bound(options));
  int holds = 1000;
  while (holds - fails > 1) {
    const int middle = (fails + holds) / 2;
    if (certified_thresholds(prepared, middle / 1000.0)) {
      holds = middle;
    } else {
      fails = middle;
    }
  }
  throw Refusal(Message("cannot_certify",
                        "{} for any useful rule. The smallest bound that they support is {}.",
                        start, holds / 1000.0)
                    .rests_on_groups());
}

// The gap on new people is the guides' gap plus noise, so the guides are held inside the bound by
// about that much. Where they disagree with the training rows so far that this costs accuracy,
// it is given up.
std::optional<std::vector<double>> best_thresholds(const Prepared& prepared, double bound) {
  // A point of accuracy: more than that shows guides that are wrong, not rows that are noisy.
  constexpr double kMostGivenUp = 0.01;
  // With few people the noise would swallow the whole bound.
  constexpr double kTightestShare = 0.3;
  auto plain = prepared.search->solve(bound, std::nullopt);
  if (!plain || prepared.problem.guides.empty()) return plain;
  auto guided =
      prepared.search->solve(bound, std::max(kTightestShare * bound, bound - prepared.noise));
  const Costs& costs = prepared.problem.costs;
  const double allowance = kMostGivenUp * std::max(costs.false_positive, costs.false_negative);
  const bool worth_it = guided && costs.per_person(prepared.tally(*guided)) <=
                                      costs.per_person(prepared.tally(*plain)) + allowance;
  return worth_it ? guided : plain;
}

// For each counted group, its cuts. Nothing if none meet the bound.
std::optional<std::vector<std::vector<Cut>>> find_cuts(const Prepared& prepared,
                                                       const MethodOptions& options) {
  const double bound = training_bound(options);
  if (randomizes(options)) return mix_thresholds(prepared.problem, bound);
  const bool certify = bound_options(options).certify;
  const auto thresholds =
      certify ? certified_thresholds(prepared, bound) : best_thresholds(prepared, bound);
  if (!thresholds && certify) refuse_to_certify(prepared, options);
  if (!thresholds) return std::nullopt;
  std::vector<std::vector<Cut>> cuts;
  for (const double threshold : *thresholds) cuts.push_back({{threshold}});
  return cuts;
}

[[noreturn]] void refuse_thresholds(const MethodOptions& options) {
  const double floor = bound_options(options).floor;
  std::string conditions;
  if (floor > 0) conditions += fmt::format(" above a floor of {}", floor);
  if (options.capacity) conditions += " at a capacity of " + options.capacity->text();
  throw Refusal(
      Message("bound_not_met",
              "No thresholds were found that keep the {} gap within {}{}. Loosen one of these{}.",
              options.criterion, training_bound(options), conditions,
              randomizes(options) ? Message() : phrase(", or try {@randomize}"))
          .rests_on_groups());
}

bool has_one_bound_options(const MethodOptions& options) {
  return randomizes(options) || bound_options(options).certify || bound_options(options).floor > 0;
}

// A bound on both sides protects some groups too, so it serves where the joint search cannot.
bool takes_joint_thresholds(const Dataset& dataset, const MethodOptions& options) {
  return asks_several(dataset, options) ||
         (protects_some(dataset) && !has_one_bound_options(options) &&
          !demands_obstacle(dataset, options));
}

Model fit_thresholds(Training& training, const MethodOptions& options) {
  if (takes_joint_thresholds(training.dataset(), options))
    return fit_joint_thresholds(training, options);
  const Prepared& prepared = training.method_state<Prepared>(without_limits(options));
  const auto cuts = find_cuts(prepared, options);

  Model model = prepared.model;
  model.promise->bound = training_bound(options);
  const std::vector<bool>& counted = model.promise->counted;
  model.rule.group_cuts.assign(counted.size(), {{model.rule.threshold}});
  if (cuts) {
    auto next = cuts->begin();
    for (std::size_t group = 0; group < counted.size(); ++group) {
      if (counted[group]) model.rule.group_cuts[group] = *next++;
    }
    return model;
  }
  // The search lets only one group's ties share the last places. One threshold for all lets every
  // group's, and may be the only way.
  if (!options.capacity || bound_options(options).floor > 0) refuse_thresholds(options);
  const double common_gap =
      gap_among(training_tallies(training, model, options), counted, *prepared.problem.criterion);
  if (common_gap > model.promise->bound + kRoundoff) refuse_thresholds(options);
  return model;
}

Obstacle thresholds_obstacle(const Dataset& dataset, const MethodOptions& options) {
  if (Obstacle why = bound_obstacle(dataset, options)) return why;
  if (takes_joint_thresholds(dataset, options)) {
    if (!has_one_bound_options(options)) return demands_obstacle(dataset, options);
    return phrase(
        "{@certify}, {@randomize} and {@floor} go with one limit on one criterion and one "
        "grouping");
  }
  const Criterion& criterion = find_criterion(options.criterion);
  const bool randomize = randomizes(options);
  if (bound_options(options).certify && (randomize || options.capacity))
    return phrase("{@certify} does not go with {@randomize} or {@capacity}");
  if (bound_options(options).certify && !dataset.people.empty())
    return phrase("{@certify} needs one row for each person, and some share an {@id}");
  if (randomize && criterion.rates[0].among == kSelected) {
    return phrase(
        "{@randomize} needs a rate that is linear in the decisions, and predictive_parity's is "
        "not");
  }
  if (options.capacity && !randomize && !rates_only_rise(criterion))
    return phrase("it cannot bound {} under a capacity", criterion.name);
  return std::nullopt;
}

}  // namespace

Method thresholds_method() {
  return with_bound(
      {.name = "thresholds",
       .stage = "post",
       .summary = "The most accurate threshold for each group that keeps the gap within the bound.",
       .options = {own_option(
                       "certify", "", &BoundOptions::certify,
                       "thresholds: the bound must hold for new people, at the stated confidence."),
                   own_option("randomize", "", &ThresholdOptions::randomize,
                              "thresholds: mixes thresholds, with each draw keyed by seed and id."),
                   own_option("floor", "X", &BoundOptions::floor,
                              "thresholds: no group's rate may fall below X.", {0, 1})},
       .needs = {.training = false},
       .fit = fit_thresholds,
       .obstacle = thresholds_obstacle,
       // A certified rule is not the best under its bound, and so has no price.
       .pricing = {.applies =
                       [](const Dataset& /*dataset*/, const MethodOptions& options) {
                         return !bound_options(options).certify;
                       }},
       .meets_all_limits = takes_joint_thresholds,
       .meets_demands = true});
}

}  // namespace evenhand
