#include "evenhand/data/roles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/source.hpp"

namespace evenhand {
namespace {

constexpr std::array<std::pair<std::string_view, std::string Roles::*>, 7> kSingleRoles = {{
    {"label", &Roles::label},
    {"prediction", &Roles::prediction},
    {"score", &Roles::score},
    {"weight", &Roles::weight},
    {"count", &Roles::count},
    {"id", &Roles::id},
    {"time", &Roles::time},
}};

constexpr std::array<std::pair<std::string_view, std::vector<std::string> Roles::*>, 6>
    kAssignments = {{
        {"bands", &Roles::bands},
        {"names", &Roles::names},
        {"exclude", &Roles::exclude},
        {"only", &Roles::only},
        {"unknown", &Roles::unknown},
        {"protect", &Roles::protect},
    }};

void resolve_list(std::vector<std::string>& list, const std::vector<std::string>& columns,
                  std::string_view option) {
  std::vector<std::string> resolved;
  for (const auto& name : list) {
    const std::string& column = columns[find_column(columns, name, OptionName{option})];
    if (std::ranges::count(resolved, column) == 0) resolved.push_back(column);
  }
  list = std::move(resolved);
}

std::vector<std::string> expand(const std::vector<std::string>& patterns,
                                const std::vector<std::string>& columns, std::string_view option) {
  std::vector<std::string> matched;
  for (const auto& pattern : patterns) {
    if (pattern.find('*') == std::string::npos || std::ranges::count(columns, pattern) > 0) {
      matched.push_back(columns[find_column(columns, pattern, OptionName{option})]);
      continue;
    }
    const std::size_t before = matched.size();
    std::ranges::copy_if(columns, std::back_inserter(matched), [&](const std::string& column) {
      return !column.empty() && matches_wildcard(fold(pattern), fold(column));
    });
    if (matched.size() == before) {
      throw InputError("unknown_column", "{}: no column matches {}. {}", OptionName{option},
                       quote(pattern), nearest(join(split(pattern, '*'), ""), columns));
    }
  }
  return matched;
}

}  // namespace

Assignment split_assignment(std::string_view text, std::string_view option,
                            const std::vector<std::string>& columns) {
  const std::size_t first = text.find('=');
  if (first == std::string_view::npos) {
    throw InputError("bad_option_value", "{} {}: write the column, then '=', then the rest.",
                     OptionName{option}, quote(text));
  }
  std::size_t at = first;
  while (at != std::string_view::npos &&
         std::ranges::count(columns, trim(text.substr(0, at))) == 0) {
    at = text.find('=', at + 1);
  }
  if (at == std::string_view::npos) at = first;
  return {std::string(trim(text.substr(0, at))), std::string(trim(text.substr(at + 1)))};
}

std::vector<std::string> named_columns(const Roles& roles) {
  std::set<std::string> named;
  for (const auto& [option, role] : kSingleRoles) named.insert(roles.*role);
  for (const auto& [option, list] : kAssignments) {
    for (const auto& text : roles.*list) named.insert(split_assignment(text, option).column);
  }
  for (const auto* list : {&roles.groups, &roles.controls, &roles.remedy_groups, &roles.features,
                           &roles.ignore, &roles.categorical}) {
    for (const auto& name : *list) {
      if (name.find('*') == std::string::npos) named.insert(name);
    }
  }
  named.erase("");
  return {named.begin(), named.end()};
}

Roles resolve_roles(Roles roles, const std::vector<std::string>& columns) {
  resolve_list(roles.groups, columns, "group");
  resolve_list(roles.remedy_groups, columns, "remedy-group");
  for (const auto& column : roles.remedy_groups) {
    if (std::ranges::count(roles.groups, column) == 0) roles.groups.push_back(column);
  }

  resolve_list(roles.controls, columns, "control");
  std::map<std::string, std::string_view> role_of;
  for (const auto& column : roles.groups) role_of[column] = "group";
  for (const auto& column : roles.controls) {
    if (!role_of.emplace(column, "control").second)
      throw InputError("conflicting_options", "Column {} cannot be both {@group} and {@control}.",
                       quote(column));
  }
  for (const auto& [option, role] : kSingleRoles) {
    std::string& name = roles.*role;
    if (name.empty()) continue;
    name = columns[find_column(columns, name, OptionName{option})];
    const auto [other, added] = role_of.emplace(name, option);
    // Giving the label as the decision audits the outcomes themselves, which is sound.
    if (!added && !(option == "prediction" && other->second == "label")) {
      throw InputError("conflicting_options", "Column {} cannot be both {} and {}.", quote(name),
                       OptionName{other->second}, OptionName{option});
    }
  }

  for (const auto& [option, list] : kAssignments) {
    for (auto& text : roles.*list) {
      const auto [name, rest] = split_assignment(text, option, columns);
      const std::string& column = columns[find_column(columns, name, OptionName{option})];
      const bool is_group = std::ranges::count(roles.groups, column) > 0;
      if (!is_group && (option == "unknown" || option == "protect"))
        throw InputError("conflicting_options", "{}: {} is not a {@group} column.",
                         OptionName{option}, quote(column));
      if (option == "bands" && !is_group && std::ranges::count(roles.controls, column) == 0) {
        throw InputError("conflicting_options",
                         "{@bands}: {} is not a {@group} or {@control} column.", quote(column));
      }
      text = fmt::format("{}={}", column, rest);
    }
  }
  for (auto& text : roles.missing) {
    if (text.find('=') == std::string::npos) continue;
    const auto [name, value] = split_assignment(text, "missing", columns);
    text = fmt::format("{}={}", columns[find_column(columns, name, OptionName{"missing"})], value);
  }
  return roles;
}

bool names_feature(const Roles& roles, std::string_view column) {
  return !roles.features.empty() && std::ranges::count(roles.features, fold(column), fold) > 0;
}

std::vector<Input> choose_features(const Roles& roles, const std::vector<std::string>& columns,
                                   Notes& notes) {
  std::set<std::string> barred;
  for (const auto& name : expand(roles.ignore, columns, "ignore")) barred.insert(name);
  for (const auto& [option, role] : kSingleRoles) {
    const std::string& column = roles.*role;
    if (column.empty()) continue;
    const bool named = names_feature(roles, column);
    if (named && option != "score" && option != "time") {
      throw InputError("conflicting_options", "Column {} cannot be both {} and {@feature}.",
                       quote(column), OptionName{option});
    }
    if (!named) barred.insert(column);
  }
  // A wildcard never brings in a group or a control: using one to decide has to be deliberate.
  for (const auto* list : {&roles.groups, &roles.controls}) {
    for (const auto& column : *list) {
      if (!names_feature(roles, column)) barred.insert(column);
    }
  }
  if (roles.features.empty() && std::ranges::count(columns, "") > 0) {
    notes.push_back(Message("unnamed_column", "A column with no name is not used as a feature.")
                        .about_nobody());
  }
  barred.insert("");

  const std::vector<std::string> listed = expand(roles.categorical, columns, "categorical");
  const std::set<std::string> categorical(listed.begin(), listed.end());
  std::vector<Input> inputs;
  for (auto& name : roles.features.empty() ? columns : expand(roles.features, columns, "feature")) {
    if (!barred.insert(name).second) continue;
    inputs.push_back(
        {name, categorical.contains(name) ? Input::Kind::words : Input::Kind::inferred});
  }
  return inputs;
}

}  // namespace evenhand
