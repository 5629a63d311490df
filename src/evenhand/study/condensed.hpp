#pragma once

#include <optional>
#include <vector>

#include "evenhand/metrics/slice.hpp"
#include "evenhand/models/model.hpp"

namespace evenhand {

/// People merged wherever their groups, their label and every decision that some rules would give
/// them are the same. An audit of the merged rows is that of all, and takes next to no time.
struct Condensed {
  Subjects subjects;
  /// One of the people of each merged row, and that person's score.
  Sample examples;
  Buffer<double> scores;
};

/// For models that all give `sample` these scores. Nothing if a rule looks at more than a
/// person's group and score.
std::optional<Condensed> condense_by_thresholds(const Subjects& subjects, const Sample& sample,
                                                Values scores,
                                                const std::vector<const Model*>& models);

}  // namespace evenhand
