#pragma once

#include "evenhand/remedies/method.hpp"
#include "evenhand/study/run.hpp"

namespace evenhand {

/// The options as a command uses them: columns spelt as in the data, and defaults filled in.
/// Refuses those that do not fit the command, the data's columns or each other. It reads no row.
Options resolve_options(Command command, Options options, const Supplied& supplied);

using Learners = std::vector<std::shared_ptr<const Learner>>;
inline constexpr std::string_view kAutoLearner = "auto";

/// The learners among which a command that trains may choose, from the simplest on. An option of
/// some learners rules out the others.
Learners learners_to_try(Command command, const Options& options, const Supplied& supplied);

/// The methods that it is asked for. For `compare`, none stands for all that apply.
std::vector<const Method*> named_methods(Command command, const Options& options,
                                         const Supplied& supplied);

/// The columns that methods' own options name, and that their models read as numbers.
std::vector<std::string> columns_for_methods(const Options& options);

// The steps of `resolve_options`.

/// Spells the roles as the data do, and refuses a column that is not there.
void resolve_columns(Options& options, const std::vector<std::string>& columns);
/// Fills in the default criterion, and refuses criteria and limits that do not fit these data.
void resolve_criterion(Options& options, bool has_scores);
void resolve_for_audit(Options& options, const Supplied& supplied);
void resolve_for_training(Command command, Options& options, const Supplied& supplied);

}  // namespace evenhand
