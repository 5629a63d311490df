#pragma once

#include <algorithm>
#include <array>

#include "evenhand/models/trees/feature_bins.hpp"

namespace evenhand {

/// For up to `kTrees` trees, the leaves that each bin of each feature leaves open. A row's leaf is
/// the one that all its bins leave open, so finding it takes no branch, and serves all the trees at
/// once (after QuickScorer, Lucchese and others 2015).
template <std::size_t kTrees>
class LeafTable {
 public:
  using Sets = std::array<LeafSet, kTrees>;

  /// A feature that some tree asks about.
  struct Asked {
    std::size_t feature;
    /// `kTrees` sets for each bin.
    std::vector<LeafSet> open;
  };

  LeafTable(std::span<const Tree> trees, const std::vector<FeatureBins>& bins) {
    for (std::size_t at = 0; at < trees.size(); ++at) {
      for (const Tree::Fork& fork : trees[at].forks) {
        const std::size_t feature = fork.question.feature;
        auto found = std::ranges::find(asked_, feature, &Asked::feature);
        if (found == asked_.end())
          found =
              asked_.insert(found, {feature, std::vector(bins[feature].count() * kTrees, kAll)});
        bins[feature].rule_out(fork, &found->open[at], kTrees);
      }
    }
  }

  const std::vector<Asked>& asked() const { return asked_; }

  /// For each tree, a set whose lowest leaf is the row's.
  Sets leaves_of(const BinnedRows& rows, std::size_t row) const {
    Sets sets;
    sets.fill(kAll);
    for (const auto& [feature, open] : asked_) {
      const LeafSet* own = &open[rows.columns[feature][row] * kTrees];
      for (std::size_t at = 0; at < kTrees; ++at) sets[at] &= own[at];
    }
    return sets;
  }

 private:
  static constexpr LeafSet kAll = ~LeafSet();

  std::vector<Asked> asked_;
};

/// Each row's leaf.
Buffer<std::uint32_t> find_leaves(const Tree& tree, const BinnedRows& rows);

Buffer<double> ensemble_scores(const Ensemble& ensemble, const FeatureTable& table);

}  // namespace evenhand
