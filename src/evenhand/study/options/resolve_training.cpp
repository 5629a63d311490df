#include <algorithm>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/study/options/option_values.hpp"
#include "evenhand/study/options/resolve.hpp"

namespace evenhand {

namespace {

void check_frontier_method(const Method& method, const Options& options) {
  if (method.strength.option.empty()) {
    throw InputError(
        "no_frontier",
        "{@method} {} has no strength to vary, so it has no frontier. Use fit or compare.",
        method.name);
  }
  if (method.pricing.objective == nullptr && options.typed.contains("alpha")) {
    throw InputError("conflicting_options",
                     "{@alpha}: {} meets no bound, so it has no Price of Fairness.", method.name);
  }
}

void check_label(std::string_view command, const Options& options) {
  const Roles& roles = options.roles;
  if (roles.label.empty())
    throw InputError("needs_option", "{} needs the true outcome: give {@label COL}.", command);
  if (roles.task == Task::multiclass) {
    throw InputError("conflicting_options",
                     "{} trains on binary and real labels. Name the classes with {@positive} and "
                     "{@negative}; audit takes {@task} multiclass.",
                     command);
  }
  const bool decides =
      options.method.capacity || !options.thresholds.empty() || options.given.contains("costs");
  if (roles.task == Task::regression && decides) {
    throw InputError("conflicting_options",
                     "{@threshold}, {@capacity} and {@costs} are for a binary label.");
  }
}

void check_objective(const Options& options) {
  const MethodOptions& aims = options.method;
  const bool is_other = !aims.objective.empty() && aims.objective != "accuracy";
  if (options.roles.task == Task::regression && (is_other || aims.max_fpr))
    throw InputError("conflicting_options", "{@objective} and {@max-fpr} are for a binary label.");
  if (!aims.objective.empty() && options.given.contains("costs"))
    throw InputError(
        "conflicting_options",
        "{@costs} makes the cost of errors the objective. Give it or {@objective}, not both.");
  if (aims.objective == "recall" && !aims.max_fpr && !aims.capacity)
    throw InputError("needs_option",
                     "Selecting everybody has the best recall, so {@objective} recall needs "
                     "{@max-fpr} or {@capacity}.");
  if (aims.max_fpr && (aims.capacity || !options.thresholds.empty()))
    throw InputError(
        "conflicting_options",
        "{@max-fpr} sets the threshold, so it does not go with {@threshold} or {@capacity}.");
}

// `asker` is the command or the method that needs the groups.
void check_groups(std::string_view asker, const Roles& roles) {
  if (roles.groups.empty())
    throw InputError("needs_option", "{} needs a column of groups: give {@group COL}.", asker);
}

// An option of a method that is not run would be ignored in silence.
void reject_idle_options(const Options& options, const std::vector<const Method*>& named) {
  if (named.empty()) return;
  for (const auto& name : options.typed) {
    std::vector<std::string> owners;
    bool read = false;
    for (const Method& method : methods()) {
      const OwnOption* own = method.find_option(name);
      if (own == nullptr) continue;
      owners.emplace_back(method.name);
      read |= std::ranges::count(named, &method) > 0;
    }
    if (owners.empty() || read) continue;
    throw InputError("idle_option", "{} has no effect without {@method} {}.", OptionName{name},
                     join(owners, " or "));
  }
}

void resolve_columns_for_methods(Options& options, const std::vector<std::string>& columns) {
  for (const OptionSpec& option : option_table()) {
    if (!option.rule.input_column) continue;
    for (const std::string& typed : option.get(options)) {
      const std::string& column = columns[find_column(columns, typed, OptionName{option.name})];
      if (column == options.roles.label) {
        throw InputError("conflicting_options",
                         "{} cannot be the label, which is not known when the model decides.",
                         OptionName{option.name});
      }
      option.set(options, column);
    }
  }
}

}  // namespace

std::vector<const Method*> named_methods(Command command, const Options& options,
                                         const Supplied& supplied) {
  std::vector<const Method*> named;
  for (const auto& name : options.methods) named.push_back(&find_method(name));
  if (!named.empty() || command == Command::compare) return named;
  if (command == Command::fit) return {&baseline_method()};
  return {&usual_frontier_method(*learners_to_try(command, options, supplied).back(),
                                 options.roles.task)};
}

std::vector<std::string> columns_for_methods(const Options& options) {
  std::vector<std::string> columns;
  for (const OptionSpec& option : option_table()) {
    if (option.rule.input_column)
      std::ranges::copy(option.get(options), std::back_inserter(columns));
  }
  return columns;
}

void resolve_for_training(Command command, Options& options, const Supplied& supplied) {
  const std::vector<const Method*> named = named_methods(command, options, supplied);
  if (command == Command::frontier) check_frontier_method(*named[0], options);
  resolve_columns(options, supplied.data->names());
  check_label(command_name(command), options);
  check_objective(options);
  if (command != Command::fit) {
    check_groups(command_name(command), options.roles);
  } else if (named[0]->needs.groups) {
    check_groups(named[0]->name, options.roles);
  }
  if (supplied.test != nullptr && options.typed.contains("test-size") && options.test_size > 0)
    throw InputError("conflicting_options", "Give {@test} or {@test-size}, not both.");
  reject_idle_options(options, named);
  learners_to_try(command, options, supplied);
  if (options.roles.lower_is_positive && options.roles.score.empty())
    throw InputError("needs_option", "{@lower-is-positive} needs {@score}.");
  resolve_criterion(options, true);
  resolve_columns_for_methods(options, supplied.data->names());
}

}  // namespace evenhand
