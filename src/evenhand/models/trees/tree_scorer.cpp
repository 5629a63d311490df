#include "evenhand/models/trees/tree_scorer.hpp"

#include "evenhand/models/trees/leaf_table.hpp"
#include "evenhand/models/trees/shapley.hpp"

namespace evenhand {

Buffer<double> TreeScorer::score(const FeatureTable& table) const {
  return scores_from_raw(task, ensemble_scores(ensemble, table), label);
}

std::optional<RawScores> TreeScorer::raw_scores(const FeatureTable& table) const {
  return RawScores{ensemble_scores(ensemble, table), label.mean, label.deviation};
}

std::optional<Matrix> TreeScorer::contributions(const FeatureTable& table) const {
  return shapley_values(ensemble, table);
}

const TreeScorer* as_trees(const Scorer* scorer) { return dynamic_cast<const TreeScorer*>(scorer); }

}  // namespace evenhand
