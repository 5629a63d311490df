#include "evenhand/base/parallel.hpp"
#include "evenhand/models/linear/linear_learner.hpp"
#include "evenhand/remedies/bound.hpp"
#include "evenhand/remedies/in/steering.hpp"
#include "evenhand/remedies/in/window_dual.hpp"

namespace evenhand {

namespace {

// The search has no exact optimum to reach, since rates move in jumps. It has converged once it
// has had the steps to settle and has enough models inside the bound to choose from.
constexpr int kMostSearchSteps = 120;
constexpr int kSettlingSteps = 30;
constexpr int kEnoughSuccesses = 6;
// In the Hessian's norm. The rates are taken as linear, which holds only nearby.
constexpr double kLongestStep = 0.15;
// Steps are halved after this many, so that they close in on the bound rather than leap across it.
constexpr double kStepsToHalve = 40;
// The error rate alone is blind to the size of the coefficients, and would let them drift. This
// much of the log loss anchors them, and is too little to compete with the errors.
constexpr double kLossShare = 0.08;
// Added to the responses, relative to their mean: too little to matter unless they are singular.
constexpr double kSoftening = 1e-4;

// How far from the cut, in log odds, people count as near it. It shrinks with the fifth root of a
// group's size, as a kernel's best bandwidth does, and with the logits if they barely spread.
double kernel_reach(const Training& training, Values logits) {
  constexpr double kReachOfOnePerson = 4;
  constexpr double kLeastReach = 1e-3;  // keeps the kernel finite for a constant model
  const double spread = std::min(1.0, 2 * moments(logits, training.weights()).deviation);
  const double group_size = training.people() / training.group_count();
  return std::max(kLeastReach, kReachOfOnePerson * spread * std::pow(group_size, -0.2));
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
    // Epanechnikov's kernel: 3/4 (1 - d²) within one reach of the cut, and 0 beyond.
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
  add_scaled(gradient, kLossShare, loss_gradient);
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
  for (std::size_t at = 0; at < rates.size(); ++at) response.column(at)[at] += kSoftening * scale;
  const Vector pushes = window_pushes(response, reached, groups, aim);
  for (std::size_t at = 0; at < rates.size(); ++at)
    add_scaled(uphill, pushes[at], gradients.column(at));
  return newton.divide(uphill);
}

// Hands each model that it tries to the keeper. Returns whether the search converged.
bool search_coefficients(Training& training, const Model& baseline, LinearScorer scorer,
                         BoundKeeper& keeper, const MethodOptions& options) {
  const Design design = encode(training.features());
  const RowWeights& row_weights = training.population().row_weights;
  const auto& [l2, scale] = options.learner.get<LinearOptions>();
  Vector& coefficients = scorer.blocks[0];
  Newton newton(MeanLoss(Task::binary, {design, training.population().labels, row_weights.weight}),
                ridge_factors(*scorer.encoder, scale), nullptr, coefficients);
  newton.solve(l2.value(), 0);

  const double reach = kernel_reach(training, design.times(coefficients));
  const double noise = gap_noise(training, *baseline.promise);
  // The aim starts to shrink only once the search has had time to settle.
  int misses = -kSettlingSteps;
  for (int step = 0; step < kMostSearchSteps; ++step) {
    Vector uphill = newton.move_to(coefficients);
    scorer.summary.loss = newton.loss();
    const Buffer<double> logits = design.times(coefficients);
    Buffer<double> scores = logits;
    to_probabilities(scores);
    const int successes_before = keeper.successes();
    const std::vector<GroupRate> rates =
        keeper.judge(std::make_shared<LinearScorer>(scorer), scores);
    if (keeper.successes() >= kEnoughSuccesses && step >= kSettlingSteps) return true;
    const bool missed = keeper.successes() == successes_before;
    if (missed || misses < 0) ++misses;

    double cut = logit(baseline.rule.threshold);
    if (options.capacity) {
      cut = last_margin(logits, row_weights.weight,
                        options.capacity->room(row_weights, training.size()));
    }
    const Matrix near =
        selection_gradients(training, design, logits, cut, reach, options.capacity.has_value());
    const Matrix gradients = rate_gradients(near, rates);
    uphill = objective_gradient(near, uphill, options.costs,
                                total_weight(training.weights(), training.size()));
    const Vector move = bounded_step(newton, uphill, gradients, rates, keeper.counted_groups(),
                                     aim_for(training_bound(options), noise, misses));
    const double length = std::sqrt(std::max(0.0, dot(move, uphill)));
    if (!std::isfinite(length)) return false;
    const double share = std::min(1 / (1 + step / kStepsToHalve), kLongestStep / length);
    add_scaled(coefficients, -share, move);
  }
  return false;
}

// Minimising errors makes logits as steep as it can. Scaling them all changes no decision at one
// half or by rank, and makes the scores honest probabilities again.
void recalibrate(Training& training, Model& model) {
  // Only keeps the slope finite where the logits separate the labels.
  constexpr double kFreeSlope = 1e-9;
  // Under a capacity the intercept may move too; otherwise that would move the cut.
  constexpr double kFixedIntercept = 1e100;
  // A flatter or a falling line would wipe out the model's order of people, or reverse it.
  constexpr double kLeastSlope = 1e-3;
  if (!model.rule.capacity && model.rule.threshold != 0.5) return;
  auto scorer = std::make_shared<LinearScorer>(*as_linear(model.scorer.get()));
  const Design logits = Design::of_column(scorer->raw_scores(training.features())->values);
  const Population& rows = training.population();
  const Solution line =
      Newton(MeanLoss(Task::binary, {logits, rows.labels, rows.row_weights.weight}),
             {kFreeSlope, model.rule.capacity ? 0 : kFixedIntercept}, nullptr, {})
          .solve(1, 0);
  const double slope = line.coefficients[0];
  if (!(slope > kLeastSlope)) return;
  for (double& coefficient : scorer->blocks[0]) coefficient *= slope;
  scorer->blocks[0].back() += line.coefficients[1];
  scorer->summary.loss = line.summary.loss;
  model.scorer = std::move(scorer);
}

}  // namespace

Model steer_coefficients(Training& training, const Model& baseline, const LinearScorer& start,
                         const MethodOptions& options) {
  BoundKeeper keeper(training, baseline, options);
  const bool converged = search_coefficients(training, baseline, start, keeper, options);
  Model model = keeper.finish();
  model.search_cut_short = !converged;
  recalibrate(training, model);
  return model;
}

}  // namespace evenhand
