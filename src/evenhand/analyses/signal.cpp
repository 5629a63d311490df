#include "evenhand/analyses/signal.hpp"

#include <algorithm>
#include <map>

#include "evenhand/base/sort.hpp"
#include "evenhand/metrics/roc.hpp"

namespace evenhand {
namespace {

std::vector<Confusion> tally_bins(const Binned& column, Values target,
                                  const RowWeights& row_weights, const Rows& rows) {
  std::vector<Confusion> bins(column.size());
  for (const auto row : rows)
    bins[column.codes[row]].by_cell[target[row] == 1 ? kFn : kTn].add(Amount::of(row_weights, row));
  return bins;
}

}  // namespace

Measure auc_measure(Values scores, Values target, const RowWeights& row_weights) {
  const Rows order = order_descending(scores);
  const Roc roc = trace_roc(take(scores, order), take(target, order), row_weights.take(order));
  if (roc.points.empty()) return {"auc", kMissing, "the held-out rows lack one of the two sides"};
  return rate_measure("auc", roc.area, roc.effective_size);
}

Measure held_out_auc(const Binned& column, Values target, const RowWeights& row_weights,
                     const Split& split) {
  const std::vector<Confusion> learnt = tally_bins(column, target, row_weights, split.train);
  const std::vector<Confusion> held = tally_bins(column, target, row_weights, split.test);
  const Confusion all = merged(learnt);
  const Amount everybody = all.in(kEveryone);
  Buffer<double> scores;
  Buffer<double> sides;
  RowWeights amounts;
  for (std::size_t bin = 0; bin < held.size() && everybody.weight > 0; ++bin) {
    // One average person is added to each bin, so that a rare value does not get an extreme rate.
    const double prior = everybody.weight / everybody.people;
    const double rate = (learnt[bin].in(kPositives).weight + prior * all.rate(kBaseRate)) /
                        (learnt[bin].in(kEveryone).weight + prior);
    for (const Cell cell : {kTn, kFn}) {
      const Amount& amount = held[bin].by_cell[cell];
      if (amount.weight == 0) continue;
      scores.push_back(rate);
      sides.push_back(cell == kFn ? 1 : 0);
      amounts.people.push_back(amount.people);
      amounts.weight.push_back(amount.weight);
      amounts.squares.push_back(amount.squares);
    }
  }
  return auc_measure(scores, sides, amounts);
}

std::optional<Giveaway> find_giveaway(const Binned& column, Values target,
                                      const RowWeights& row_weights) {
  const std::vector<Confusion> bins =
      tally_bins(column, target, row_weights, all_rows(target.size()));
  const Confusion all = merged(bins);
  if (all.in(kPositives).weight == 0 || all.in(kNegatives).weight == 0) return std::nullopt;
  std::optional<Giveaway> best;
  double best_share = 1.0 / 3;
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    const auto share = [&](Cells side) {
      return wilson(bins[bin].in(side).weight / all.in(side).weight, all.in(side).effective(),
                    0.05);
    };
    for (const Cells side : {kNegatives, kPositives}) {
      const Cells other = kEveryone & ~side;
      if (bins[bin].in(side).weight < best_share * all.in(side).weight ||
          share(side).low < 8 * share(other).high)
        continue;
      best_share = share(side).value;
      best = {bin, side == kPositives ? 1 : 0, bins[bin].in(side).people, all.in(side).people,
              bins[bin].in(other).people};
    }
  }
  return best;
}

bool looks_like_codes(const Column& column) {
  std::map<double, double> counts;
  double rows = 0;
  for (const double number : column.numbers) {
    if (std::isnan(number)) continue;
    ++counts[number];
    ++rows;
    if (number != std::floor(number) || counts.size() > 2000) return false;
  }
  if (counts.size() < 3 || 20 * counts.size() > rows) return false;

  // A dip is a value far rarer than some on both sides of it. Zero, round numbers and the top
  // value draw crowds in honest quantities too, so they do not count as its walls.
  const std::vector<std::pair<double, double>> values(counts.begin(), counts.end());
  const auto wall = [&](std::size_t at) {
    const bool draws_crowds =
        std::fmod(values[at].first, 5) == 0 || (values.size() > 12 && at + 1 == values.size());
    return draws_crowds ? 0 : values[at].second;
  };
  double dips = 0;
  double step = kInfinity;
  for (std::size_t at = 1; at < values.size(); ++at) {
    step = std::min(step, values[at].first - values[at - 1].first);
    if (at + 1 == values.size()) break;
    const double before = std::max(wall(at - 1), wall(at > 1 ? at - 2 : 0));
    const double after = std::max(wall(at + 1), wall(std::min(at + 2, values.size() - 1)));
    dips += std::min(before, after) > 3 * values[at].second + 15 ? 1 : 0;
  }
  // Common values with no neighbour at the usual step lie apart.
  double apart = 0;
  for (std::size_t at = 0; at < values.size(); ++at) {
    const auto [value, count] = values[at];
    if (wall(at) >= 20 && !counts.contains(value - step) && !counts.contains(value + step))
      apart += count;
  }
  return dips >= 0.14 * values.size() || apart >= 0.2 * rows;
}

}  // namespace evenhand
