#include "evenhand/study/options/resolve.hpp"

#include "evenhand/base/error.hpp"
#include "evenhand/metrics/criteria.hpp"

namespace evenhand {

namespace {

const char* usual_criterion(const Roles& roles) {
  if (roles.task == Task::regression) return "mean_parity";
  return roles.label.empty() ? "demographic_parity" : "equal_opportunity";
}

}  // namespace

Options resolve_options(Command command, Options options, const Supplied& supplied) {
  if (command == Command::explore) {
    resolve_columns(options, supplied.data->names());
  } else if (command == Command::audit) {
    resolve_for_audit(options, supplied);
  } else if (command != Command::predict) {
    resolve_for_training(command, options, supplied);
  }
  return options;
}

void resolve_columns(Options& options, const std::vector<std::string>& columns) {
  const Roles& roles = options.roles = resolve_roles(options.roles, columns);
  // Feature options that were typed must make sense even where no feature is read.
  Roles typed;
  if (options.typed.contains("feature")) typed.features = roles.features;
  if (options.typed.contains("ignore")) typed.ignore = roles.ignore;
  if (options.typed.contains("categorical")) typed.categorical = roles.categorical;
  Notes unheard;
  choose_features(typed, columns, unheard);
}

void resolve_criterion(Options& options, bool has_scores) {
  const Roles& roles = options.roles;
  std::string& name = options.method.criterion;
  if (name.empty()) name = usual_criterion(roles);
  const Criterion& criterion = find_criterion(name);

  const bool real = roles.task == Task::regression;
  const bool for_real = criterion.basis == Criterion::Basis::regression;
  if (real && !for_real) {
    throw InputError("conflicting_options",
                     "{@criterion} {} is not for {@task} regression. Choose mean_parity, "
                     "error_parity or distribution_parity.",
                     name);
  }
  if (!real && for_real)
    throw InputError("conflicting_options", "{@criterion} {} is for {@task} regression.", name);
  if (const double tolerance = options.method.tolerance; !real && tolerance > 1) {
    throw InputError("bad_option_value",
                     "{@tolerance} is {}, and no gap between rates can exceed 1. For {} percentage "
                     "points, give {}.",
                     tolerance, tolerance, tolerance / 100);
  }
  if (options.method.ratio.value_or(0) > 0 && criterion.basis != Criterion::Basis::decisions)
    throw InputError(
        "conflicting_options",
        "{@ratio} is for rates of decisions, and {} is not about one. Use {@tolerance}.", name);
  if (!roles.protect.empty() && options.method.effect.empty())
    throw InputError("needs_option",
                     "{@protect} needs {@effect}: say whether a positive decision helps or harms.");
  if (!options.method.effect.empty() && roles.task == Task::multiclass)
    throw InputError("conflicting_options",
                     "{@effect} is about a positive decision, and {@task} multiclass has none.");
  if (roles.lower_is_positive && (!has_scores || roles.task != Task::binary))
    throw InputError("needs_option", "{@lower-is-positive} needs {@score}, and a binary task.");
  if (criterion.needs_label && roles.label.empty())
    throw InputError("needs_option", "{@criterion} {} needs the true outcome: give {@label}.",
                     name);
  if (criterion.basis == Criterion::Basis::scores && (!has_scores || roles.task != Task::binary)) {
    throw InputError("needs_option",
                     "{@criterion} {} needs a binary label and scores: give {@score} or {@model}.",
                     name);
  }
}

}  // namespace evenhand
