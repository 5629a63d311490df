#pragma once

#include <string>
#include <vector>

#include "evenhand/metrics/criteria.hpp"
#include "evenhand/remedies/method.hpp"

/// What the methods that meet a stated bound have in common.
namespace evenhand {

struct BoundOptions {
  /// The gap that may be left.
  std::optional<double> bound;
  /// The share of each limit to aim at, where `Demands` sees to them.
  std::optional<double> aim;

  /// Whether to take the best on the training rows, with no smoothing or cross-fitting.
  bool exact = false;
  /// Two further demands, to which `compare` holds every candidate: that the bound holds for new
  /// people, and that no group's rate is below the floor.
  bool certify = false;
  double floor = 0;

  bool operator==(const BoundOptions&) const = default;
};

inline const BoundOptions& bound_options(const MethodOptions& options) {
  return options.own.get<BoundOptions>();
}

/// The bound, or else the tolerance.
inline double training_bound(const MethodOptions& options) {
  return bound_options(options).bound.value_or(options.tolerance);
}

/// The options on which a method's work depends before it looks at the limits.
MethodOptions without_limits(MethodOptions options);

/// Completes such a method with the bound as its strength, its tuning and its Price of Fairness.
Method with_bound(Method method);

/// Why no bound on this criterion can be met by choosing decisions, if none can.
Obstacle bound_obstacle(const Dataset& dataset, const MethodOptions& options);

/// Which groups of the training rows a bound on the criterion covers. People of unknown group stay
/// out of it, as do groups with fewer than `min_group` people in a rate's denominator, and `notes`
/// names them. Refuses if fewer than two are left.
std::vector<bool> counted_groups(const Training& training, const Grouping& grouping,
                                 const Criterion& criterion, const MethodOptions& options,
                                 Notes& notes);

/// Gives `model` its promise, for those groups.
void make_promise(Model& model, Training& training, const MethodOptions& options);

/// About the standard error of a gap between the two largest counted groups.
double gap_noise(const Training& training, const Promise& promise);

/// The widest gap of the criterion's rates among the counted groups; infinite if one is undefined.
double gap_among(const std::vector<Confusion>& groups, const std::vector<bool>& counted,
                 const Criterion& criterion);

/// The weights in the model's confusion tables on the training rows, cross-fitted if its promise
/// is.
std::vector<Confusion> training_tallies(Training& training, const Model& model,
                                        const MethodOptions& options);

/// Refuses unless the model's decisions on the training rows keep its promise.
void check_promise(Training& training, const Model& model, const MethodOptions& options);

}  // namespace evenhand
