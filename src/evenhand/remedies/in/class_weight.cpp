#include <algorithm>

#include "evenhand/base/declare_option.hpp"
#include "evenhand/base/error.hpp"
#include "evenhand/remedies/method.hpp"
#include "evenhand/remedies/weighting.hpp"

namespace evenhand {
namespace {

struct ClassWeightOptions {
  /// Each "V=2".
  std::vector<std::string> weights;

  bool operator==(const ClassWeightOptions&) const = default;
};

Model fit_class_weight(Training& training, const MethodOptions& options) {
  const std::vector<std::string>& weights = options.own.get<ClassWeightOptions>().weights;
  if (weights.empty()) {
    throw InputError(
        "needs_option",
        "class-weight needs a weight for a label value, as in {@class-weight} 'yes=2'.");
  }
  Vector factors(2 * training.group_count(), 1.0);
  for (const auto& text : weights) {
    const auto [value, factor] = WeightedValue::parse(text, "class-weight");
    const std::size_t label = find_class(training.dataset().classes, value, "class-weight");
    for (std::size_t cell = label; cell < factors.size(); cell += 2) factors[cell] = factor;
  }
  return fit_with_cell_factors(training, factors, options);
}

// The weight goes on the first value that the user named, or else on the positive class.
void set_class_factor(Training& training, MethodOptions& options, double factor) {
  std::vector<std::string>& weights = options.own.edit<ClassWeightOptions>().weights;
  const std::string value = weights.empty()
                                ? training.dataset().classes[1].values[0]
                                : WeightedValue::parse(weights[0], "class-weight").value;
  weights.resize(std::max<std::size_t>(1, weights.size()));
  weights[0] = WeightedValue{value, factor}.text();
}

std::vector<MethodOptions> class_weight_variants(Training& training, const MethodOptions& options) {
  if (!options.own.get<ClassWeightOptions>().weights.empty()) return {options};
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
          .options = {own_option("class-weight", "V=W", &ClassWeightOptions::weights,
                                 "class-weight: the weight of a label value.")},
          .needs = {.groups = false, .binary_label = true},
          .fit = fit_class_weight,
          .variants = class_weight_variants,
          .strength = {"class-weight", set_class_factor, factor_path}};
}

}  // namespace evenhand
