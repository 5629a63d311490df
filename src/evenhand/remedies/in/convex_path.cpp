#include "evenhand/remedies/in/convex_path.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/error.hpp"
#include "evenhand/models/linear/linear_learner.hpp"
#include "evenhand/remedies/in/lambda_steps.hpp"
#include "evenhand/remedies/in/pair_penalty.hpp"
#include "evenhand/stats/roots.hpp"

namespace evenhand {

ConvexPath::ConvexPath(Training& training, const Key& key) : newton_(make_solver(training, key)) {}

Newton ConvexPath::make_solver(Training& training, const Key& key) {
  const Task task = blank_.task = training.dataset().task;
  blank_.label = label_scale(task, training.labels(), training.weights());
  blank_.encoder = encoder_of(training.features());
  const Design design = encode(training.features());
  Buffer<double> labels = standardize(training.labels(), blank_.label);
  const auto penalty = std::make_shared<const Symmetric>(pair_penalty(
      key.penalty,
      {task, design, labels, training.weights(), training.groups(), training.group_count()},
      key.separate));

  std::vector<LossBlock> blocks;
  if (key.separate) {
    const double total = total_weight(training.weights(), training.size());
    for (const Rows& rows :
         rows_by_code(all_rows(training.size()), training.groups(), training.group_count())) {
      const Group& group = training.group(blocks.size());
      blocks.push_back({design.take(rows), take(labels, rows), take(training.weights(), rows)});
      group_shares_.push_back(total_weight(blocks.back().weights, rows.size()) / total);
      if (task == Task::binary && moments(blocks.back().labels, {}).deviation == 0) {
        throw Refusal(Message("one_outcome",
                              "{@separate}: all training rows of {} have one outcome, so it can "
                              "have no model of its own.",
                              GroupNames{{&group.name, 1}})
                          .about_nobody());
      }
    }
  } else {
    blocks.push_back({design, std::move(labels), training.population().row_weights.weight});
  }
  const LinearScorer* start = as_linear(training.latest_baseline());
  return {MeanLoss(task, std::move(blocks)), ridge_factors(*blank_.encoder, key.scale), penalty,
          start != nullptr ? start->blocks[0] : Vector()};
}

const Solution& ConvexPath::at(double l2, double lambda) {
  const auto known = solutions_.find({l2, lambda});
  if (known != solutions_.end()) return known->second;
  Solution solution = newton_.solve(l2, lambda);
  if (lambda == 0) first_slopes_[l2] = newton_.penalty_slope();
  return solutions_[{l2, lambda}] = std::move(solution);
}

std::shared_ptr<const Scorer> ConvexPath::scorer_at(double l2, double lambda) {
  const Solution& solution = at(l2, lambda);
  auto scorer = std::make_shared<LinearScorer>(blank_);
  scorer->summary = solution.summary;
  const std::size_t columns = blank_.encoder->layout().columns();
  const Vector& all = solution.coefficients;
  for (auto from = all.begin(); from != all.end(); from += columns)
    scorer->blocks.emplace_back(from, from + columns);
  if (group_shares_.empty()) return scorer;
  // A group that training did not see gets the mean of the groups' models.
  Vector pooled(columns);
  for (std::size_t group = 0; group < group_shares_.size(); ++group)
    add_scaled(pooled, group_shares_[group], scorer->blocks[group]);
  scorer->blocks.push_back(std::move(pooled));
  return scorer;
}

double ConvexPath::tightness(double l2, double lambda) {
  const double first = at(l2, 0).summary.penalty;
  return tightness_of(first, at(l2, lambda).summary.penalty);
}

double ConvexPath::first_slope(double l2) {
  // The square of a gap in scores that is only rounding.
  constexpr double kNoPenalty = 1e-20;
  const double penalty = at(l2, 0).summary.penalty;
  return penalty > kNoPenalty ? -first_slopes_[l2] / (2 * penalty) : 0;
}

std::vector<double> ConvexPath::spread_lambdas(double l2, std::size_t count) {
  return lambdas_in_even_steps(count, first_slope(l2),
                               [&](double lambda) { return tightness(l2, lambda); });
}

double ConvexPath::lambda_for_share(double l2, double alpha) {
  // Past this share the objective is within a millionth of its limit.
  constexpr double kLeastShare = 1e-12;
  // A secant tends to fall short, and the root has to be bracketed.
  constexpr double kOvershoot = 1.1;
  const double slope = first_slope(l2);
  if (!(slope > 0)) return 0;
  const double target = 1 / std::sqrt(std::max(alpha, kLeastShare));
  // A small penalty has fewer good digits.
  const double near_enough = 1e-8 + 1e-16 * target * target;
  const auto excess = [&](double lambda) {
    const double miss = tightness(l2, lambda) / target - 1;
    return std::abs(miss) < near_enough ? 0 : miss;
  };

  double low = 0;
  double high = kInfinity;
  for (const auto& [solved, solution] : solutions_) {
    if (solved.first != l2) continue;
    if (excess(solved.second) < 0) low = solved.second;
    if (excess(solved.second) >= 0) high = std::min(high, solved.second);
  }
  while (std::isinf(high)) {
    const double reached = tightness(l2, low);
    const double aimed = reached > 1 ? low * (target - 1) / (reached - 1) : (target - 1) / slope;
    const double lambda = std::min(kLargestLambda, kOvershoot * std::max(aimed, low));
    if (excess(lambda) >= 0 || lambda == kLargestLambda) {
      high = lambda;
    } else {
      low = lambda;
    }
  }
  if (excess(high) <= 0 || low >= high) return high;
  return find_root(excess, low, high);
}

}  // namespace evenhand
