#include <algorithm>
#include <cmath>

#include "evenhand/base/parallel.hpp"
#include "evenhand/base/sort.hpp"
#include "evenhand/metrics/gap.hpp"
#include "evenhand/remedies/post/threshold_problem.hpp"

namespace evenhand {
namespace {

// Confidence limits are slow to compute, and no use at a finer step than this.
constexpr std::size_t kCertifiedRungs = 400;

Rows candidate_positions(const ScoreCurve& curve, bool thinned) {
  if (!thinned) return all_rows(curve.last() + 1);
  const auto along = [&](std::size_t at) {
    return curve.positives[at] / std::max(curve.positives.back(), 1e-300) +
           curve.negatives[at] / std::max(curve.negatives.back(), 1e-300);
  };
  Rows positions = {0};
  for (std::size_t at = 1; at <= curve.last(); ++at) {
    if (at == curve.last() || along(at) - along(positions.back()) >= 2.0 / kCertifiedRungs)
      positions.push_back(at);
  }
  return positions;
}

Ladder::Track trace_rate(const ScoreCurve& curve, const Rows& positions, const Rate& rate,
                         std::optional<double> tail) {
  Ladder::Track track{Buffer<double>(positions.size()),
                      Buffer<double>(tail ? positions.size() : 0)};
  for (std::size_t rung = 0; rung < positions.size(); ++rung) {
    track.low[rung] = curve.rate(positions[rung], rate);
    if (!tail) continue;
    const Measure measure = rate_measure(rate, curve.counts(positions[rung]), "");
    const Interval limits = measure.defined() ? measure.limits(*tail, true) : Interval{0, 0, 1};
    track.low[rung] = limits.low;
    track.high[rung] = limits.high;
  }
  return track;
}

// Widens limits as little as will keep them from ever falling along the ladder.
void make_rising(Ladder::Track& track) {
  for (std::size_t rung = 1; rung < track.high.size(); ++rung)
    track.high[rung] = std::max(track.high[rung], track.high[rung - 1]);
  for (std::size_t rung = track.high.size(); rung-- > 1;)
    track.low[rung - 1] = std::min(track.low[rung - 1], track.low[rung]);
}

// The cost of each position if people between two corners of the hull were all alike.
Buffer<double> convex_costs(const ScoreCurve& curve, const Costs& costs) {
  Buffer<double> all(curve.last() + 1);
  const Rows corners = curve.hull(true);
  for (std::size_t corner = 1; corner < corners.size(); ++corner) {
    const std::size_t from = corners[corner - 1];
    const std::size_t to = corners[corner];
    const double slope = (curve.cost(to, costs) - curve.cost(from, costs)) /
                         (curve.selected(to) - curve.selected(from));
    for (std::size_t at = from; at <= to; ++at) {
      all[at] = curve.cost(from, costs) + slope * (curve.selected(at) - curve.selected(from));
    }
  }
  return all;
}

// Builds one group's ladder, and writes each rung's position on the leading curve.
Ladder build_ladder(const ThresholdProblem& problem, std::size_t group, double widest,
                    Rows& positions) {
  const Criterion& criterion = *problem.criterion;
  const ScoreCurve& curve = *problem.curves[group];
  const bool guided = !problem.guides.empty();
  const ScoreCurve& leader = guided ? *problem.guides[group] : curve;
  const bool rising = rates_only_rise(criterion);

  positions = candidate_positions(leader, problem.tail.has_value());
  Rows own = positions;
  if (guided && leader.scores != curve.scores) {
    for (auto& at : own) at = curve.position(leader.threshold(at, false));
  }
  const auto keep = [&](const Rows& rungs) {
    positions = take(positions, rungs);
    own = take(own, rungs);
  };
  if (problem.floor > 0 || !rising) {
    keep(rows_where(own.size(), [&](auto rung) {
      return curve.rate(own[rung], criterion.benefit(0)) >= problem.floor - kRoundoff;
    }));
  }

  Ladder ladder;
  if (rising) {
    for (const Rate& rate : criterion.rates)
      ladder.tracks.push_back(trace_rate(curve, own, rate, {}));
    for (std::size_t at = 0; guided && at < criterion.rates.size(); ++at) {
      ladder.tracks.push_back(trace_rate(leader, positions, criterion.rates[at], problem.tail));
    }
  } else {
    // One rate can be made to rise by sorting on it, but no second one with it.
    Ladder::Track track = trace_rate(problem.tail ? leader : curve, problem.tail ? positions : own,
                                     criterion.rates[0], problem.tail);
    Rows rungs = order_descending(track.low);
    std::erase_if(rungs, [&](auto rung) { return track.top()[rung] - track.low[rung] > widest; });
    std::ranges::reverse(rungs);
    keep(rungs);
    ladder.tracks.push_back({take(track.low, rungs), take(track.high, rungs)});
  }
  for (Ladder::Track& track : ladder.tracks) make_rising(track);

  if (problem.room) {
    ladder.costs = take(convex_costs(leader, problem.costs), positions);
    for (const auto at : positions) {
      ladder.selected.push_back(curve.selected(at));
      if (at < curve.last()) ladder.step_scores.push_back(curve.scores[at]);
    }
  } else {
    ladder.costs.resize(positions.size());
    for (std::size_t rung = 0; rung < positions.size(); ++rung)
      ladder.costs[rung] = leader.cost(positions[rung], problem.costs);
  }
  return ladder;
}

}  // namespace

bool rates_only_rise(const Criterion& criterion) {
  return std::ranges::all_of(criterion.rates, [](const Rate& rate) {
    return rate.among != kSelected && rate.hits == (rate.among & kSelected);
  });
}

ThresholdSearch::ThresholdSearch(const ThresholdProblem& problem, double widest)
    : leaders_(problem.guides.empty() ? problem.curves : problem.guides),
      positions_(leaders_.size()),
      ranked_(problem.room.has_value()) {
  std::vector<Ladder> ladders(leaders_.size());
  parallel_for(ladders.size(), [&](std::size_t group) {
    ladders[group] = build_ladder(problem, group, widest, positions_[group]);
  });
  plain_tracks_ = problem.criterion->rates.size();
  all_tracks_ = ladders[0].tracks.size();
  search_.emplace(std::move(ladders), problem.room);
}

std::optional<std::vector<double>> ThresholdSearch::solve(double bound,
                                                          std::optional<double> guide_bound) const {
  std::vector<double> widths(plain_tracks_, bound);
  if (guide_bound) widths.resize(all_tracks_, *guide_bound);
  const auto choice = search_->solve(widths);
  if (!choice) return std::nullopt;
  std::vector<double> thresholds;
  for (std::size_t group = 0; group < leaders_.size(); ++group) {
    const std::size_t at = positions_[group][(*choice)[group].rung];
    // People who share the last places have a margin of exactly 0, and all others do not.
    thresholds.push_back((*choice)[group].beyond > 0 ? leaders_[group]->scores[at]
                                                     : leaders_[group]->threshold(at, ranked_));
  }
  return thresholds;
}

}  // namespace evenhand
