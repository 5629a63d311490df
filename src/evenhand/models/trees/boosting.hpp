#pragma once

#include <functional>

#include "evenhand/models/learner.hpp"
#include "evenhand/models/trees/tree_grower.hpp"

namespace evenhand {

/// What trees are boosted to fit: the log loss, or the squared error.
struct BoostingProblem {
  const TrainingSet& rows;
  /// On the scale of the raw scores. For classes they may lie between 0 and 1.
  Buffer<double> labels;
  Growth growth;
};

/// One ensemble for each of the rows' folds, which it has not learnt from. All stop at the number
/// of trees with the least loss on those unseen rows.
std::vector<Ensemble> boost_folds(const BoostingProblem& problem);

/// For a penalty s'Ms on the training rows' raw scores s: M times any vector.
using PenaltyProduct = std::function<Buffer<double>(Values)>;

/// `start` with `rounds` more trees, which lower the mean loss plus any penalty.
Ensemble boost_further(const BoostingProblem& problem, Ensemble start, int rounds,
                       const PenaltyProduct& penalty);

}  // namespace evenhand
