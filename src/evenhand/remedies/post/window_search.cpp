#include "evenhand/remedies/post/window_search.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/monitor.hpp"
#include "evenhand/base/sort.hpp"
#include "evenhand/metrics/gap.hpp"

namespace evenhand {
namespace {

constexpr std::size_t kRungsInBlock = 32;

double value_at(const Buffer<double>& values, const LadderPosition& position) {
  const double here = values[position.rung];
  return position.beyond > 0 ? here + position.beyond * (values[position.rung + 1] - here) : here;
}

std::size_t cheaper(const Buffer<double>& costs, std::size_t one, std::size_t other) {
  return costs[other] < costs[one] || (costs[other] == costs[one] && other < one) ? other : one;
}

Rows grow_tree(const Buffer<double>& costs) {
  const std::size_t blocks = costs.size() / kRungsInBlock;
  Rows tree(2 * blocks);
  for (std::size_t block = 0; block < blocks; ++block) {
    const auto from = costs.begin() + block * kRungsInBlock;
    tree[blocks + block] = std::min_element(from, from + kRungsInBlock) - costs.begin();
  }
  for (std::size_t at = blocks; at-- > 1;)
    tree[at] = cheaper(costs, tree[2 * at], tree[2 * at + 1]);
  return tree;
}

}  // namespace

WindowSearch::WindowSearch(std::vector<Ladder> ladders, std::optional<double> room)
    : ladders_(std::move(ladders)), room_(room), step_ranks_(ladders_.size()) {
  if (!room_) {
    for (const Ladder& ladder : ladders_) trees_.push_back(grow_tree(ladder.costs));
    return;
  }
  // Steps are ranked by what they save for each place, and by score where that ties.
  Buffer<double> savings;
  Buffer<double> scores;
  Rows owners;
  for (std::size_t at = 0; at < ladders_.size(); ++at) {
    const Ladder& ladder = ladders_[at];
    double previous = kInfinity;
    for (std::size_t rung = 0; rung + 1 < ladder.costs.size(); ++rung) {
      const double saving = (ladder.costs[rung] - ladder.costs[rung + 1]) /
                            (ladder.selected[rung + 1] - ladder.selected[rung]);
      previous = std::min(
          previous, static_cast<double>(static_cast<float>(saving)));  // rid of rounding noise
      savings.push_back(previous);
      scores.push_back(ladder.step_scores[rung]);
      owners.push_back(at);
    }
  }
  const Rows by_score = order_descending(scores);
  for (const auto step : take(by_score, order_descending(take(savings, by_score)))) {
    step_ranks_[owners[step]].push_back(steps_++);
  }
}

std::size_t WindowSearch::cheapest(std::size_t ladder, Range range) const {
  const Buffer<double>& costs = ladders_[ladder].costs;
  const Rows& tree = trees_[ladder];
  std::size_t best = range.first;
  std::size_t from = range.first;
  std::size_t to = range.last + 1;
  for (; from < to && from % kRungsInBlock != 0; ++from) best = cheaper(costs, best, from);
  while (from < to && to % kRungsInBlock != 0) best = cheaper(costs, best, --to);
  from = from / kRungsInBlock + tree.size() / 2;
  to = to / kRungsInBlock + tree.size() / 2;
  for (; from < to; from /= 2, to /= 2) {
    if (from % 2 == 1) best = cheaper(costs, best, tree[from++]);
    if (to % 2 == 1) best = cheaper(costs, best, tree[--to]);
  }
  return best;
}

bool WindowSearch::fill_room(Node& node) const {
  // Takes the best `count` steps of all, as far as the ranges allow, and returns the room left.
  const auto take_steps = [&](std::size_t count) {
    double left = *room_;
    for (std::size_t at = 0; at < ladders_.size(); ++at) {
      const auto ranks = step_ranks_[at].begin();
      const std::size_t rung =
          std::lower_bound(ranks + node.ranges[at].first, ranks + node.ranges[at].last, count) -
          ranks;
      node.choice[at] = {rung};
      left -= ladders_[at].selected[rung];
    }
    return left;
  };
  const double slack = 1e-13 * *room_;
  if (take_steps(0) < -slack || take_steps(steps_) > slack) return false;
  std::size_t fits = 0;
  for (std::size_t overflows = steps_ + 1; overflows - fits > 1;) {
    const std::size_t middle = (fits + overflows) / 2;
    (take_steps(middle) >= -slack ? fits : overflows) = middle;
  }
  const double left = take_steps(fits);
  for (std::size_t at = 0; left > slack && at < ladders_.size(); ++at) {
    LadderPosition& position = node.choice[at];
    if (position.rung == node.ranges[at].last || step_ranks_[at][position.rung] != fits) continue;
    position.beyond =
        left / (ladders_[at].selected[position.rung + 1] - ladders_[at].selected[position.rung]);
  }
  return true;
}

bool WindowSearch::relax(Node& node) const {
  node.choice.resize(ladders_.size());
  if (room_ && !fill_room(node)) return false;
  node.cost = 0;
  for (std::size_t at = 0; at < ladders_.size(); ++at) {
    if (!room_) node.choice[at] = {cheapest(at, node.ranges[at])};
    node.cost += value_at(ladders_[at].costs, node.choice[at]);
  }
  return true;
}

std::optional<std::vector<LadderPosition>> WindowSearch::solve(Values widths) const {
  std::vector<Node> open;
  const auto offer = [&](Node node) {
    if (!relax(node)) return;
    open.push_back(std::move(node));
    std::ranges::push_heap(open, std::greater(), &Node::cost);
  };
  Node root;
  for (const Ladder& ladder : ladders_) {
    if (ladder.costs.empty()) return std::nullopt;
    root.ranges.push_back({0, static_cast<std::uint32_t>(ladder.costs.size() - 1)});
  }
  offer(std::move(root));

  while (!open.empty()) {
    check_cancelled();
    std::ranges::pop_heap(open, std::greater(), &Node::cost);
    Node lower = std::move(open.back());
    open.pop_back();

    std::size_t worst = 0;
    Interval span;
    double excess = 0;
    for (std::size_t track = 0; track < widths.size(); ++track) {
      Interval here{0, kInfinity, -kInfinity};
      for (std::size_t at = 0; at < ladders_.size(); ++at) {
        here.low = std::min(here.low, value_at(ladders_[at].tracks[track].low, lower.choice[at]));
        here.high =
            std::max(here.high, value_at(ladders_[at].tracks[track].top(), lower.choice[at]));
      }
      const double over = here.high - here.low - (widths[track] + kRoundoff / 2);
      if (over <= excess) continue;
      excess = over;
      span = here;
      worst = track;
    }
    if (excess == 0) return std::move(lower.choice);
    const double width = widths[worst] + kRoundoff / 2;

    // The window starts at or below `start`, which rules out the highest choice, or above it,
    // which rules out the lowest.
    const double start = std::max(span.low, (span.low + span.high - width) / 2);
    const double end = std::min(start + width, std::nextafter(span.high, -kInfinity));
    Node upper = lower;
    bool lower_open = true;
    bool upper_open = true;
    for (std::size_t at = 0; at < ladders_.size(); ++at) {
      const Ladder::Track& track = ladders_[at].tracks[worst];
      const Range range = lower.ranges[at];
      const auto first_above = [&](const Buffer<double>& values, double limit) -> std::uint32_t {
        return std::upper_bound(values.begin() + range.first, values.begin() + range.last + 1,
                                limit) -
               values.begin();
      };
      const std::uint32_t too_high = first_above(track.top(), end);
      lower_open = lower_open && too_high > range.first;
      lower.ranges[at].last = too_high - 1;
      upper.ranges[at].first = first_above(track.low, start);
      upper_open = upper_open && upper.ranges[at].first <= range.last;
    }
    if (lower_open) offer(std::move(lower));
    if (upper_open) offer(std::move(upper));
  }
  return std::nullopt;
}

}  // namespace evenhand
