#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "evenhand/base/random.hpp"
#include "evenhand/models/trees/leaf_table.hpp"
#include "evenhand/models/trees/shapley.hpp"

namespace evenhand {
namespace {

constexpr std::size_t kFeatures = 5;
constexpr int kLevels = 6;

// The first feature is a category, and the others whole numbers that thresholds fall on.
FeatureTable random_table(std::size_t rows, Random& random) {
  std::vector<Column> columns(kFeatures);
  columns[0] = {"kind", false};
  for (int level = 0; level < kLevels; ++level)
    columns[0].levels.push_back({std::to_string(level), std::to_string(level)});
  for (std::size_t row = 0; row < rows; ++row) columns[0].codes.push_back(random.below(kLevels));
  std::vector<Feature> features = {{.name = "kind", .numeric = false, .levels = columns[0].levels}};
  features[0].levels.pop_back();  // training did not see it
  for (std::size_t at = 1; at < kFeatures; ++at) {
    columns[at] = {"x" + std::to_string(at), true};
    for (std::size_t row = 0; row < rows; ++row)
      columns[at].numbers.push_back(random.below(8) == 0 ? kMissing : random.below(6));
    features.push_back({columns[at].name});
  }
  return {std::make_shared<const Schema>(std::move(features)), std::move(columns)};
}

Tree random_tree(std::size_t leaves, Random& random) {
  if (leaves == 1) return Tree::of_leaf({random.normal(), 0.01 + random.uniform()});
  ForkQuestion question{.feature = random.below(kFeatures), .if_missing = random.below(2) == 0};
  if (question.feature > 0 && random.below(10) > 0) question.below = random.below(6);
  for (int level = 0; question.feature == 0 && level < kLevels - 1; ++level) {
    if (random.below(2) == 0) question.levels.push_back(level);
  }
  const std::size_t left = 1 + random.below(leaves - 1);
  Tree yes = random_tree(left, random);
  return Tree::of_fork(std::move(question), std::move(yes), random_tree(leaves - left, random));
}

bool answer(const ForkQuestion& question, const FeatureTable& table, std::size_t row) {
  if (question.feature == 0) {
    const int level = table.column(0).codes[row];
    return level == kLevels - 1 ? question.if_missing
                                : std::ranges::count(question.levels, level) > 0;
  }
  const double value = table.column(question.feature).numbers[row];
  return std::isnan(value) ? question.if_missing : value < question.below;
}

// Walks down from the fork above `leaves`. For a feature that is not `known` it goes both ways.
double walk(const Tree& tree, LeafSet leaves, const FeatureTable& table, std::size_t row,
            unsigned known) {
  if (std::has_single_bit(leaves)) return tree.leaves[std::countr_zero(leaves)].value;
  const Tree::Fork& fork = *std::ranges::find_if(
      tree.forks, [&](const Tree::Fork& each) { return (each.left | each.right) == leaves; });
  const auto down = [&](LeafSet side) { return walk(tree, side, table, row, known); };
  if ((known >> fork.question.feature & 1U) != 0)
    return down(answer(fork.question, table, row) ? fork.left : fork.right);
  return (tree.share_of(fork.left) * down(fork.left) +
          tree.share_of(fork.right) * down(fork.right)) /
         tree.share_of(leaves);
}

TEST(Trees, ScoreAsAPlainWalkDoes) {
  Random random(1, "trees");
  const FeatureTable table = random_table(200, random);
  Ensemble ensemble{0.25};
  for (std::size_t leaves = 1; leaves <= kMostLeaves; ++leaves)
    ensemble.trees.push_back(random_tree(leaves, random));
  ensemble.trees.push_back(ensemble.trees.back().pruned_to(0x0F0A'1234));
  const Buffer<double> scores = ensemble_scores(ensemble, table);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    double expected = ensemble.base;
    for (const Tree& tree : ensemble.trees)
      expected += walk(tree, tree.all_leaves(), table, row, ~0U);
    ASSERT_NEAR(scores[row], expected, 1e-12) << row;
  }
}

TEST(Trees, PruningMovesOnlyThePeopleOfTheLeavesThatGo) {
  Random random(2, "trees");
  const FeatureTable table = random_table(300, random);
  const Tree tree = random_tree(20, random);
  const LeafSet kept = 0xB'5A6D;
  const BinnedRows rows(table, bins_for_trees({&tree, 1}, *table.schema()));
  const auto before = find_leaves(tree, rows);
  const Tree pruned = tree.pruned_to(kept);
  const auto after = find_leaves(pruned, rows);
  EXPECT_EQ(pruned.leaves.size(), std::popcount(kept));
  std::size_t stayed = 0;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if ((kept >> before[row] & 1U) == 0) continue;
    ++stayed;
    ASSERT_EQ(pruned.leaves[after[row]].value, tree.leaves[before[row]].value);
  }
  EXPECT_GT(stayed, 50);
}

TEST(Trees, ContributionsAreShapleyValuesByBruteForce) {
  Random random(3, "trees");
  // With few rows each is worked out alone, and with more they are looked up.
  for (const std::size_t rows : {3, 40}) {
    const FeatureTable table = random_table(rows, random);
    for (const std::size_t leaves : {1, 2, 7, 14}) {
      const Tree tree = random_tree(leaves, random);
      const Matrix found = shapley_values({0, {tree}}, table);
      for (std::size_t row = 0; row < rows; ++row) {
        Vector worth;
        for (unsigned known = 0; known < 1U << kFeatures; ++known)
          worth.push_back(walk(tree, tree.all_leaves(), table, row, known));
        Vector expected(kFeatures);
        Rows order = all_rows(kFeatures);
        do {
          unsigned known = 0;
          for (const auto feature : order) {
            expected[feature] += (worth[known | 1U << feature] - worth[known]) / 120;
            known |= 1U << feature;
          }
        } while (std::ranges::next_permutation(order).found);
        for (std::size_t feature = 0; feature < kFeatures; ++feature)
          ASSERT_NEAR(found.column(row)[feature], expected[feature], 1e-12);
      }
    }
  }
}

}  // namespace
}  // namespace evenhand
