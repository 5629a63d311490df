#include "evenhand/study/options/resolve.hpp"

namespace evenhand {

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

}  // namespace evenhand
