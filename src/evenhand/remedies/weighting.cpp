#include "evenhand/remedies/weighting.hpp"

#include <fmt/core.h>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/remedies/method.hpp"

namespace evenhand {

WeightedValue WeightedValue::parse(std::string_view text, std::string_view option) {
  const std::size_t at = text.rfind('=');
  std::optional<double> factor;
  if (at != std::string_view::npos) factor = plain_number(trim(text.substr(at + 1)));
  if (!factor || *factor < 1e-6 || *factor > 1e6) {
    throw InputError("bad_option_value",
                     "{} {}: write a value, '=' and a weight from 1e-6 to 1e6, as in 'yes=2'.",
                     OptionName{option}, quote(text));
  }
  return {std::string(trim(text.substr(0, at))), *factor};
}

std::string WeightedValue::text() const { return fmt::format("{}={}", value, factor); }

Model fit_with_cell_factors(Training& training, const Vector& factors,
                            const MethodOptions& options) {
  const bool by_label = training.dataset().task == Task::binary;
  Buffer<double> weights(training.size());
  for (std::size_t row = 0; row < weights.size(); ++row) {
    const int label = by_label ? static_cast<int>(training.labels()[row]) : 0;
    weights[row] = or_one(training.weights(), row) * factors[2 * training.groups()[row] + label];
  }
  Model model = training.blank_model(options);
  training.train(model, weights, options);
  return model;
}

std::vector<double> factor_path(Training& /*training*/, const MethodOptions& /*options*/,
                                std::size_t count) {
  std::vector<double> factors = evenly_spaced(0, 3, count);
  for (double& factor : factors) factor = std::exp2(factor);
  return factors;
}

}  // namespace evenhand
