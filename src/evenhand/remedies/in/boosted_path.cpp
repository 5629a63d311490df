#include "evenhand/remedies/in/boosted_path.hpp"

#include <cmath>

#include "evenhand/models/held_out.hpp"
#include "evenhand/models/trees/tree_learner.hpp"
#include "evenhand/remedies/in/lambda_steps.hpp"
#include "evenhand/remedies/in/pair_penalty.hpp"

namespace evenhand {

BoostedPath::BoostedPath(Training& training, Key key)
    : training_(training),
      key_(std::move(key)),
      scorers_{{0, training.baseline(key_.options).scorer}} {
  labels_ = labels_on_scale(*scorers_[0]->raw_scores(training.features()), training.subset());
}

Buffer<double> BoostedPath::times(Values scores) const {
  const Design column = Design::of_column({scores.begin(), scores.end()});
  return pair_penalty_times(key_.penalty,
                            {training_.dataset().task, column, labels_, training_.weights(),
                             training_.groups(), training_.group_count()},
                            scores);
}

std::shared_ptr<const Scorer> BoostedPath::scorer_at(double lambda) {
  if (const auto known = scorers_.find(lambda); known != scorers_.end()) return known->second;
  const FeatureTable features = training_.features();
  // The baseline's scores stand in for the labels, whose noise more trees would only fit.
  const TrainingSet rows = training_.training_set(features, training_.baseline_scores(key_.options),
                                                  training_.weights(), key_.options);
  return scorers_[lambda] = boost_with_penalty(rows, [&](Values scores) {
           Buffer<double> product = times(scores);
           for (double& entry : product) entry *= lambda;
           return product;
         });
}

double BoostedPath::penalty_at(double lambda) {
  const Buffer<double> raw = scorer_at(lambda)->raw_scores(training_.features())->values;
  return dot(raw, times(raw));
}

std::vector<double> BoostedPath::spread_lambdas(std::size_t count) {
  const double first = penalty_at(0);
  const auto tightness = [&](double lambda) { return tightness_of(first, penalty_at(lambda)); };
  // A guess at the slope from a lambda that is mild for most data, or else from stronger ones.
  constexpr double kTightnessToSee = 1.05;
  double lambda = 0.1;
  while (tightness(lambda) < kTightnessToSee && lambda < 100) lambda *= 10;
  return lambdas_in_even_steps(count, (tightness(lambda) - 1) / lambda, tightness);
}

}  // namespace evenhand
