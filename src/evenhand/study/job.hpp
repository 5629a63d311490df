#pragma once

#include <memory>
#include <string>
#include <vector>

#include "evenhand/data/gather.hpp"
#include "evenhand/metrics/audit.hpp"
#include "evenhand/study/run.hpp"

namespace evenhand {

/// One run of a command: its options, its open inputs, and what it has to tell about them.
struct Job {
  Command command;
  /// Roles are resolved and defaults filled in as the run goes.
  Options options;
  Supplied supplied;
  Ledger ledger;
  std::vector<std::string> notes;

  Source& data() const { return *supplied.data; }
  Roles& roles() { return options.roles; }
  void note(const std::string& text);

  /// Spells the roles as the data do, and refuses a column that is not there.
  Roles& resolve();

  /// `gather`, with its accounts and notes kept here.
  Gathered read(const Roles& roles, GatherPlan plan);

  /// Fills in the default criterion, and refuses one that these data cannot show.
  const Criterion& choose_criterion(bool has_label, bool has_scores);

  /// The cohort's people under each of `columns` and then their intersection, with the label's
  /// classes resolved. `known` are a saved model's classes.
  Subjects make_subjects(Cohort& cohort, const std::vector<std::string>& columns,
                         const Classes& known = {});

  /// For regression, tolerances are in standard deviations of `scale`.
  AuditSettings audit_settings(const Subjects& subjects, Values scale, Values weights) const;

  /// Drops the inputs that name people or hold free text, judged on `rows`, and returns the rest.
  std::vector<std::string> usable_features(const Cohort& cohort, const std::vector<Input>& inputs,
                                           const Rows& rows);

  /// Notes it if the user's scores rank the positive outcome last.
  void check_score_direction(const Audit& audit, const Classes& classes);

  /// The keys that every result has, followed by those of `body`.
  Result finish(Json&& body, const Classes& classes);
};

/// The people of `cohort` by the intersection of `columns`; one group of all if there are none.
Grouping group_by(const Cohort& cohort, const std::vector<std::string>& columns,
                  const Names& names);

/// The values of the named options as JSON; with none named, of all that bear on the result.
Json options_json(Command command, const Options& options,
                  const std::vector<std::string_view>& names = {});

Result explore(Job& job);
Result audit(Job& job);
Result compare(Job& job);
Result frontier(Job& job);
Result fit(Job& job);
Result predict(Job& job);

}  // namespace evenhand
