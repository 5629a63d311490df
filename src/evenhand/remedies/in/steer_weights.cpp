#include <utility>

#include "evenhand/remedies/bound.hpp"
#include "evenhand/remedies/in/steering.hpp"
#include "evenhand/remedies/in/window_dual.hpp"

namespace evenhand {

namespace {

// Each step is a whole fit of the learner, so there are few of them, and few successes to choose
// from.
constexpr int kMostFits = 24;
constexpr int kEnoughFits = 3;
// The first fits only learn how far rates answer a push, and their misses do not narrow the aim.
constexpr int kLearningFits = 4;
// A first guess at how far a rate moves for a unit of push, and the most that one fit may change
// the guess: a single noisy fit must not throw the next one far off.
constexpr double kFirstResponse = 0.5;
constexpr double kLargestCorrection = 2.5;
// A learner may take a weight of 0 for a missing row.
constexpr double kLeastWeight = 1e-6;

// What selecting a row costs in each cell, 2·group + label: its error, and its push on the rates.
Vector cell_costs(const Training& training, const std::vector<GroupRate>& rates,
                  const Vector& pushes, const Costs& costs, double total) {
  Vector prices;
  for (std::size_t group = 0; group < training.group_count(); ++group)
    prices.insert(prices.end(), {costs.false_positive, -costs.false_negative});
  for (std::size_t at = 0; at < rates.size(); ++at) {
    prices[2 * rates[at].group] += total * pushes[at] * rates[at].per_negative;
    prices[2 * rates[at].group + 1] += total * pushes[at] * rates[at].per_positive;
  }
  return prices;
}

// The learner is asked to select the rows whose cost is negative, each as urgently as its cost is
// large. Null if that is all of them or none.
std::shared_ptr<const Scorer> fit_to_costs(Training& training, const Vector& prices,
                                           const MethodOptions& options) {
  Buffer<double> labels(training.size());
  Buffer<double> weights(training.size());
  for (std::size_t row = 0; row < training.size(); ++row) {
    const double cost =
        prices[2 * training.groups()[row] + static_cast<int>(training.labels()[row])];
    labels[row] = cost < 0 ? 1 : 0;
    weights[row] = or_one(training.weights(), row) * std::max(std::abs(cost), kLeastWeight);
  }
  if (moments(labels, {}).deviation == 0) return nullptr;
  return training.learn(training.features(), labels, weights, options);
}

}  // namespace

Model steer_weights(Training& training, Model baseline, std::vector<GroupRate> rates,
                    const MethodOptions& options) {
  // A reweighted fit has the costs in its weights, and so is cut at one half.
  baseline.rule.threshold = options.threshold.value_or(0.5);
  BoundKeeper keeper(training, baseline, options);
  keeper.judge(baseline.scorer, training.baseline_scores(options));

  const double total = total_weight(training.weights(), training.size());
  Vector pushes(rates.size());
  double unit_response = kFirstResponse;
  for (int fit = 0; fit < kMostFits && keeper.successes() < kEnoughFits; ++fit) {
    // A rate with few people in its denominator moves further for the same push.
    Matrix response(rates.size(), rates.size());
    Vector unpushed;
    for (std::size_t at = 0; at < rates.size(); ++at) {
      const double leverage =
          total * std::max(std::abs(rates[at].per_negative), std::abs(rates[at].per_positive));
      response.column(at)[at] = unit_response * std::max(1.0, leverage);
      unpushed.push_back(rates[at].value + response.column(at)[at] * pushes[at]);
    }
    const double aim = aim_for(training_bound(options), 0, fit - kLearningFits);
    const Vector previous =
        std::exchange(pushes, window_pushes(response, unpushed, keeper.counted_groups(), aim));

    const auto scorer =
        fit_to_costs(training, cell_costs(training, rates, pushes, options.costs, total), options);
    if (!scorer) break;
    const std::vector<GroupRate> earlier =
        std::exchange(rates, keeper.judge(scorer, scorer->score(training.features())));

    // A secant step: the guess follows how far the rates really moved.
    double expected = 0;
    double seen = 0;
    for (std::size_t at = 0; at < rates.size(); ++at) {
      const double change = pushes[at] - previous[at];
      expected += change * change * response.column(at)[at];
      seen += change * (earlier[at].value - rates[at].value);
    }
    if (expected > 0)
      unit_response *= std::clamp(seen / expected, 1 / kLargestCorrection, kLargestCorrection);
  }
  Model model = keeper.finish();
  model.search_cut_short = keeper.successes() < kEnoughFits;
  return model;
}

}  // namespace evenhand
