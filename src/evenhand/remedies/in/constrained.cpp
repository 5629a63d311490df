#include <algorithm>
#include <cmath>

#include "evenhand/base/parallel.hpp"
#include "evenhand/remedies/bound.hpp"
#include "evenhand/remedies/in/bound_keeper.hpp"
#include "evenhand/remedies/in/window_dual.hpp"

namespace evenhand {
namespace {

// The width to steer for. Actual rates move in jumps, so it starts a little inside the bound and
// shrinks for as long as models keep missing.
double aim_for(double bound, int misses) {
  return bound * 0.95 * std::pow(0.93, std::max(0, misses));
}

// Each rate's gradient in the coefficients. A rate changes only through the people who cross the
// cut, so it is a sum over those near it, weighted by a kernel.
Matrix rate_gradients(Training& training, const Design& design, const Buffer<double>& logits,
                      double cut, const std::vector<GroupRate>& rates, bool cut_follows) {
  const Mass& mass = training.subjects().mass;
  const double people = total_weight(mass.people, training.size()) / training.group_count();
  const double reach = std::max(
      1e-3, 3 * std::min(2.0, moments(logits, mass.weight).deviation) * std::pow(people, -0.2));
  Buffer<double> nearness(logits.size());
  Buffer<std::int32_t> cell_of(logits.size());
  for_each_row(logits.size(), [&](std::size_t row) {
    const double distance = (logits[row] - cut) / reach;
    nearness[row] =
        or_one(mass.weight, row) * 0.75 / reach * std::max(0.0, 1 - distance * distance);
    cell_of[row] = 2 * training.groups()[row] + static_cast<int>(training.labels()[row]);
  });
  const Matrix near = design.cell_sums(cell_of, 2 * training.group_count(), nearness);
  Vector everyone(design.columns());
  for (std::size_t cell = 0; cell < near.columns(); ++cell)
    add_scaled(everyone, 1, near.column(cell));

  Matrix gradients(design.columns(), rates.size());
  for (std::size_t at = 0; at < rates.size(); ++at) {
    const std::span<double> gradient = gradients.column(at);
    add_scaled(gradient, rates[at].per_negative, near.column(2 * rates[at].group));
    add_scaled(gradient, rates[at].per_positive, near.column(2 * rates[at].group + 1));
    // Under a capacity the cut moves so that as many are selected as before.
    if (cut_follows && everyone.back() > 0)
      add_scaled(gradient, -gradient.back() / everyone.back(), everyone);
  }
  return gradients;
}

// The Newton step that is best for the loss among those that bring the rates, taken as linear,
// into their windows. `uphill` is the gradient of the loss; on return it is that of the Lagrangian.
Vector bounded_step(const Newton& newton, Vector& uphill, const Matrix& gradients,
                    const std::vector<GroupRate>& rates, std::size_t groups, double aim) {
  const Vector free_step = newton.divide(uphill);
  Matrix response(rates.size(), rates.size());
  Vector reached;
  double scale = 0;
  for (std::size_t at = 0; at < rates.size(); ++at) {
    const Values gradient = gradients.column(at);
    const Vector move = newton.divide({gradient.begin(), gradient.end()});
    for (std::size_t other = 0; other < rates.size(); ++other)
      response.column(at)[other] = dot(gradients.column(other), move);
    reached.push_back(rates[at].value - dot(gradient, free_step));
    scale += response.column(at)[at] / rates.size();
  }
  // Where no step could meet every window, this keeps the pushes finite.
  for (std::size_t at = 0; at < rates.size(); ++at) response.column(at)[at] += 1e-4 * scale;
  const Vector pushes = window_pushes(response, reached, groups, aim);
  for (std::size_t at = 0; at < rates.size(); ++at)
    add_scaled(uphill, pushes[at], gradients.column(at));
  return newton.divide(uphill);
}

// Sequential quadratic programming on the logistic loss. The rates are the actual ones; only their
// gradients are smoothed.
void steer_coefficients(Training& training, const Model& baseline, BoundKeeper& keeper,
                        const MethodOptions& options) {
  constexpr int kMostSteps = 120;
  constexpr int kSettlingSteps = 12;
  constexpr int kEnoughSuccesses = 6;
  constexpr double kLongestStep = 0.15;  // in the Hessian's norm
  const Design design = training.sample().design_for(baseline);
  LinearScorer scorer = dynamic_cast<const LinearScorer&>(*baseline.scorer);
  Vector& coefficients = scorer.blocks[0];
  std::vector<Part> parts;
  parts.push_back({design, training.subjects().labels, training.subjects().mass.weight});
  Newton newton(MeanLoss(Task::binary, std::move(parts)),
                Training::ridge(*baseline.encoder, options), nullptr, coefficients);
  newton.solve(*options.l2, 0);

  int misses = -kSettlingSteps;
  for (int step = 0; step < kMostSteps; ++step) {
    Vector uphill = newton.move_to(coefficients, step % 10 == 5);
    scorer.summary.loss = newton.loss();
    const Buffer<double> logits = design.times(coefficients);
    Buffer<double> scores = logits;
    to_probabilities(scores);
    const int before = keeper.successes();
    const std::vector<GroupRate> rates =
        keeper.judge(std::make_shared<LinearScorer>(scorer), scores);
    if (keeper.successes() >= kEnoughSuccesses && step >= kSettlingSteps) return;
    misses += keeper.successes() == before ? 1 : 0;

    double cut = logit(baseline.rule.threshold);
    if (options.capacity) {
      const Mass& mass = training.subjects().mass;
      cut = last_margin(logits, mass.weight, options.capacity->room(mass, training.size()));
    }
    const Matrix gradients =
        rate_gradients(training, design, logits, cut, rates, options.capacity.has_value());
    const Vector move = bounded_step(newton, uphill, gradients, rates, keeper.counted_groups(),
                                     aim_for(options.training_bound(), misses));
    const double length = std::sqrt(std::max(0.0, dot(move, uphill)));
    if (!std::isfinite(length)) return;
    add_scaled(coefficients, -std::min(0.6 / (1 + step / 20.0), kLongestStep / length), move);
  }
}

// For any learner: pushes on the rates become a cost for selecting each row, which is a weighted
// classification (Agarwal et al. 2018). How far rates answer a push is learnt as it goes.
void steer_weights(Training& training, Model model, std::vector<GroupRate> rates,
                   BoundKeeper& keeper, const MethodOptions& options) {
  constexpr int kMostFits = 24;
  const double total = total_weight(training.weights(), training.size());
  const Design design = training.sample().design_for(model);
  Vector pushes(rates.size());
  double answer = 0.5;
  for (int fit = 0; fit < kMostFits && keeper.successes() < 3; ++fit) {
    Matrix response(rates.size(), rates.size());
    Vector unpushed;
    for (std::size_t at = 0; at < rates.size(); ++at) {
      const double leverage =
          total * std::max(std::abs(rates[at].per_negative), std::abs(rates[at].per_positive));
      response.column(at)[at] = answer * std::max(1.0, leverage);
      unpushed.push_back(rates[at].value + response.column(at)[at] * pushes[at]);
    }
    const Vector previous =
        std::exchange(pushes, window_pushes(response, unpushed, keeper.counted_groups(),
                                            aim_for(options.training_bound(), fit - 4)));

    Vector cell_costs;
    for (std::size_t group = 0; group < training.group_count(); ++group) {
      cell_costs.insert(cell_costs.end(),
                        {options.costs.false_positive, -options.costs.false_negative});
    }
    for (std::size_t at = 0; at < rates.size(); ++at) {
      cell_costs[2 * rates[at].group] += total * pushes[at] * rates[at].per_negative;
      cell_costs[2 * rates[at].group + 1] += total * pushes[at] * rates[at].per_positive;
    }
    Buffer<double> labels(training.size());
    Buffer<double> weights(training.size());
    for (std::size_t row = 0; row < training.size(); ++row) {
      const double cost =
          cell_costs[2 * training.groups()[row] + static_cast<int>(training.labels()[row])];
      labels[row] = cost < 0 ? 1 : 0;
      weights[row] = or_one(training.weights(), row) * std::max(std::abs(cost), 1e-6);
    }
    if (moments(labels, {}).deviation == 0) return;
    training.train(model, design, labels, weights, options);
    const std::vector<GroupRate> earlier =
        std::exchange(rates, keeper.judge(model.scorer, model.scorer->score(design)));

    double expected = 0;
    double seen = 0;
    for (std::size_t at = 0; at < rates.size(); ++at) {
      const double change = pushes[at] - previous[at];
      expected += change * change * response.column(at)[at];
      seen += change * (earlier[at].value - rates[at].value);
    }
    if (expected > 0) answer *= std::clamp(seen / expected, 0.4, 2.5);
  }
}

Model fit_constrained(Training& training, const MethodOptions& options) {
  Model baseline = training.baseline(options);
  make_promise(baseline, training, options);
  // A reweighted fit has the costs in its weights, and so is cut at one half.
  const bool reweighted = training.material().learner != nullptr;
  BoundKeeper plain(training, baseline, options);
  const std::vector<GroupRate> rates =
      plain.judge(baseline.scorer, training.baseline_scores(options));
  if (plain.successes() > 0) return plain.finish();
  if (reweighted) baseline.rule.threshold = options.threshold.value_or(0.5);
  BoundKeeper keeper(training, baseline, options);
  if (reweighted) {
    keeper.judge(baseline.scorer, training.baseline_scores(options));
    steer_weights(training, baseline, rates, keeper, options);
  } else {
    steer_coefficients(training, baseline, keeper, options);
  }
  return keeper.finish();
}

}  // namespace

Method constrained_method() {
  return with_bound(
      {.name = "constrained",
       .stage = "in",
       .summary = "One model, blind to the group, trained so that its gap is within the bound.",
       .fit = fit_constrained,
       .obstacle = bound_obstacle});
}

}  // namespace evenhand
