#pragma once

#include "evenhand/data/headcount.hpp"
#include "evenhand/models/feature_table.hpp"
#include "evenhand/models/trees/tree.hpp"

namespace evenhand {

/// One feature's values in bins that no question of a tree divides. The last bin is for what is
/// missing or unseen.
struct FeatureBins {
  /// For a number, where each bin but the first begins.
  Vector cuts;
  /// For a category, a bin for each level.
  std::size_t levels = 0;

  std::size_t missing() const { return levels > 0 ? levels : cuts.size() + 1; }
  std::size_t count() const { return missing() + 1; }

  /// Takes from the entry of each bin the leaves that its answer at the fork rules out. The
  /// entries lie `stride` apart.
  void rule_out(const Tree::Fork& fork, LeafSet* entries, std::size_t stride) const;
};

/// The fewest bins that these trees need.
std::vector<FeatureBins> bins_for_trees(std::span<const Tree> trees, const Schema& schema);

/// About `wanted` bins for each number, from the first `real_rows` rows. Each holds enough people,
/// and begins at the roundest number that will do.
std::vector<FeatureBins> bins_for_training(const FeatureTable& table, std::size_t real_rows,
                                           const Privacy& privacy, double wanted);

/// Rows by their bins.
struct BinnedRows {
  BinnedRows(const FeatureTable& table, std::vector<FeatureBins> feature_bins);

  std::size_t rows;
  std::vector<FeatureBins> bins;
  /// For each feature, each row's bin.
  std::vector<Buffer<std::int32_t>> columns;
};

}  // namespace evenhand
