#include <algorithm>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/study/options/resolve.hpp"

namespace evenhand {

namespace {

const char* usual_criterion(const Roles& roles) {
  if (roles.task == Task::regression) return "mean_parity";
  return roles.label.empty() ? "demographic_parity" : "equal_opportunity";
}

void check_criterion_task(const Criterion& criterion, Task task) {
  const bool real = task == Task::regression;
  const bool for_real = criterion.basis == Criterion::Basis::regression;
  if (real && !for_real) {
    throw InputError("conflicting_options",
                     "{@criterion} {} is not for {@task} regression. Choose mean_parity, "
                     "error_parity or distribution_parity.",
                     criterion.name);
  }
  if (!real && for_real)
    throw InputError("conflicting_options", "{@criterion} {} is for {@task} regression.",
                     criterion.name);
}

void check_criterion_columns(const Criterion& criterion, const Roles& roles, bool has_scores) {
  if (criterion.needs_label && roles.label.empty())
    throw InputError("needs_option", "{@criterion} {} needs the true outcome: give {@label}.",
                     criterion.name);
  if (criterion.basis == Criterion::Basis::scores && (!has_scores || roles.task != Task::binary)) {
    throw InputError("needs_option",
                     "{@criterion} {} needs a binary label and scores: give {@score} or {@model}.",
                     criterion.name);
  }
}

void check_tolerance(std::string_view option, double tolerance, Task task) {
  if (task == Task::regression || tolerance <= 1) return;
  throw InputError("bad_option_value",
                   "{} is {}, and no gap between rates can exceed 1. For {} percentage points, "
                   "give {}.",
                   OptionName{option}, tolerance, tolerance, tolerance / 100);
}

// `covered` are the criteria to which the ratio would apply.
void check_ratio(std::string_view option, double ratio,
                 const std::vector<const Criterion*>& covered) {
  if (ratio == 0 || std::ranges::count(covered, Criterion::Basis::decisions, &Criterion::basis) > 0)
    return;
  throw InputError("conflicting_options",
                   "{} is for rates of decisions, and {} is not about one. Use {@tolerance}.",
                   OptionName{option}, covered[0]->name);
}

// Spells the limit's column as the data do. A study file or a model may hold limits for more
// criteria than one run asks about, but one that is typed for nothing is a mistake.
void resolve_own_limit(OwnLimit& limit, std::string_view option, const Options& options) {
  const std::vector<std::string>& groups = options.roles.groups;
  const std::vector<const Criterion*> required = criteria_of(options.method);
  if (!limit.column.empty() && !has_column(groups, limit.column)) {
    std::vector<std::string> names = groups;
    for (const Criterion* criterion : required) {
      names.emplace_back(criterion->name);
      for (const std::string& column : groups)
        names.push_back(column + ":" + std::string(criterion->name));
    }
    const std::string name = limit.column + (limit.criterion.empty() ? "" : ":" + limit.criterion);
    throw InputError("bad_option_value", "{}: {} names no {@group} column or criterion. {}",
                     OptionName{option}, quote(name), nearest(name, names));
  }
  if (!limit.column.empty())
    limit.column = groups[find_column(groups, limit.column, OptionName{option})];
  if (!limit.criterion.empty() && options.typed.contains(option) &&
      std::ranges::count(required, limit.criterion, &Criterion::name) == 0) {
    throw InputError("idle_option", "{} {} has no effect without {@criterion} {}.",
                     OptionName{option}, quote(limit.text()), limit.criterion);
  }
}

void resolve_limits(Options& options) {
  MethodOptions& method = options.method;
  const std::vector<const Criterion*> required = criteria_of(method);
  check_tolerance("tolerance", method.tolerance, options.roles.task);
  check_ratio("ratio", method.ratio.value_or(0), required);
  for (OwnLimit& limit : method.own_tolerances) {
    resolve_own_limit(limit, "tolerance-for", options);
    check_tolerance("tolerance-for", limit.value, options.roles.task);
  }
  for (OwnLimit& limit : method.own_ratios) {
    resolve_own_limit(limit, "ratio-for", options);
    check_ratio("ratio-for", limit.value,
                limit.criterion.empty() ? required : std::vector{&find_criterion(limit.criterion)});
  }
}

}  // namespace

void resolve_criterion(Options& options, bool has_scores) {
  const Roles& roles = options.roles;
  if (options.method.criterion.empty()) options.method.criterion = usual_criterion(roles);
  const std::vector<const Criterion*> required = criteria_of(options.method);
  for (const Criterion* criterion : required) check_criterion_task(*criterion, roles.task);
  resolve_limits(options);
  if (!roles.protect.empty() && options.method.effect.empty())
    throw InputError("needs_option",
                     "{@protect} needs {@effect}: say whether a positive decision helps or harms.");
  if (!options.method.effect.empty() && roles.task == Task::multiclass)
    throw InputError("conflicting_options",
                     "{@effect} is about a positive decision, and {@task} multiclass has none.");
  if (roles.lower_is_positive && (!has_scores || roles.task != Task::binary))
    throw InputError("needs_option", "{@lower-is-positive} needs {@score}, and a binary task.");
  for (const Criterion* criterion : required)
    check_criterion_columns(*criterion, roles, has_scores);
}

}  // namespace evenhand
