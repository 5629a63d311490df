#include <algorithm>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/remedies/method.hpp"
#include "evenhand/remedies/weighting.hpp"

namespace evenhand {
namespace {

Model fit_group_weight(Training& training, const MethodOptions& options) {
  if (options.group_weights.empty()) {
    throw InputError("group-weight needs a weight for a group, as in --group-weight 'female=2'.");
  }
  Vector factors(2 * training.group_count() + 2, 1.0);
  for (const auto& text : options.group_weights) {
    const auto [value, factor] = WeightedValue::parse(text, "--group-weight");
    std::fill_n(factors.begin() + 2 * training.find_group(value, "--group-weight"), 2, factor);
  }
  return fit_with_cell_factors(training, factors, options);
}

// As a user would write them, largest group first.
std::vector<std::string> groups_by_size(const Training& training) {
  Vector sizes(training.group_count());
  for (std::size_t row = 0; row < training.size(); ++row)
    sizes[training.groups()[row]] += or_one(training.weights(), row);
  Rows order = all_rows(sizes.size());
  std::ranges::stable_sort(order, std::greater(), [&](auto group) { return sizes[group]; });
  std::vector<std::string> values;
  for (const auto group : order) {
    const Group& each = training.group(group);
    values.push_back(each.values.size() == 1 ? each.values[0].text : each.name);
  }
  return values;
}

// The weight goes on the first group that the user named, or else on the second largest.
void set_group_factor(Training& training, MethodOptions& options, double factor) {
  const std::string value =
      options.group_weights.empty()
          ? groups_by_size(training)[training.group_count() > 1 ? 1 : 0]
          : WeightedValue::parse(options.group_weights[0], "--group-weight").value;
  options.group_weights.resize(std::max<std::size_t>(1, options.group_weights.size()));
  options.group_weights[0] = WeightedValue{value, factor}.text();
}

std::vector<MethodOptions> group_weight_variants(Training& training, const MethodOptions& options) {
  if (!options.group_weights.empty()) return {options};
  std::vector<std::string> values = groups_by_size(training);
  values.resize(std::min<std::size_t>(values.size(), 3));
  std::vector<MethodOptions> variants;
  for (const double factor : {2, 4}) {
    for (const auto& value : values)
      variants.emplace_back(options).group_weights = {WeightedValue{value, factor}.text()};
  }
  return variants;
}

}  // namespace

Method group_weight_method() {
  return {.name = "group-weight",
          .stage = "in",
          .summary = "Weights training rows by their group, whatever their outcome.",
          .options = {"group-weight"},
          .fit = fit_group_weight,
          .variants = group_weight_variants,
          .strength = {"group-weight", set_group_factor, factor_path}};
}

}  // namespace evenhand
