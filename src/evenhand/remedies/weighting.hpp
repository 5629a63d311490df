#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "evenhand/remedies/training.hpp"

namespace evenhand {

/// "V=2": a value, and the factor on its rows' weights.
struct WeightedValue {
  std::string value;
  double factor = 1;

  static WeightedValue parse(std::string_view text, std::string_view option);
  std::string text() const;
};

/// A model trained with each row's weight times `factors[2·group + label]`; a real label counts as
/// 0.
Model fit_with_cell_factors(Training& training, const Vector& factors,
                            const MethodOptions& options);

/// Factors from 1 to 8 at a constant ratio.
std::vector<double> factor_path(Training& training, const MethodOptions& options,
                                std::size_t count);

}  // namespace evenhand
