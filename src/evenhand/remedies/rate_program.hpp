#pragma once

#include <vector>

#include "evenhand/data/matrix.hpp"

namespace evenhand {

/// first · rate[one] + second · rate[other] ≤ most.
struct RateBound {
  std::size_t one = 0;
  double first = 0;
  std::size_t other = 0;
  double second = 0;
  double most = 0;

  double side(Values rates) const { return first * rates[one] + second * rates[other]; }
  double excess(Values rates) const { return side(rates) - most; }
};

/// Chooses whom to select so as to gain most within bounds on rates that are linear in the
/// decisions. The answer to this linear program is a price for each rate: a row is selected where
/// its gain is at least the sum of each price times the row's effect on that rate.
///
/// It is solved in the dual, which has one variable for each bound. Decisions are softened a
/// little, so that the dual is smooth and Newton's method applies.
class RateProgram {
 public:
  /// Selecting row i adds weights[i] · gains[i] to the objective, and weights[i] times entry i of
  /// column k of `effects` to rate k. The weights add up to 1.
  RateProgram(Vector weights, Vector gains, Matrix effects, std::vector<RateBound> bounds);

  struct Answer {
    Vector prices;
    /// Under the softened decisions.
    Vector rates;
  };

  /// `offsets` are added to the rates. It starts from the last answer. If the bounds cannot all be
  /// met, the rates of the answer show it.
  Answer solve(const Vector& offsets);

 private:
  struct Point {
    double dual = 0;
    Vector rates;
    /// The derivative of each row's softened decision, times its weight.
    Vector bends;
  };

  Vector prices_of(const Vector& multipliers) const;
  Point evaluate(const Vector& multipliers, const Vector& offsets, double softness) const;
  Vector newton_target(const Point& point, double damping) const;
  void minimize(const Vector& offsets, double softness);

  Vector weights_;
  Vector gains_;
  Matrix effects_;
  std::vector<RateBound> bounds_;
  Vector multipliers_;
  double spread_;
  bool started_ = false;
};

}  // namespace evenhand
