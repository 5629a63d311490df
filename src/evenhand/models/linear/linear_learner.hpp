#pragma once

#include <optional>
#include <string>

#include "evenhand/models/learner.hpp"
#include "evenhand/models/linear/encoder.hpp"

namespace evenhand {

struct LinearOptions {
  /// Unset means chosen by cross-validation.
  std::optional<double> l2 = 1;
  /// "standard" or "none".
  std::string scale = "standard";

  bool operator==(const LinearOptions&) const = default;
};

/// Logistic regression, or linear regression for a real label. Its scorers are `LinearScorer`s.
std::shared_ptr<const Learner> linear_learner();

/// Each column's factor in the L2 term.
Vector ridge_factors(const Encoder& encoder, std::string_view scale);

}  // namespace evenhand
