#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "evenhand/base/buffer.hpp"

namespace evenhand {

/// A set of one tree's leaves, which are numbered from left to right.
using LeafSet = std::uint32_t;
inline constexpr std::size_t kMostLeaves = 32;

/// A question about one feature. Those who answer yes go left.
struct ForkQuestion {
  std::size_t feature = 0;
  /// For a number: is it below this?
  double below = kInfinity;
  /// For a category: is it one of these levels? They rise.
  std::vector<std::int32_t> levels;
  /// The answer for a missing number, and for a category that training did not see.
  bool if_missing = false;
};

/// A decision tree, held as its leaves and the forks between them.
struct Tree {
  struct Leaf {
    double value = 0;
    /// Of the training rows' weight.
    double share = 0;
  };
  struct Fork {
    ForkQuestion question;
    LeafSet left = 0;
    LeafSet right = 0;
  };

  /// Each fork comes before those below it, and its left side before its right.
  std::vector<Fork> forks;
  std::vector<Leaf> leaves;

  static Tree of_leaf(Leaf leaf) { return {{}, {leaf}}; }
  /// The two sides must have at most `kMostLeaves` leaves together.
  static Tree of_fork(ForkQuestion question, Tree left, Tree right);

  LeafSet all_leaves() const { return ~LeafSet() >> (kMostLeaves - leaves.size()); }
  double share_of(LeafSet set) const;
  /// Over the training rows in those leaves.
  double mean_of(LeafSet set) const;

  /// With only these leaves, of which there must be one. People of the others go the other way.
  Tree pruned_to(LeafSet kept) const;
  void scale(double factor);
};

/// A raw score: the base plus the value of one leaf of each tree.
struct Ensemble {
  double base = 0;
  std::vector<Tree> trees;
};

/// The ensemble whose raw score is the mean of theirs.
Ensemble mean_ensemble(std::span<const Ensemble> members);

}  // namespace evenhand
