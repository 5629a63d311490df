#pragma once

#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "evenhand/base/own_options.hpp"

namespace evenhand {

/// How an option's value may name a group, which a report must then be able to hide.
enum class GroupMention {
  none,
  /// "V" or "COL=V".
  value,
  /// "V=2".
  value_and_number,
  /// "COL=0:a,1:b".
  names,
};

/// What a value must be beyond its type, and what it is for.
struct OptionRule {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  /// Whether `most` itself is ruled out.
  bool below_most = false;
  std::vector<std::string> choices;
  bool path = false;
  GroupMention mention = GroupMention::none;
  /// It names a column of numbers that the model reads, whether or not that is a feature.
  bool input_column = false;
  /// For a learner: cross-validation may choose it, so results give it with each model.
  bool tuned = false;
};

struct OptionInfo {
  enum class Kind { flag, number, text, path };

  std::string_view name;
  /// Stands for the value in help, as "COL" does.
  std::string_view placeholder;
  std::string help;
  Kind kind = Kind::text;
  bool repeated = false;
  OptionRule rule;
};

/// One option, declared once for the command line, the TOML file and Python, and kept in `Target`.
/// base/declare_option.hpp makes one from a member of a struct.
template <class Target>
struct Option : OptionInfo {
  /// Checks and stores one value, or throws an `InputError`. A flag takes "true" or "false".
  std::function<void(Target&, const std::string&)> set;
  /// The values as they would be typed; none if it is unset.
  std::function<std::vector<std::string>(const Target&)> get;
};

/// An option of a method or a learner.
using OwnOption = Option<OwnOptions>;

}  // namespace evenhand
