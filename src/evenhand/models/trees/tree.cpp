#include "evenhand/models/trees/tree.hpp"

#include <bit>

namespace evenhand {

namespace {

// The same leaves, as numbered once only those that are `kept` remain.
LeafSet renumbered(LeafSet set, LeafSet kept) {
  LeafSet numbered = 0;
  for (int place = 0; kept != 0; kept &= kept - 1, ++place)
    numbered |= ((set >> std::countr_zero(kept)) & 1U) << place;
  return numbered;
}

}  // namespace

Tree Tree::of_fork(ForkQuestion question, Tree left, Tree right) {
  const std::size_t shift = left.leaves.size();
  left.forks.insert(left.forks.begin(),
                    {std::move(question), left.all_leaves(), right.all_leaves() << shift});
  for (Fork& fork : right.forks)
    left.forks.push_back({std::move(fork.question), fork.left << shift, fork.right << shift});
  left.leaves.insert(left.leaves.end(), right.leaves.begin(), right.leaves.end());
  return left;
}

double Tree::share_of(LeafSet set) const {
  double share = 0;
  for (; set != 0; set &= set - 1) share += leaves[std::countr_zero(set)].share;
  return share;
}

double Tree::mean_of(LeafSet set) const {
  double sum = 0;
  for (LeafSet rest = set; rest != 0; rest &= rest - 1) {
    const Leaf& leaf = leaves[std::countr_zero(rest)];
    sum += leaf.share * leaf.value;
  }
  return sum / share_of(set);
}

Tree Tree::pruned_to(LeafSet kept) const {
  Tree pruned;
  for (const Fork& fork : forks) {
    if ((fork.left & kept) == 0 || (fork.right & kept) == 0) continue;
    pruned.forks.push_back(
        {fork.question, renumbered(fork.left, kept), renumbered(fork.right, kept)});
  }
  for (; kept != 0; kept &= kept - 1) pruned.leaves.push_back(leaves[std::countr_zero(kept)]);
  return pruned;
}

void Tree::scale(double factor) {
  for (Leaf& leaf : leaves) leaf.value *= factor;
}

Ensemble mean_ensemble(std::span<const Ensemble> members) {
  Ensemble mean;
  for (const Ensemble& member : members) {
    mean.base += member.base / members.size();
    for (const Tree& tree : member.trees) mean.trees.emplace_back(tree).scale(1.0 / members.size());
  }
  return mean;
}

}  // namespace evenhand
