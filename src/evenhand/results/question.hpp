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
  /// All that must hold; at least one, though its name may be empty.
  std::vector<std::string> criteria;
  std::string seed;
  double confidence = kNoFigure;
  Policy policy;
  bool lower_is_positive = false;
  bool weighted = false;
  bool has_reference = false;
  bool has_capacity = false;
  double max_fpr = kNoFigure;
  /// Whether only missed positives count as errors.
  bool seeks_recall = false;
  /// What was made best.
  Metric objective = Metric::accuracy;

  bool has_test = false;
  std::optional<std::size_t> remedy_grouping;
  /// Those for which a remedy must hold, or else the first.
  std::vector<std::size_t> required_groupings = {0};
};

}  // namespace evenhand
