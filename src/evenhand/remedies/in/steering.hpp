#pragma once

#include <algorithm>
#include <cmath>

#include "evenhand/models/linear/linear_scorer.hpp"
#include "evenhand/remedies/in/bound_keeper.hpp"

/// Two searches for a model that is blind to the group and meets a bound. Each starts from a
/// `baseline` that has its promise and breaks it, and refuses if it finds no model.
namespace evenhand {

/// For a linear model: sequential quadratic programming on the smoothed error rate, in the metric
/// of the baseline's Hessian. The rates are the actual ones; only their gradients are smoothed.
Model steer_coefficients(Training& training, const Model& baseline, const LinearScorer& start,
                         const MethodOptions& options);

/// For any learner: pushes on the rates become a cost for selecting each row, which is a weighted
/// classification (Agarwal et al. 2018). `rates` are the baseline's.
Model steer_weights(Training& training, Model baseline, std::vector<GroupRate> rates,
                    const MethodOptions& options);

/// The width to steer for. It starts inside the bound, by more where rates are noisier, and shrinks
/// for as long as models keep missing.
inline double aim_for(double bound, double noise, int misses) {
  // Rates move in jumps, so a search that aims at the bound itself misses it half of the time.
  constexpr double kWidestAim = 0.95;
  // With few people the noise would swallow the whole bound, and accuracy with it.
  constexpr double kNarrowestAim = 0.6;
  // Ten misses halve the aim.
  constexpr double kShrinkage = 0.93;
  return std::max(kNarrowestAim * bound, kWidestAim * bound - noise) *
         std::pow(kShrinkage, std::max(0, misses));
}

}  // namespace evenhand
