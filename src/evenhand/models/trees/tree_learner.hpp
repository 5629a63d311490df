#pragma once

#include "evenhand/models/learner.hpp"
#include "evenhand/models/trees/boosting.hpp"

namespace evenhand {

struct TreeOptions {
  /// "COL=up" or "COL=down".
  std::vector<std::string> monotone;

  bool operator==(const TreeOptions&) const = default;
};

/// Boosted trees, and those of them that ask about one feature each.
std::shared_ptr<const Learner> trees_learner();
std::shared_ptr<const Learner> additive_learner();

/// For each feature, 1 or -1 if the score may only rise or fall with it, and otherwise 0.
std::vector<int> monotone_directions(const OwnOptions& options, const Schema& schema);

/// What those learners fit to rows that have a `start`, with a penalty on the raw scores besides.
std::shared_ptr<const Scorer> boost_with_penalty(const TrainingSet& rows,
                                                 const PenaltyProduct& penalty);

}  // namespace evenhand
