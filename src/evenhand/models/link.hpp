#pragma once

#include <cmath>

#include "evenhand/data/roles.hpp"
#include "evenhand/stats/quantiles.hpp"

/// Between a model's scores and the raw scale on which it adds up its features' effects.
namespace evenhand {

/// The scale on which labels are trained: none for classes.
Moments label_scale(Task task, Values labels, Values weights);
Buffer<double> standardize(Values labels, const Moments& scale);

/// Probabilities, or predictions in the units of a label that was trained on this scale.
Buffer<double> scores_from_raw(Task task, Buffer<double> raw, const Moments& label);

/// Replaces each logit by its probability.
void to_probabilities(Buffer<double>& logits);
inline double logistic(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }
/// Finite, since the probability is held `least` away from 0 and 1. The default is about the
/// nearest that a double comes to 1.
double logit(double probability, double least = 1e-15);

}  // namespace evenhand
