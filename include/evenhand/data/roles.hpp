#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "evenhand/base/message.hpp"

namespace evenhand {

enum class Task { binary, multiclass, regression };

/// What each column is for, in the user's words. Empty means not given.
struct Roles {
  Task task = Task::binary;
  std::string label;
  std::vector<std::string> positive;
  std::vector<std::string> negative;
  std::string prediction;
  std::string score;
  std::vector<std::string> groups;
  std::vector<std::string> remedy_groups;
  std::vector<std::string> controls;
  /// Each "COL=21,25,35".
  std::vector<std::string> bands;
  /// Each "COL=0:female,1:male".
  std::vector<std::string> names;
  /// Each "COL=V".
  std::vector<std::string> exclude;
  std::vector<std::string> only;
  std::vector<std::string> unknown;
  std::vector<std::string> protect;
  /// Each "V", for every feature, or "COL=V".
  std::vector<std::string> missing;
  std::vector<std::string> features;
  std::vector<std::string> ignore;
  std::vector<std::string> categorical;
  std::string weight;
  std::string count;
  std::string id;
  std::string time;
  /// Whether each row is a cell of rows that agree, with their totals in `kCellTotals`.
  bool summed = false;
  /// Scores are then negated as they are read, so that the library sees only rising ones.
  bool lower_is_positive = false;
  /// As in `Request`.
  bool as_stored = false;
};

/// A cell's sums of count, of count · weight, of count · weight² and of 1, as in `Cohort::sums`.
inline constexpr std::array<std::string_view, 4> kCellTotals = {
    "(people in cell)", "(weight in cell)", "(squares in cell)", "(rows in cell)"};

/// A score or a threshold as the library sees it, where a higher one is always positive; and back.
inline double rising(const Roles& roles, double score) {
  return roles.lower_is_positive ? -score : score;
}

/// An option of the form "COL=REST".
struct Assignment {
  std::string column;
  std::string rest;
};

/// Splits at the first `=` that ends one of `columns`, or else at the first. `option` is the long
/// name of the option, for an error.
Assignment split_assignment(std::string_view text, std::string_view option,
                            const std::vector<std::string>& columns = {});

/// The columns that `roles` names outright, by which a reader knows the header row.
std::vector<std::string> named_columns(const Roles& roles);

/// `roles` with each column spelt as in `columns`. Throws for a column that is not there or that
/// has two roles which cannot go together. Feature patterns are left to `choose_features`.
Roles resolve_roles(Roles roles, const std::vector<std::string>& columns);

/// A column that a model or a search reads.
struct Input {
  enum class Kind { inferred, numbers, words, durations };
  std::string name;
  Kind kind = Kind::inferred;
};

/// Whether `roles` names this feature outright, and not by a wildcard or by default.
bool names_feature(const Roles& roles, std::string_view column);

/// The features, in the order named or else in the table's. `roles` is resolved.
std::vector<Input> choose_features(const Roles& roles, const std::vector<std::string>& columns,
                                   Notes& notes);

}  // namespace evenhand
