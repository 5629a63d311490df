#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "evenhand/base/message.hpp"
#include "evenhand/data/cohort.hpp"
#include "evenhand/data/column.hpp"
#include "evenhand/data/roles.hpp"

namespace evenhand {

/// The edges that `--bands` gives for `column`, rising; empty if it gives none.
std::vector<double> band_edges(const std::vector<std::string>& bands, const std::string& column);

/// How many edges are at or below the number; for a missing number, one more than all of them.
std::int32_t band_of(double number, const std::vector<double>& edges);

/// Turns numbers into the levels "<21", "21 to <25", ..., ">=35" and the missing one.
void cut_into_bands(Column& column, const std::vector<double>& edges);

/// What the user has said about values: their names, and which groups are unknown or protected.
class Names {
 public:
  Names() = default;
  /// `roles` is resolved.
  explicit Names(const Roles& roles);

  /// The name given, or else the value as written.
  std::string of(const std::string& column, const Level& level) const;
  /// A form that stands alone in a sentence: "female", or "Gender 0" for a bare code.
  std::string in_prose(const std::string& column, const Level& level) const;
  /// Whether a group's value says that the group is not known: an empty cell, one of
  /// `Roles::unknown`, or words such as "not reported".
  bool is_unknown(const std::string& column, const Level& level) const;
  bool is_protected(const std::string& column, const Level& level) const;

  /// The column with values that share a name as one, which is that name. Nothing if none do.
  std::optional<Column> merged(const Column& column) const;

  /// From now on `merged` gives each value of the column the one of these that has its name. A
  /// saved model thus groups a person in the same way whoever else is in the file.
  void merge_into(const std::string& column, std::vector<Level> levels);

  /// Throws if names are given for this column and none of them fits a value that it has, or if it
  /// lacks a protected value.
  void check(const Column& column) const;

 private:
  /// By column, then by key.
  std::map<std::string, std::map<std::string, std::string>> names_;
  /// What each level of the column becomes; empty if none is merged.
  std::vector<Level> merged_levels(const Column& column) const;
  using Keys = std::map<std::string, std::set<std::string>>;
  const std::string* given_name(const std::string& column, const Level& level) const;
  bool is_among(const Keys& keys, const std::string& column, const Level& level) const;
  std::map<std::string, std::vector<Level>> fixed_levels_;
  Keys unknown_;
  Keys protected_;
};

struct Group {
  /// One for each column of the grouping.
  std::vector<Level> values;
  std::string name;
  /// Whether any of its values is unknown, and whether any is protected.
  bool unknown = false;
  bool is_protected = false;
};

/// People divided by one column, or by the intersection of several.
struct Grouping {
  std::vector<std::string> columns;
  std::vector<Group> groups;
  /// Each row's position in `groups`.
  Buffer<std::int32_t> codes;

  std::size_t size() const { return groups.size(); }
  /// The selected rows, with all the groups.
  Grouping take(const Rows& rows) const { return {columns, groups, evenhand::take(codes, rows)}; }
  std::vector<std::string> names() const;
};

/// The combinations of levels that occur, in the columns' order of levels. Values that share a name
/// are one level.
Grouping intersect(std::vector<const Column*> columns, const Names& names);

/// The people of `cohort` by the intersection of `columns`; one group of all if there are none.
Grouping group_by(const Cohort& cohort, const std::vector<std::string>& columns,
                  const Names& names);

/// The keys of a group's values.
std::vector<std::string> keys_of(const Group& group);

/// For each of `groups`, its position among `known`, or `known.size()` if it is not there.
std::vector<std::int32_t> match_groups(const std::vector<Group>& known,
                                       const std::vector<Group>& groups);

/// The group that a user wrote as its value or its name; "a,b" for an intersection.
std::int32_t find_group(const std::vector<Group>& groups, std::string_view text,
                        std::string_view option);

/// Numbers the combinations of codes that occur, in the order of the codes.
struct Combinations {
  Buffer<std::int32_t> codes;
  /// For each combination, the first row that has it.
  Rows examples;
};
Combinations combine_codes(const std::vector<const Column*>& columns, std::size_t rows);

}  // namespace evenhand
