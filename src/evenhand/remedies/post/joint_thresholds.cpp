#include "evenhand/remedies/post/joint_thresholds.hpp"

#include <algorithm>

#include "evenhand/remedies/demands.hpp"
#include "evenhand/stats/quantiles.hpp"

// With the group known, the best rule under linear demands is a line in the chance of the positive
// outcome for each group, and so a threshold.
namespace evenhand {
namespace {

// People who get one threshold: a group, or together all who have none of their own.
struct Pool {
  Rows rows;
  Calibration calibration;
  /// For each segment, the share of its people who are in that segment's group.
  Vector shares;
};

Calibration own_calibration(const Rows& rows, const Training& training,
                            const Buffer<double>& scores, const Calibration& common) {
  // With fewer, a line of its own is noisier than the common one is wrong.
  constexpr std::size_t kRowsToCalibrate = 200;
  if (rows.size() < kRowsToCalibrate) return common;
  return fit_calibration(take(scores, rows), take(training.labels(), rows),
                         take(training.weights(), rows), common.from_log_odds)
      .value_or(common);
}

Pool make_pool(Rows rows, const Training& training, const Demands& demands,
               const Calibration& calibration) {
  Pool pool{std::move(rows), calibration};
  const Buffer<double> weights = take(training.weights(), pool.rows);
  const bool is_too_few = too_few_where(training.privacy(), training.size(), [&](std::size_t row) {
    return std::ranges::binary_search(pool.rows, row);
  });
  for (const Segment& segment : demands.segments()) {
    double inside = 0;
    for (std::size_t i = 0; i < pool.rows.size(); ++i)
      inside +=
          demands.holds({segment.column, segment.group}, pool.rows[i]) ? or_one(weights, i) : 0;
    pool.shares.push_back(
        inside > 0 && !is_too_few ? inside / total_weight(weights, pool.rows.size()) : 0);
  }
  return pool;
}

double threshold_of(const Pool& pool, const Demands& demands, const Demands::Rule& rule,
                    const Buffer<double>& scores, bool for_ranking) {
  const auto margin_at = [&](double chance) {
    double margin = chance - rule.cut;
    for (std::size_t at = 0; at < pool.shares.size(); ++at)
      margin -=
          rule.prices[at] * pool.shares[at] * chance_among(demands.segments()[at].among, chance);
    return margin;
  };
  const double rise = margin_at(1) - margin_at(0);
  // A line that does not rise would prefer the lowest scores. Nobody is selected instead.
  const double threshold = rise > 0 ? pool.calibration.score_at(-margin_at(0) / rise) : kInfinity;
  if (!for_ranking) return threshold;
  const auto [least, most] = std::ranges::minmax(scores);
  return std::clamp(threshold, least - (most - least), most + (most - least));
}

}  // namespace

Model fit_joint_thresholds(Training& training, const MethodOptions& options) {
  Model model = training.baseline(options);
  const Demands demands(training, options, model.notes);
  const Buffer<double>& scores = bound_options(options).exact
                                     ? training.baseline_scores(options)
                                     : training.cross_fitted_scores(options);
  const Calibration common = calibration_of(training, scores);

  const std::vector<Rows> by_group =
      rows_by_code(all_rows(training.size()), training.groups(), training.group_count());
  const std::vector<Confusion> sizes = training.tally({});
  std::vector<bool> has_own;
  std::vector<Pool> pools;
  for (std::size_t group = 0; group < by_group.size(); ++group) {
    has_own.push_back(!training.is_small(group) && !training.group(group).unknown &&
                      sizes[group].in(kEveryone).people >= options.min_group);
    if (has_own.back())
      pools.push_back(make_pool(by_group[group], training, demands,
                                own_calibration(by_group[group], training, scores, common)));
  }
  pools.push_back(make_pool(
      rows_where(training.size(), [&](auto row) { return !has_own[training.groups()[row]]; }),
      training, demands, common));

  Vector chances(training.size());
  Matrix members(training.size(), demands.segments().size());
  for (const Pool& pool : pools) {
    for (const auto row : pool.rows) {
      chances[row] = pool.calibration.chance(scores[row]);
      for (std::size_t at = 0; at < members.columns(); ++at)
        members.column(at)[row] =
            pool.shares[at] * chance_among(demands.segments()[at].among, chances[row]);
    }
  }
  const Demands::Rule rule =
      demands.best_rule(chances, members, cut_on_chances(common, options), false, options);

  const auto threshold = [&](const Pool& pool) {
    return threshold_of(pool, demands, rule, scores, options.capacity.has_value());
  };
  // With nobody in it, the last pool still serves groups that are new.
  for (std::size_t at = 0; at < members.columns(); ++at) {
    if (demands.segments()[at].group == Segment::kEverybody) pools.back().shares[at] = 1;
  }
  model.rule.threshold = threshold(pools.back());
  auto next = pools.begin();
  for (const bool own : has_own)
    model.rule.group_cuts.push_back({{own ? threshold(*next++) : model.rule.threshold}});
  model.promise = demands.promise(options);
  demands.confirm(training.subset().decide(model, scores), options);
  return model;
}

}  // namespace evenhand
