#pragma once

#include <set>
#include <string>
#include <vector>

#include "evenhand/report/view.hpp"

namespace evenhand::report {

/// The groups that are too small to be named, and the places where a result might name them.
class SmallGroups {
 public:
  void add(View columns, View group);

  bool empty() const { return names_.empty(); }
  bool includes(View group) const { return names_.contains(group["name"].text()); }
  bool named_in(std::string_view sentence) const;

  /// Takes them out of an object of options, and out of the words of a command line.
  void hide_in_options(Json& options) const;
  void hide_in_command(Json& words) const;

 private:
  /// Empty if nothing of the value is left.
  std::string hide_in_value(std::string_view option, const std::string& value) const;

  std::set<std::string> names_;
  /// Every way in which a user may write one, as keys: "V" or "COL=V".
  std::set<std::string> spellings_;
};

/// What stands in a report for a value that is hidden.
inline constexpr const char* kHidden = "(hidden)";

}  // namespace evenhand::report
