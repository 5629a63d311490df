#pragma once

#include <set>

#include "evenhand/results/shareable/shareable.hpp"

namespace evenhand {

/// What stands in a report for a value that is hidden.
inline constexpr const char* kHidden = "(hidden)";

/// The groups that are too small to be named, and the places where a result might name them.
class SmallGroups {
 public:
  explicit SmallGroups(GroupMentions mentions) : mentions_(std::move(mentions)) {}

  /// Adds those of an audit that have fewer than `least` people.
  void add(const AuditResult& audit, double least);
  void add(const GroupingResult& grouping, double least);

  bool includes(const GroupId& group) const { return names_.contains(group.name); }
  /// Whether it is about one of them, or one is part of users' text in it, as in a column's name.
  bool named_in(const Message& message) const;

  /// Without the small groups.
  OptionValues hide_in(const OptionValues& options) const;
  std::vector<std::string> hide_in(const std::vector<std::string>& command_line) const;

 private:
  /// Empty if nothing of the value is left.
  std::string hide_in_value(std::string_view option, const std::string& value) const;

  GroupMentions mentions_;
  /// The control columns of small strata, as one text, each with one of their values.
  std::set<std::pair<std::string, std::string>> strata_;
  std::set<std::string> columns_;
  std::set<std::string> names_;
  /// Every way in which a user may write one, as keys: "V" or "COL=V".
  std::set<std::string> spellings_;
};

}  // namespace evenhand
