#include "evenhand/models/linear/newton.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/error.hpp"

namespace evenhand {
namespace {

// The decrement g'H⁻¹g is about twice the distance to the optimum in the objective's units.
constexpr double kConverged = 1e-18;
// Below this the objective no longer shows progress, and full steps are safe.
constexpr double kWithinRoundoff = 1e-11;
// An old Hessian is kept while each step leaves at most this share of the decrement.
constexpr double kFastEnough = 0.02;
// Sound problems take under twenty steps; this only ends hopeless ones.
constexpr int kMostSteps = 300;
// Near an optimum, steps shrink with the decrement. Several that stay long, in standard deviations
// of a feature, while the loss is level show that there is no optimum to come near.
constexpr double kLevelLoss = 1e-6;
constexpr double kLongStep = 0.1;
constexpr int kMostRunawaySteps = 7;
// Armijo's rule, with its usual constant: a step must gain this share of what its slope promises.
constexpr double kLeastGain = 1e-4;
// After this many halvings a step no longer changes a double.
constexpr int kMostHalvings = 60;
// Far from the labels the log loss is a straight line, so its Hessian asks for a step of any
// length, and one that overshoots lands where there is no curvature to come back by. So no
// coefficient moves further than this in one step, or than the largest of them.
constexpr double kLongestMove = 16;
// A BFGS update along a nearly flat step would blow up the inverse, and is passed over.
constexpr double kLeastCurvature = 1e-3;

double largest_size(Values values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

[[noreturn]] void fail_to_converge() {
  throw Refusal(Message("no_convergence",
                        "The fit did not converge. Features may be nearly collinear or the penalty "
                        "extreme: raise {@l2}, or lower {@lambda}.")
                    .about_nobody());
}

}  // namespace

Newton::Newton(MeanLoss loss, Vector ridge, std::shared_ptr<const Symmetric> penalty, Vector start)
    : loss_(std::move(loss)),
      unit_ridge_(std::move(ridge)),
      penalty_(std::move(penalty)),
      ridge_(loss_.size()) {
  here_ = evaluate(start.size() == loss_.size() ? std::move(start) : loss_.intercepts_only());
}

Newton::Point Newton::evaluate(Vector coefficients) {
  Point point{std::move(coefficients)};
  point.loss = loss_.evaluate(point.coefficients, point.loss_gradient);
  add_penalties(point);
  return point;
}

void Newton::add_penalties(Point& point) const {
  const Vector& w = point.coefficients;
  Vector pull(w.size());
  if (lambda_ > 0) add_scaled(pull, 2 * lambda_, penalty_->times(w));
  for (std::size_t j = 0; j < w.size(); ++j) pull[j] += ridge_[j] * w[j];
  point.objective = point.loss + dot(pull, w) / 2;
  add_scaled(pull, 1, point.loss_gradient);
  point.gradient = std::move(pull);
}

void Newton::factorize(bool refresh) {
  if (refresh) {
    if (!evaluated_here_) here_ = evaluate(here_.coefficients);
    std::optional<Symmetric> rough;
    if (l2_ > 0 && rough_left_ > 0) rough = loss_.rough_hessian();
    rough_left_ = rough ? rough_left_ - 1 : 0;
    hessian_is_fresh_ = !rough;
    hessian_ = rough ? std::move(*rough) : loss_.hessian();
    evaluated_here_ = true;
  }
  Symmetric whole(hessian_.size(), lambda_ > 0 ? 0 : hessian_.lead());
  whole.add(hessian_, 1);
  if (lambda_ > 0) whole.add(*penalty_, 2 * lambda_);
  Vector floors(whole.size());
  for (std::size_t j = 0; j < whole.size(); ++j) {
    whole.diagonal(j) += ridge_[j];
    // A pivot this far below its own diagonal entry is all that rounding has left of it.
    floors[j] = 1e-12 * hessian_.diagonal(j) + 1e-14 * whole.diagonal(j);
  }
  factor_ = Cholesky(std::move(whole), floors);
  updates_.clear();
}

// Nocedal's two-loop recursion, around the factor.
Vector Newton::direction() const {
  Vector step(here_.gradient.size());
  add_scaled(step, -1, here_.gradient);
  Vector shares(updates_.size());
  for (std::size_t at = updates_.size(); at-- > 0;) {
    shares[at] = dot(updates_[at].step, step) / updates_[at].curvature;
    add_scaled(step, -shares[at], updates_[at].change);
  }
  step = factor_.solve(std::move(step));
  for (std::size_t at = 0; at < updates_.size(); ++at) {
    add_scaled(step, shares[at] - dot(updates_[at].change, step) / updates_[at].curvature,
               updates_[at].step);
  }
  return step;
}

// Backtracks until the objective falls enough. False if it never does.
bool Newton::advance(const Vector& step, double decrement) {
  evaluated_here_ = false;
  const double noise = 1e-14 * (1 + lambda_) * (1 + std::abs(here_.objective));
  const auto penalties_along = [](const Point& point, const Vector& move) {
    return dot(point.gradient, move) - dot(point.loss_gradient, move);
  };
  const double reach = std::max(kLongestMove, largest_size(here_.coefficients));
  const double longest =
      loss_.task() == Task::regression ? 1 : std::min(1.0, reach / largest_size(step));
  for (int halvings = 0; halvings < kMostHalvings; ++halvings) {
    const double length = std::ldexp(longest, -halvings);
    Update update{Vector(step.size())};
    add_scaled(update.step, length, step);
    Vector moved = here_.coefficients;
    add_scaled(moved, 1, update.step);
    Point next = evaluate(std::move(moved));
    const double allowed =
        decrement < kWithinRoundoff ? kWithinRoundoff : -kLeastGain * length * decrement;
    // The penalties are quadratic, so their slopes give their rise. Their own values are small
    // differences of large terms, whose rounding can hide the last steps.
    const double rise =
        next.loss - here_.loss +
        (penalties_along(here_, update.step) + penalties_along(next, update.step)) / 2;
    if (!(rise <= allowed + noise)) continue;
    update.change = next.gradient;
    add_scaled(update.change, -1, here_.gradient);
    update.curvature = dot(update.step, update.change);
    if (update.curvature > kLeastCurvature * length * length * decrement)
      updates_.push_back(std::move(update));
    here_ = std::move(next);
    evaluated_here_ = true;
    hessian_is_fresh_ = loss_.task() == Task::regression;
    return true;
  }
  return false;
}

std::optional<Solution> Newton::conclude(const Vector& last_step) const {
  // A column that the factor set aside must have had nothing to gain.
  for (std::size_t j = 0; j < last_step.size(); ++j) {
    if (!(std::abs(here_.gradient[j]) <=
          1e-4 * std::sqrt(hessian_.diagonal(j) + ridge_[j]) + 1e-9 * (1 + lambda_))) {
      return std::nullopt;
    }
  }
  Solution solution{here_.coefficients,
                    {here_.loss + dot(here_.loss_gradient, last_step), l2_, 0, lambda_}};
  solution.summary.converged = true;
  Vector& w = solution.coefficients;
  add_scaled(w, 1, last_step);
  for (std::size_t j = 0; j < w.size(); ++j)
    solution.summary.l2_term += ridge_[j] * w[j] * w[j] / 2;
  if (penalty_) solution.summary.penalty = std::max(0.0, dot(w, penalty_->times(w)));
  return solution;
}

Solution Newton::solve(double l2, double lambda) {
  l2_ = l2;
  lambda_ = lambda;
  const double strength = l2 / loss_.total_weight() * (loss_.task() == Task::regression ? 2 : 1);
  for (std::size_t j = 0; j < ridge_.size(); ++j) {
    ridge_[j] = std::min(kLargestRidge, strength * unit_ridge_[j % unit_ridge_.size()]);
  }
  add_penalties(here_);
  factorize(hessian_.size() == 0);
  if (auto solution = descend()) return std::move(*solution);

  // The optimum of another problem can be a worse start than none.
  here_ = evaluate(loss_.intercepts_only());
  evaluated_here_ = true;
  factorize(true);
  if (auto solution = descend()) return std::move(*solution);
  fail_to_converge();
}

std::optional<Solution> Newton::descend() {
  double previous = kInfinity;
  int runaway_steps = 0;
  for (int count = 0; count < kMostSteps; ++count) {
    Vector step = direction();
    double decrement = -dot(step, here_.gradient);
    if (decrement > kConverged && !(decrement <= kFastEnough * previous) && !hessian_is_fresh_) {
      factorize(true);
      step = direction();
      decrement = -dot(step, here_.gradient);
    }
    if (!std::isfinite(decrement)) return std::nullopt;
    const bool stalled =
        hessian_is_fresh_ && decrement < kWithinRoundoff && decrement > 0.9 * previous;
    if (decrement <= kConverged || stalled) return conclude(step);

    // Under separation the loss levels off while the coefficients march on.
    if (l2_ == 0 && decrement < kLevelLoss && largest_size(step) > kLongStep) ++runaway_steps;
    if (runaway_steps > kMostRunawaySteps && loss_.task() != Task::regression) {
      throw Refusal(Message("separation",
                            "The features separate some rows' labels perfectly, so with {@l2} 0 "
                            "there is no best model. Give {@l2} a value above 0.")
                        .about_nobody());
    }
    if (!advance(step, decrement)) {
      if (hessian_is_fresh_) return std::nullopt;
      factorize(true);
    }
    previous = decrement;
  }
  return std::nullopt;
}

double Newton::penalty_slope() const {
  const Vector pull = penalty_->times(here_.coefficients);
  return -4 * dot(pull, factor_.solve(pull));
}

Vector Newton::move_to(Vector coefficients) {
  here_ = evaluate(std::move(coefficients));
  evaluated_here_ = true;
  hessian_is_fresh_ = false;

  return here_.gradient;
}

}  // namespace evenhand
