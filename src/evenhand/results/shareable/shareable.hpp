#pragma once

#include <functional>

#include "evenhand/base/option.hpp"
#include "evenhand/results/typed_result.hpp"

namespace evenhand {

/// A result as a report may tell it. It starts empty, and takes from the whole result only what a
/// rule in this folder allows, so a new figure stays hidden until it gets one. docs/report.md lists
/// the rules.
struct ShareableResult {
  TypedResult result;
  int min_cell = 0;
  /// Whether any group is pooled or left out.
  bool pooled = false;
  /// All the held-out or all the training rows are too few, and `result` holds no figure.
  bool too_few = false;
};

/// How the option of this name may mention a group.
using GroupMentions = std::function<GroupMention(std::string_view option)>;

/// Says nothing of any group of fewer than `min_cell` people.
ShareableResult make_shareable(const TypedResult& whole, int min_cell,
                               const GroupMentions& mentions);

}  // namespace evenhand
