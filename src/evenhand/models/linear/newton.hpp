#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "evenhand/models/linear/cholesky.hpp"
#include "evenhand/models/linear/loss.hpp"

namespace evenhand {

/// Holds any coefficient at 0, and still leaves room to multiply it without overflow.
inline constexpr double kLargestRidge = 1e200;

/// The terms of the objective at its optimum.
struct FitSummary {
  double loss = 0;
  double l2 = 0;
  double l2_term = 0;
  double lambda = 0;
  /// w'Mw, before it is multiplied by lambda.
  double penalty = 0;
  /// Set by the solver once the gradient has passed its test.
  bool converged = false;

  /// What the Price of Fairness compares: all but the fairness penalty.
  double objective() const { return loss + l2_term; }
};

struct Solution {
  Vector coefficients;
  FitSummary summary;
};

/// Minimises loss(w) + l2/(2W)·Σ r·w² + lambda·w'Mw, with l2/W for squared error. Every linear
/// model is solved here. A Hessian is kept, and corrected by BFGS updates, for as long as steps
/// converge fast, so a solve that follows another close by costs only a few passes.
class Newton {
 public:
  /// `ridge` is r for one block's columns. `penalty` is M, and `start` a guess; both are optional.
  Newton(MeanLoss loss, Vector ridge, std::shared_ptr<const Symmetric> penalty, Vector start);

  /// Returns the optimum, or throws a `Refusal` that says why there is none.
  Solution solve(double l2, double lambda);

  /// The derivative of the penalty with respect to lambda, at the last solution.
  double penalty_slope() const;

  /// For callers that steer the steps themselves: moves to `coefficients`, and returns the
  /// gradient of the last objective solved.
  Vector move_to(Vector coefficients);
  double loss() const { return here_.loss; }
  /// The inverse of the last Hessian taken, times `vector`.
  Vector divide(Vector vector) const { return factor_.solve(std::move(vector)); }

 private:
  struct Point {
    Vector coefficients;
    double loss = 0;
    Vector loss_gradient;
    double objective = 0;
    Vector gradient;
  };
  struct Update {
    Vector step;
    Vector change;
    double curvature;
  };

  Point evaluate(Vector coefficients);
  void add_penalties(Point& point) const;
  void factorize(bool refresh);
  Vector direction() const;
  bool advance(const Vector& step, double decrement);
  /// Nothing if no optimum is reached from `here_`.
  std::optional<Solution> descend();
  std::optional<Solution> conclude(const Vector& last_step) const;

  MeanLoss loss_;
  Vector unit_ridge_;
  std::shared_ptr<const Symmetric> penalty_;
  double l2_ = 0;
  double lambda_ = 0;
  /// The L2 term's second derivative for each coefficient.
  Vector ridge_;
  Point here_;
  Symmetric hessian_;
  /// Whether `hessian_` is the exact one at `here_`, and whether the loss was last evaluated there.
  bool hessian_is_fresh_ = false;
  bool evaluated_here_ = true;
  /// How many more Hessians may be rough ones. They run out, so a hard problem ends on exact ones.
  int rough_left_ = 5;
  Cholesky factor_;
  std::vector<Update> updates_;
};

}  // namespace evenhand
