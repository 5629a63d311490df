#pragma once

#include <vector>

#include "evenhand/models/learner.hpp"
#include "evenhand/models/newton.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {

/// Logistic or linear regression.
class LinearScorer : public Scorer {
 public:
  Buffer<double> score(const Design& design) const override;
  /// The logits, or the predictions of the standardised label.
  Buffer<double> linear(const Design& design) const;

  Task task = Task::binary;
  /// One set of coefficients for all, or one for each group and a last for any other.
  std::vector<Vector> blocks;
  /// A real label is trained on as (label - mean) / deviation.
  Moments label{0, 1};
  FitSummary summary;
};

/// The scale on which labels are trained: none for classes.
Moments label_scale(Task task, Values labels, Values weights);
Buffer<double> standardize(Values labels, const Moments& scale);

/// Replaces each logit by its probability.
void to_probabilities(Buffer<double>& logits);
double logit(double probability);

class LinearLearner : public Learner {
 public:
  /// `ridge` is each column's factor in the L2 term.
  LinearLearner(double l2, Vector ridge) : l2_(l2), ridge_(std::move(ridge)) {}

  std::shared_ptr<const Scorer> fit(const Lesson& lesson) const override;
  bool thread_safe() const override { return true; }
  bool can_be_saved() const override { return true; }

 private:
  double l2_;
  Vector ridge_;
};

}  // namespace evenhand
