#pragma once

#include <string>
#include <vector>

#include "evenhand/data/cohort.hpp"
#include "evenhand/data/groups.hpp"
#include "evenhand/data/roles.hpp"

namespace evenhand {

/// One outcome: a label value, or all those that count as positive or as negative.
struct Class {
  /// As written in the file.
  std::vector<std::string> values;
  /// For prose, after `--names`.
  std::string name;
  /// Those of the values that are value labels.
  std::vector<std::string> codes;

  /// What `predict` writes for this outcome.
  std::string text() const;
};

/// For a binary task the negative class and then the positive one; none for regression.
using Classes = std::vector<Class>;

/// Decides what the label's and the prediction's values mean, and replaces each of those columns
/// by the numbers of its classes. `known` are a saved model's classes, which need not all occur.
Classes resolve_classes(Cohort& cohort, const Roles& roles, const Names& names, Notes& notes,
                        const Classes& known = {});

/// The class that a user wrote as one of its values or as its name.
std::size_t find_class(const Classes& classes, std::string_view text, std::string_view option);

}  // namespace evenhand
