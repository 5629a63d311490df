#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"

namespace evenhand {

template <class Table>
std::vector<std::string> names_in(const Table& table) {
  std::vector<std::string> names;
  for (const auto& entry : table) names.emplace_back(entry.name);
  return names;
}

/// The entry with this name, or an error that names the nearest. `kind` says what entries are.
template <class Table>
const auto& find_named(const Table& table, std::string_view name, const std::string& kind) {
  for (const auto& entry : table) {
    if (entry.name == name) return entry;
  }
  throw InputError("unknown_name", "There is no {} {}. {}", kind, quote(name),
                   nearest(name, names_in(table)));
}

}  // namespace evenhand
