#pragma once

#include <list>
#include <vector>

#include "evenhand/study/evaluator.hpp"

namespace evenhand {

/// The Price of Fairness of one method: the least objective among its models that leave at most
/// a share alpha of the unfairness, over the least among all of its models.
class Prices {
 public:
  /// Fits a model for each of `alphas`, or for the usual ones if there are none.
  Prices(Evaluator& evaluator, const Method& method, std::vector<double> alphas);

  /// Tells of another model of the method. A search that is not exact may have done better there
  /// than with no bound, and the yardstick is the best that is known.
  void consider(const Model& model, const MethodOptions& options);

  /// The model's objective over the yardstick; NaN if the method has no price.
  double of(const Model& model, const MethodOptions& options);

  /// For each alpha, the price on training rows and the same models' ratio of held-out errors.
  std::vector<PriceResult> results(bool cross_validated);

 private:
  struct Priced {
    double alpha;
    MethodOptions options;
    double objective = kMissing;
    double test_error = kMissing;
  };

  Priced price(double alpha);
  double error(const Model& model, Subset& rows) const;
  /// The least objective known at a setting of the learner.
  double& yardstick(const MethodOptions& options);

  Evaluator& evaluator_;
  const Method& method_;
  std::vector<Priced> priced_;
  std::list<std::pair<OwnOptions, double>> yardsticks_;
};

}  // namespace evenhand
