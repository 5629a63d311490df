#pragma once

#include <map>
#include <string>

#include "evenhand/remedies/training.hpp"

namespace evenhand {

/// The baseline's trees, with more that lower loss + lambda·penalty on one set of training rows.
class BoostedPath {
 public:
  struct Key {
    std::string penalty;
    /// Those of the baseline.
    MethodOptions options;

    bool operator==(const Key&) const = default;
  };

  BoostedPath(Training& training, Key key);

  std::shared_ptr<const Scorer> scorer_at(double lambda);
  /// See `lambdas_in_even_steps`.
  std::vector<double> spread_lambdas(std::size_t count);

 private:
  /// M times the scores, where s'Ms is the penalty.
  Buffer<double> times(Values scores) const;
  double penalty_at(double lambda);

  Training& training_;
  Key key_;
  Buffer<double> labels_;
  std::map<double, std::shared_ptr<const Scorer>> scorers_;
};

}  // namespace evenhand
