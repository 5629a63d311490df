#include "evenhand/study/options/column_use.hpp"

#include <algorithm>
#include <set>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/study/model_file/saved_model.hpp"

namespace evenhand {

bool reads_features(Command command, const Options& options) {
  return command == Command::audit ? options.scan : command != Command::predict;
}

std::vector<bool> named_among(const std::vector<std::string>& columns, const Options& options,
                              const SavedModel* model) {
  const auto loaded =
      model == nullptr && !options.model.empty() ? load_model(options.model) : nullptr;
  if (loaded) model = loaded.get();
  std::set<std::string> named;
  const auto add = [&](const Roles& roles) {
    for (const auto& name : named_columns(roles)) named.insert(fold(name));
    // A column's own name may hold '='.
    for (const auto* list : {&roles.exclude, &roles.only}) {
      for (const auto& text : *list)
        named.insert(fold(split_assignment(text, "exclude", columns).column));
    }
  };
  add(options.roles);
  if (model != nullptr) {
    add(model->roles);
    for (const Input& input : model->model.inputs()) named.insert(fold(input.name));
  }
  std::vector<bool> found;
  found.reserve(columns.size());
  for (const auto& column : columns) found.push_back(named.contains(fold(column)));
  return found;
}

std::vector<CellKey> plan_cells(const std::vector<std::string>& columns, const Options& options) {
  if (options.roles.prediction.empty() || !options.roles.score.empty() || !options.model.empty() ||
      options.scan || options.roles.task == Task::regression) {
    throw InputError("needs_option",
                     "An audit from counts needs a column of decisions: give {@prediction COL}. "
                     "Scores, models, scans and regression need every row.");
  }
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const auto& column : columns) names.emplace_back(trim(column));
  const Roles roles = resolve_roles(options.roles, names);

  std::vector<CellKey> keys;
  const auto add = [&](const std::string& name, CellKey::Agree agree) {
    if (name.empty()) return;
    std::vector<double> edges = band_edges(roles.bands, name);
    if (agree == CellKey::Agree::in_band && edges.empty()) agree = CellKey::Agree::in_value;
    keys.push_back({find_column(names, name, {}), agree, std::move(edges)});
  };
  using enum CellKey::Agree;
  for (const auto& group : roles.groups) add(group, in_band);
  for (const auto& control : roles.controls) add(control, in_band);
  add(roles.id, in_value);
  add(roles.label, in_value);
  add(roles.prediction, in_value);
  for (const auto* list : {&roles.exclude, &roles.only}) {
    for (const auto& text : *list) add(split_assignment(text, "exclude", names).column, in_value);
  }
  add(roles.weight, as_weights);
  add(roles.count, as_counts);
  return keys;
}

}  // namespace evenhand
