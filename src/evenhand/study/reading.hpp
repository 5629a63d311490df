#pragma once

#include "evenhand/data/gather.hpp"
#include "evenhand/metrics/slice.hpp"
#include "evenhand/study/job.hpp"

/// From a job's data to the people whom it is about.
namespace evenhand {

/// `gather`, with its accounts and notes kept in the log.
Gathered read_rows(const Job& job, RunLog& log, const Roles& roles, GatherPlan plan);

/// The cohort's people under each group column and then their intersection, with the label's
/// classes resolved and the persons numbered. `known` are a saved model's classes.
Population make_population(const Roles& roles, RunLog& log, Cohort& cohort,
                           const Classes& known = {});

/// Whether the input's words name people or are free text, judged on `rows` with their weights.
bool holds_names(const Input& input, const Column& column, const Rows& rows,
                 const RowWeights& row_weights);

/// Says that such a column is not used.
void note_names(RunLog& log, const Column& column);

/// Notes a feature whose numbers rise with the rows, or include one that may mean "missing".
void note_odd_numbers(RunLog& log, const Column& column, const Identifiers& ids);

/// Drops the inputs that name people or hold free text, judged on `rows`, and returns the rest.
std::vector<std::string> usable_features(RunLog& log, const Cohort& cohort,
                                         const std::vector<Input>& inputs, const Rows& rows);

}  // namespace evenhand
