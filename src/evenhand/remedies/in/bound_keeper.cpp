#include "evenhand/remedies/in/bound_keeper.hpp"

#include <algorithm>
#include <numeric>

#include "evenhand/base/error.hpp"
#include "evenhand/base/sort.hpp"
#include "evenhand/metrics/gap.hpp"
#include "evenhand/remedies/bound.hpp"

namespace evenhand {

BoundKeeper::BoundKeeper(Training& training, Model promised, const MethodOptions& options)
    : training_(training),
      options_(options),
      criterion_(find_criterion(options.criterion)),
      best_(std::move(promised)),
      counted_groups_(std::ranges::count(best_.promise->counted, true)) {}

std::vector<GroupRate> BoundKeeper::judge(std::shared_ptr<const Scorer> scorer,
                                          const Buffer<double>& scores) {
  const std::vector<bool>& counted = best_.promise->counted;
  const std::vector<Confusion> groups = training_.tally(training_.subset().decide(best_, scores));
  const double gap = gap_among(groups, counted, criterion_);
  const std::pair standing(std::max(0.0, gap - best_.promise->bound - kRoundoff / 2),
                           options_.costs.per_person(merged(groups)));
  successes_ += standing.first == 0 ? 1 : 0;
  if (standing < best_standing_) {
    best_standing_ = standing;
    best_.scorer = std::move(scorer);
    best_scores_ = scores;
  }

  std::vector<GroupRate> rates;
  for (const Rate& rate : criterion_.rates) {
    for (std::size_t group = 0; group < groups.size(); ++group) {
      if (!counted[group]) continue;
      const double among = groups[group].in(rate.among).weight;
      const double value = among > 0 ? groups[group].rate(rate) : 0;
      const auto effect = [&](Cell from, Cell to) {
        const auto gained = [&](Cells set) {
          return ((set & cells(to)) != 0 ? 1 : 0) - ((set & cells(from)) != 0 ? 1 : 0);
        };
        return among > 0 ? (gained(rate.hits) - value * gained(rate.among)) / among : 0;
      };
      rates.push_back({group, value, effect(kTn, kFp), effect(kFn, kTp)});
    }
  }
  return rates;
}

// Lowers the threshold past every score in turn. The gap is looked at only where the cost would
// be an improvement, which is rare.
void BoundKeeper::choose_threshold() {
  const Rows order = order_descending(best_scores_);
  std::vector<Confusion> groups = training_.tally({});
  Confusion all = merged(groups);
  const double base_rate = all.rate(kBaseRate);
  const double total = all.in(kEveryone).weight;
  double cost = options_.costs.per_person(all);
  double selected = 0;
  for (std::size_t at = 0; at + 1 < order.size(); ++at) {
    const std::size_t row = order[at];
    const double weight = or_one(training_.weights(), row);
    const bool positive = training_.labels()[row] == 1;
    auto& table = groups[training_.groups()[row]].by_cell;
    table[positive ? kFn : kTn].weight -= weight;
    table[positive ? kTp : kFp].weight += weight;
    cost += weight / total *
            (positive ? -options_.costs.false_negative : options_.costs.false_positive);
    selected += weight / total;
    const double next = best_scores_[order[at + 1]];
    const double middle = std::midpoint(best_scores_[row], next);
    if (!(middle > next) || !(std::pair(0.0, cost + kRoundoff) < best_standing_) ||
        is_nearly_constant(selected, base_rate))
      continue;
    if (gap_among(groups, best_.promise->counted, criterion_) >
        best_.promise->bound + kRoundoff / 2)
      continue;
    best_standing_ = {0, cost};
    best_.rule.threshold = middle;
  }
}

Model BoundKeeper::finish() {
  if (!options_.capacity && !options_.threshold && best_standing_.first > 0) choose_threshold();
  if (best_standing_.first > 0) {
    throw Refusal(Message("bound_not_met",
                          "constrained failed to find a model whose {} gap is within {}; the "
                          "nearest had {:.4f}. Loosen the bound, or use {@method} thresholds.",
                          criterion_.name, best_.promise->bound,
                          best_.promise->bound + best_standing_.first)
                      .rests_on_groups());
  }
  return best_;
}

}  // namespace evenhand
