#pragma once

#include "evenhand/data/roles.hpp"
#include "evenhand/metrics/limits.hpp"
#include "evenhand/results/typed_result.hpp"

namespace evenhand {

/// What a result was asked, as far as its wording and its privacy depend on that. This is the one
/// place that looks a result's options up by name. Empty means not given.
struct Question {
  explicit Question(const TypedResult& result);

  Task task = Task::binary;
  std::string label;
  std::string prediction;
  std::string score;
  std::vector<std::string> groups;
  std::string criterion;
  /// As typed.
  std::string tolerance;
  std::string seed;
  double confidence = kNoFigure;
  Policy policy;
  bool lower_is_positive = false;
  bool weighted = false;
  bool has_reference = false;
  /// Whether both kinds of error cost 1.
  bool unit_costs = false;

  bool has_test = false;
  std::optional<std::size_t> remedy_grouping;
};

}  // namespace evenhand
