#pragma once

namespace evenhand {

/// A value with its limits. Each function below takes the chance `tail` that is left on one side.
struct Interval {
  double value = 0;
  double low = 0;
  double high = 0;
};

/// The z with P(Z > z) = tail.
double normal_quantile(double tail);
double normal_tail(double z);

/// Wilson's score interval for a rate among `size` people, which need not be a whole number.
Interval wilson(double rate, double size, double tail);

/// On each side, the wider of Wilson's limit and Beta(x + 1/3, n - x + 2/3)'s. Far out in the
/// tails, where many comparisons put the limits, Wilson's alone is too narrow for small groups.
Interval guarded_rate(double rate, double size, double tail);

/// (z / t)²: the share of its size that a sample keeps when its variance is estimated with so many
/// degrees of freedom (Korn and Graubard 1998).
double size_kept(double freedom, double tail);

/// Student's interval for a mean.
Interval student(double mean, double standard_error, double freedom, double tail);

/// For the mean of a quantity that is never negative, and so is skewed: the mean is taken as
/// a scaled chi-squared variable with `freedom` degrees of freedom (Satterthwaite 1946).
Interval chi_squared(double mean, double freedom, double tail);

/// Limits for `left - right` from independent limits for each, by square-and-add (MOVER).
Interval difference(const Interval& left, const Interval& right);

/// The same method for `top / bottom`, both rates (Donner and Zou 2012). `high` may be infinite.
Interval ratio(const Interval& top, const Interval& bottom);

}  // namespace evenhand
