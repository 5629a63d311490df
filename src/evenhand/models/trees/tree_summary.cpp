#include <algorithm>
#include <bit>

#include "evenhand/models/trees/leaf_table.hpp"
#include "evenhand/models/trees/tree_scorer.hpp"

namespace evenhand {

namespace {

// Each feature's share of the variance that the forks explain, tree by tree.
Vector importances(const Ensemble& ensemble, std::size_t features) {
  Vector variances(features);
  for (const Tree& tree : ensemble.trees) {
    for (const auto& [question, left, right] : tree.forks) {
      const double apart = tree.mean_of(left) - tree.mean_of(right);
      variances[question.feature] +=
          apart * apart * tree.share_of(left) * tree.share_of(right) / tree.share_of(left | right);
    }
  }
  const double total = total_weight(variances, 0);
  for (double& variance : variances) variance = total > 0 ? variance / total : 0;
  return variances;
}

// For each feature, what its trees add to the mean raw score in each of its bins.
std::vector<Vector> effects_by_bin(const Ensemble& ensemble, const std::vector<FeatureBins>& bins) {
  std::vector<Vector> effects;
  effects.reserve(bins.size());
  for (const FeatureBins& each : bins) effects.emplace_back(each.count());
  for (const Tree& tree : ensemble.trees) {
    const double mean = tree.mean_of(tree.all_leaves());
    const LeafTable<1> table({&tree, 1}, bins);
    for (const auto& [feature, open] : table.asked()) {
      for (std::size_t bin = 0; bin < open.size(); ++bin)
        effects[feature][bin] += tree.leaves[std::countr_zero(open[bin])].value - mean;
    }
  }
  return effects;
}

void add_steps(FeatureEffect& curve, const Feature& feature, const FeatureBins& bins,
               const Vector& effects, double unit) {
  for (std::size_t bin = 0; bin < bins.missing(); ++bin) {
    FeatureEffect::Step& step = curve.steps.emplace_back();
    step.effect = unit * effects[bin];
    if (!feature.numeric) step.level = feature.levels[bin].text;
    if (feature.numeric && bin > 0) step.from = bins.cuts[bin - 1];
  }
  curve.if_missing = unit * effects.back();
}

}  // namespace

ScorerSummary TreeScorer::describe(const ScorerContext& model) const {
  const Schema& schema = *model.schema;
  ScorerSummary summary;
  summary.trees = ensemble.trees.size();
  const Vector shares = importances(ensemble, schema.size());
  for (std::size_t at = 0; at < schema.size(); ++at)
    summary.features.push_back({schema.features()[at].name, shares[at]});

  if (additive) {
    const std::vector<FeatureBins> bins = bins_for_trees(ensemble.trees, schema);
    const std::vector<Vector> effects = effects_by_bin(ensemble, bins);
    for (std::size_t at = 0; at < schema.size(); ++at) {
      if (shares[at] > 0)
        add_steps(summary.features[at], schema.features()[at], bins[at], effects[at],
                  label.deviation);
    }
    double mean = ensemble.base;
    for (const Tree& tree : ensemble.trees) mean += tree.mean_of(tree.all_leaves());
    summary.intercept = label.mean + label.deviation * mean;
  }
  std::ranges::stable_sort(summary.features, std::greater(), &FeatureEffect::importance);
  return summary;
}

}  // namespace evenhand
