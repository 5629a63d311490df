#include <algorithm>
#include <cmath>

#include "evenhand/base/parallel.hpp"
#include "evenhand/remedies/bound.hpp"
#include "evenhand/remedies/in/bound_keeper.hpp"
#include "evenhand/remedies/in/window_dual.hpp"

namespace evenhand {
namespace {

// The width to steer for. It starts inside the bound, by more where rates are noisier, and shrinks
// for as long as models keep missing.
double aim_for(double bound, double noise, int misses) {
  return std::max(0.6 * bound, 0.95 * bound - noise) * std::pow(0.93, std::max(0, misses));
}

// A decision changes only for people who cross the cut, so the gradient of any count of decisions
// is a sum over those near it, weighted by a kernel. Column 2·group + label is that of the number
// selected in that cell.
Matrix selection_gradients(Training& training, const Design& design, const Buffer<double>& logits,
                           double cut, double reach, bool cut_follows) {
  Buffer<double> nearness(logits.size());
  Buffer<std::int32_t> cell_of(logits.size());
  const Values weights = training.weights();
  const Values labels = training.labels();
  const Codes groups = training.groups();
  for_each_row(logits.size(), [&](std::size_t row) {
    const double distance = (logits[row] - cut) / reach;
    nearness[row] = or_one(weights, row) * 0.75 / reach * std::fdim(1.0, distance * distance);
    cell_of[row] = 2 * groups[row] + static_cast<int>(labels[row]);
  });
  Matrix near = design.cell_sums(cell_of, 2 * training.group_count(), nearness);
  Vector everyone(design.columns());
  for (std::size_t cell = 0; cell < near.columns(); ++cell)
    add_scaled(everyone, 1, near.column(cell));

  // Under a capacity the cut moves so that as many are selected as before.
  for (std::size_t cell = 0; cut_follows && everyone.back() > 0 && cell < near.columns(); ++cell) {
    add_scaled(near.column(cell), -near.column(cell).back() / everyone.back(), everyone);
  }
  return near;
}

Matrix rate_gradients(const Matrix& near, const std::vector<GroupRate>& rates) {
  Matrix gradients(near.rows(), rates.size());
  for (std::size_t at = 0; at < rates.size(); ++at) {
    add_scaled(gradients.column(at), rates[at].per_negative, near.column(2 * rates[at].group));
    add_scaled(gradients.column(at), rates[at].per_positive, near.column(2 * rates[at].group + 1));
  }
  return gradients;
}

// The gradient of the smoothed error rate, plus a little of the loss, which keeps it in check.
Vector objective_gradient(const Matrix& near, const Vector& loss_gradient, const Costs& costs,
                          double total) {
  Vector gradient(near.rows());
  add_scaled(gradient, 0.08, loss_gradient);
  const double unit = 2 / (costs.false_positive + costs.false_negative) / total;
  for (std::size_t cell = 0; cell < near.columns(); ++cell) {
    add_scaled(gradient, unit * (cell % 2 == 0 ? costs.false_positive : -costs.false_negative),
               near.column(cell));
  }
  return gradient;
}

// The step that is best for the objective among those that bring the rates, taken as linear,
// into their windows. `uphill` is its gradient; on return it is that of the Lagrangian.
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

// Sequential quadratic programming on the smoothed error rate, in the metric of the baseline's
// Hessian. The rates are the actual ones; only their gradients are smoothed.
void steer_coefficients(Training& training, const Model& baseline, BoundKeeper& keeper,
                        const MethodOptions& options) {
  constexpr int kMostSteps = 120;
  constexpr int kSettlingSteps = 30;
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

  const double people =
      total_weight(training.subjects().mass.people, training.size()) / training.group_count();
  const double reach = std::max(
      1e-3,
      4 * std::min(1.0, 2 * moments(design.times(coefficients), training.weights()).deviation) *
          std::pow(people, -0.2));
  const double noise = gap_noise(training, *baseline.promise);
  int misses = -kSettlingSteps;
  for (int step = 0; step < kMostSteps; ++step) {
    Vector uphill = newton.move_to(coefficients);
    scorer.summary.loss = newton.loss();
    const Buffer<double> logits = design.times(coefficients);
    Buffer<double> scores = logits;
    to_probabilities(scores);
    const int before = keeper.successes();
    const std::vector<GroupRate> rates =
        keeper.judge(std::make_shared<LinearScorer>(scorer), scores);
    if (keeper.successes() >= kEnoughSuccesses && step >= kSettlingSteps) return;
    misses += keeper.successes() == before || misses < 0 ? 1 : 0;

    double cut = logit(baseline.rule.threshold);
    if (options.capacity) {
      const Mass& mass = training.subjects().mass;
      cut = last_margin(logits, mass.weight, options.capacity->room(mass, training.size()));
    }
    const Matrix near =
        selection_gradients(training, design, logits, cut, reach, options.capacity.has_value());
    const Matrix gradients = rate_gradients(near, rates);
    uphill = objective_gradient(near, uphill, options.costs,
                                total_weight(training.weights(), training.size()));
    const Vector move = bounded_step(newton, uphill, gradients, rates, keeper.counted_groups(),
                                     aim_for(options.training_bound(), noise, misses));
    const double length = std::sqrt(std::max(0.0, dot(move, uphill)));
    if (!std::isfinite(length)) return;
    add_scaled(coefficients, -std::min(1 / (1 + step / 40.0), kLongestStep / length), move);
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
                                            aim_for(options.training_bound(), 0, fit - 4)));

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

// Minimising errors makes logits as steep as it can. Scaling them all changes no decision at one
// half or by rank, and makes the scores honest probabilities again.
void recalibrate(Training& training, Model& model) {
  const auto* steep = dynamic_cast<const LinearScorer*>(model.scorer.get());
  if (steep == nullptr || training.shares_baseline_scores(model) ||
      (!model.rule.capacity && model.rule.threshold != 0.5))
    return;
  const Design logits = Design::of_column(steep->linear(training.sample().design_for(model)));
  const Vector ridge = {1e-9, model.rule.capacity ? 0 : 1e100};
  const auto fitted =
      LinearLearner(1, ridge).fit({Task::binary, logits, training.labels(), training.weights()});
  const auto& line = dynamic_cast<const LinearScorer&>(*fitted);
  if (!(line.blocks[0][0] > 1e-3)) return;
  auto scorer = std::make_shared<LinearScorer>(*steep);
  for (double& coefficient : scorer->blocks[0]) coefficient *= line.blocks[0][0];
  scorer->blocks[0].back() += line.blocks[0][1];
  scorer->summary.loss = line.summary.loss;
  model.scorer = std::move(scorer);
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
  Model model = keeper.finish();
  recalibrate(training, model);
  return model;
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
