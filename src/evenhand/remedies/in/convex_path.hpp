#pragma once

#include <map>
#include <string>

#include "evenhand/models/linear/linear_scorer.hpp"
#include "evenhand/remedies/training.hpp"

namespace evenhand {

/// The linear models that minimise loss + lambda·penalty on one set of training rows. One solver
/// walks the whole path, each solution starting from the last. All are kept.
class ConvexPath {
 public:
  struct Key {
    std::string penalty;
    bool separate = false;
    /// As in `LinearOptions`.
    std::string scale;

    bool operator==(const Key&) const = default;
  };

  ConvexPath(Training& training, const Key& key);

  std::shared_ptr<const Scorer> scorer_at(double l2, double lambda);

  /// See `lambdas_in_even_steps`.
  std::vector<double> spread_lambdas(double l2, std::size_t count);

  /// The lambda that leaves `alpha` times the penalty of lambda 0.
  double lambda_for_share(double l2, double alpha);

 private:
  Newton make_solver(Training& training, const Key& key);
  const Solution& at(double l2, double lambda);

  /// See `tightness_of`.
  double tightness(double l2, double lambda);
  /// The derivative of `tightness` at lambda 0; 0 if there is no penalty to speak of.
  double first_slope(double l2);

  /// All of a scorer but its coefficients.
  LinearScorer blank_;
  /// Only with a model for each group.
  Vector group_shares_;
  Newton newton_;
  /// By L2 strength and lambda.
  std::map<std::pair<double, double>, Solution> solutions_;
  std::map<double, double> first_slopes_;
};

}  // namespace evenhand
