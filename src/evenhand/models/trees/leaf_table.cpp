#include "evenhand/models/trees/leaf_table.hpp"

#include <bit>

#include "evenhand/base/parallel.hpp"

namespace evenhand {

Buffer<std::uint32_t> find_leaves(const Tree& tree, const BinnedRows& rows) {
  const LeafTable<1> table({&tree, 1}, rows.bins);
  Buffer<LeafSet> leaves(rows.rows, tree.all_leaves());
  for (const auto& [feature, open] : table.asked()) {
    const Codes column = rows.columns[feature];
    for (std::size_t row = 0; row < column.size(); ++row) leaves[row] &= open[column[row]];
  }
  for (LeafSet& leaf : leaves) leaf = std::countr_zero(leaf);
  return leaves;
}

Buffer<double> ensemble_scores(const Ensemble& ensemble, const FeatureTable& table) {
  // The sets of so many trees fill one cache line.
  constexpr std::size_t kTogether = 16;
  const BinnedRows rows(table, bins_for_trees(ensemble.trees, *table.schema()));
  Buffer<double> scores(rows.rows, ensemble.base);
  for (std::span<const Tree> rest = ensemble.trees; !rest.empty();) {
    const std::span<const Tree> trees = rest.first(std::min(kTogether, rest.size()));
    rest = rest.subspan(trees.size());
    const LeafTable<kTogether> leaves(trees, rows.bins);
    std::array<std::array<double, kMostLeaves>, kTogether> values{};
    for (std::size_t at = 0; at < trees.size(); ++at)
      std::ranges::transform(trees[at].leaves, values[at].begin(), &Tree::Leaf::value);
    for_each_row(rows.rows, [&](std::size_t row) {
      const auto sets = leaves.leaves_of(rows, row);
      double sum = 0;
      for (std::size_t at = 0; at < kTogether; ++at) sum += values[at][std::countr_zero(sets[at])];
      scores[row] += sum;
    });
  }
  return scores;
}

}  // namespace evenhand
