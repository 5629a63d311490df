#pragma once

#include "evenhand/results/audit_result.hpp"
#include "evenhand/results/remedy_result.hpp"
#include "evenhand/study/study_data.hpp"

/// Results in the terms of what the user asked to make best.
namespace evenhand {

/// The metric that stands for it, from the options as given.
Metric shown_objective(const Options& options);

/// The `mean_error` of the best one decision for everybody; under a capacity or a limit on false
/// positives, of a random pick; for a real label, of its mean.
double trivial_error(const Population& rows, const MethodOptions& options);

/// Adds to the audit of these decisions their cost, if that is the objective, and what the same
/// people would get without a model.
void add_objective(AuditResult& audit, const StudyData& data, const Population& population,
                   Values decisions);

/// Adds the paired change in accuracy or squared error, and in the objective if that is another.
void add_objective(ChangeResult& change, const StudyData& data, const Population& population,
                   Values baseline, Values decisions);

}  // namespace evenhand
