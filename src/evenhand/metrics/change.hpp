#pragma once

#include <vector>

#include "evenhand/metrics/audit.hpp"

namespace evenhand {

/// People in one group whose result differs from the baseline's.
struct GroupChange {
  /// From a wrong decision to the right one, or to a smaller error.
  double gain = 0;
  double lose = 0;
  double newly_selected = 0;
  double no_longer_selected = 0;
};

std::vector<GroupChange> count_changes(const Population& population, const Grouping& grouping,
                                       Values baseline, Values decisions);

/// The mean price of a person's error: the error rate at unit costs, or the squared error.
double mean_error(const Population& population, Values decisions, const Costs& costs);

/// How much `mean_error` rises from `baseline` to `decisions`, judged person by person. For
/// decisions, half a person is added to each direction of change (Agresti and Min 2005), so that
/// a handful of changes is not taken as certain.
Interval added_error(const Population& population, Values baseline, Values decisions,
                     const Costs& costs, double confidence);

/// The mean price of errors when this share of the people is selected at random.
double price_at_random(double share, double base_rate, const Costs& costs);

/// The least such price with no model: of selecting nobody, or the share `most`.
double price_without_model(double most, double base_rate, const Costs& costs);

/// Whether a rule is useful: it keeps half of the baseline's lead, in error, over a trivial rule.
inline bool keeps_lead(double error, double baseline, double trivial) {
  return error < trivial && 2 * (trivial - error) >= trivial - baseline;
}

/// Whether the gap narrowed mostly by harm: some group is served worse on the criterion's metric,
/// and the group that was served worst gains under a quarter of what is closed. Only groups that
/// the gap covers count, and it is false where the metric has no direction.
bool levels_down(const Criterion& criterion, const GroupingAudit& baseline,
                 const GroupingAudit& remedy, Effect effect);

}  // namespace evenhand
