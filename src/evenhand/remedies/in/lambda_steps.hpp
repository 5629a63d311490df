#pragma once

#include <functional>
#include <vector>

/// Where on the scale of lambda a penalty's path bends.
namespace evenhand {

/// Past this the loss is lost in the rounding of the penalty.
inline constexpr double kLargestLambda = 1e9;

/// sqrt(first / penalty), where `first` is the penalty at lambda 0. For one squared difference and
/// a quadratic loss it is exactly linear in lambda, and otherwise nearly, so secants find their way
/// along it in a step or two.
double tightness_of(double first, double penalty);

/// `count` lambdas from 0 that bring the root of the penalty down in even steps, to a hundredth.
/// That root is a gap in the score's own units, so they lie where the curve bends, whatever the
/// scale of lambda. `slope` is that of `tightness` at 0.
std::vector<double> lambdas_in_even_steps(std::size_t count, double slope,
                                          const std::function<double(double)>& tightness);

}  // namespace evenhand
