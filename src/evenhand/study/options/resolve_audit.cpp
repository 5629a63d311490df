#include <algorithm>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/study/model_file/saved_model.hpp"
#include "evenhand/study/options/option_values.hpp"
#include "evenhand/study/options/resolve.hpp"

namespace evenhand {

namespace {

// The model's bands, names, unknown and protected values, for the columns in use that the user has
// given none for.
void inherit_assignments(Roles& roles, const Roles& trained,
                         const std::vector<std::string>& columns) {
  for (const auto list : {&Roles::bands, &Roles::names, &Roles::unknown, &Roles::protect}) {
    const std::vector<std::string> own = roles.*list;
    for (const auto& text : trained.*list) {
      const std::string column = fold(split_assignment(text, "model", trained.groups).column);
      const auto about_it = [&](const std::string& other) {
        return fold(split(other, '=')[0]) == column;
      };
      const bool is_group = std::ranges::any_of(roles.groups, about_it);
      const bool in_use = is_group || (list == &Roles::names && has_column(columns, column));
      if (in_use && std::ranges::none_of(own, about_it)) (roles.*list).push_back(text);
    }
  }
}

// The model's criteria and limits, as far as the user gives none and these columns can show them.
void inherit_limits(Options& options, const Settings& stored) {
  const auto inherit = [&](const std::string& name) {
    const auto found = stored.find(name);
    if (found == stored.end() || options.given.contains(name)) return;
    for (const std::string& text : found->second) {
      if (name != "criterion" || !options.roles.label.empty() || !find_criterion(text).needs_label)
        find_option(name)->set(options, text);
    }
  };
  for (const char* name : {"criterion", "effect", "min-group"}) inherit(name);

  // A ratio that is given replaces the model's tolerance, as it does the default one.
  if (options.given.contains("ratio")) return;
  const bool has_ratio = options.method.criterion.empty() ||
                         std::ranges::count(criteria_of(options.method),
                                            Criterion::Basis::decisions, &Criterion::basis) > 0;
  if (has_ratio) inherit("ratio");
  inherit("tolerance");
  const auto inherit_own = [&](const std::string& name, std::vector<OwnLimit>& limits) {
    if (options.given.contains(name)) return;
    inherit(name);
    std::erase_if(limits, [&](const OwnLimit& limit) {
      return !limit.column.empty() && !has_column(options.roles.groups, limit.column);
    });
  };
  if (has_ratio) inherit_own("ratio-for", options.method.own_ratios);
  if (!options.given.contains("tolerance"))
    inherit_own("tolerance-for", options.method.own_tolerances);
}

// What the user did not say, a saved model does, as far as this file has its columns.
void inherit_options(Options& options, const SavedModel& saved,
                     const std::vector<std::string>& columns) {
  Roles& roles = options.roles;
  const auto present = [&](const std::string& name) { return has_column(columns, name); };
  if (options.given.contains("task") && roles.task != saved.roles.task)
    throw InputError("conflicting_options", "{@task} is not the model's task.");
  roles.task = saved.roles.task;
  if (roles.lower_is_positive && !saved.roles.lower_is_positive)
    throw InputError("conflicting_options",
                     "{@lower-is-positive}: the model was fitted without it.");
  roles.lower_is_positive = saved.roles.lower_is_positive;
  for (const auto role : {&Roles::label, &Roles::weight, &Roles::count, &Roles::id}) {
    if ((roles.*role).empty() && present(saved.roles.*role)) roles.*role = saved.roles.*role;
  }
  if (roles.groups.empty())
    std::ranges::copy_if(saved.roles.groups, std::back_inserter(roles.groups), present);
  if (roles.groups.empty() && !saved.roles.groups.empty() && !options.scan)
    find_column(columns, saved.roles.groups[0], phrase("With no {@group}, the model's is used"));
  inherit_assignments(roles, saved.roles, columns);

  inherit_limits(options, saved.settings);
}

void check_audit_options(const Options& options, bool has_model) {
  const Roles& roles = options.roles;
  const bool scored = has_model || !roles.score.empty();
  const bool decided = !roles.prediction.empty();
  if (!decided && !scored) {
    throw InputError(
        "needs_option",
        "audit needs the decisions: give {@prediction COL}, {@score COL} or {@model FILE}.");
  }
  if (decided && has_model)
    throw InputError("conflicting_options", "Give {@prediction} or {@model}, not both.");
  if (roles.groups.empty() && !options.scan)
    throw InputError("needs_option", "audit needs a column of groups: give {@group COL}.");
  if (roles.groups.empty() && options.gate)
    throw InputError("needs_option", "{@gate} needs {@group}.");
  const bool has_rule = options.method.capacity || !options.thresholds.empty();
  if (has_rule && (decided || roles.task != Task::binary)) {
    throw InputError(
        "conflicting_options",
        "{@threshold} and {@capacity} turn the scores of a binary task into decisions: "
        "use them with {@score} or {@model}, without {@prediction}.");
  }
  if (roles.task == Task::multiclass && scored)
    throw InputError("conflicting_options", "{@task} multiclass takes {@prediction}, not scores.");
  if (options.scan && roles.task != Task::binary && roles.label.empty())
    throw InputError("needs_option", "{@scan} needs {@label} for this task.");
}

}  // namespace

void resolve_for_audit(Options& options, const Supplied& supplied) {
  const std::vector<std::string>& columns = supplied.data->names();
  const bool has_model = supplied.model != nullptr;
  if (has_model) inherit_options(options, *supplied.model, columns);
  check_audit_options(options, has_model);
  resolve_columns(options, columns);
  resolve_criterion(options, has_model || !options.roles.score.empty());
}

}  // namespace evenhand
