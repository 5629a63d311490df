#include <algorithm>

#include "evenhand/base/error.hpp"
#include "evenhand/remedies/method.hpp"
#include "evenhand/remedies/weighting.hpp"

namespace evenhand {
namespace {

Model fit_class_weight(Training& training, const MethodOptions& options) {
  if (options.class_weights.empty()) {
    throw InputError(
        "class-weight needs a weight for a label value, as in --class-weight 'yes=2'.");
  }
  Vector factors(2 * training.group_count(), 1.0);
  for (const auto& text : options.class_weights) {
    const auto [value, factor] = WeightedValue::parse(text, "--class-weight");
    const std::size_t label = find_class(training.material().classes, value, "--class-weight");
    for (std::size_t cell = label; cell < factors.size(); cell += 2) factors[cell] = factor;
  }
  return fit_with_cell_factors(training, factors, options);
}

// The weight goes on the first value that the user named, or else on the positive class.
void set_class_factor(Training& training, MethodOptions& options, double factor) {
  const std::string value =
      options.class_weights.empty()
          ? training.material().classes[1].values[0]
          : WeightedValue::parse(options.class_weights[0], "--class-weight").value;
  options.class_weights.resize(std::max<std::size_t>(1, options.class_weights.size()));
  options.class_weights[0] = WeightedValue{value, factor}.text();
}

std::vector<MethodOptions> class_weight_variants(Training& training, const MethodOptions& options) {
  if (!options.class_weights.empty()) return {options};
  std::vector<MethodOptions> variants;
  for (const double factor : {1.5, 0.67, 2.0, 0.5, 3.0})
    set_class_factor(training, variants.emplace_back(options), factor);
  return variants;
}

}  // namespace

Method class_weight_method() {
  return {.name = "class-weight",
          .stage = "in",
          .summary = "Weights training rows by their outcome, whatever their group.",
          .options = {"class-weight"},
          .needs = {.groups = false, .binary_label = true},
          .fit = fit_class_weight,
          .variants = class_weight_variants,
          .strength = {"class-weight", set_class_factor, factor_path}};
}

}  // namespace evenhand
