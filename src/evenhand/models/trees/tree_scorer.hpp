#pragma once

#include "evenhand/models/link.hpp"
#include "evenhand/models/scorer.hpp"
#include "evenhand/models/trees/tree.hpp"

namespace evenhand {

/// Boosted trees.
class TreeScorer : public Scorer {
 public:
  Buffer<double> score(const FeatureTable& table) const override;
  std::optional<RawScores> raw_scores(const FeatureTable& table) const override;
  std::optional<Matrix> contributions(const FeatureTable& table) const override;
  ScorerSummary describe(const ScorerContext& model) const override;
  std::shared_ptr<const Scorer> of_fold(std::size_t fold) const override {
    return fold < folds.size() ? folds[fold] : nullptr;
  }
  std::string_view kind() const override { return additive ? "additive" : "trees"; }
  void save(Json& state) const override;

  Task task = Task::binary;
  /// A real label is trained on as (label - mean) / deviation.
  Moments label{0, 1};
  /// Whether each tree asks about one feature only.
  bool additive = false;
  Ensemble ensemble;
  /// If it is the mean of one ensemble for each fold, those. They are not saved.
  std::vector<std::shared_ptr<const Scorer>> folds;
};

/// Null for any other scorer.
const TreeScorer* as_trees(const Scorer* scorer);

/// Reads what `TreeScorer::save` wrote.
std::shared_ptr<const Scorer> load_trees(const Json& state, const ScorerContext& model,
                                         bool additive);

}  // namespace evenhand
