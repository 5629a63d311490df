#include <algorithm>

#include "evenhand/base/declare_option.hpp"
#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/remedies/method.hpp"
#include "evenhand/remedies/weighting.hpp"

namespace evenhand {
namespace {

struct GroupWeightOptions {
  /// Each "V=2".
  std::vector<std::string> weights;

  bool operator==(const GroupWeightOptions&) const = default;
};

Model fit_group_weight(Training& training, const MethodOptions& options) {
  const std::vector<std::string>& weights = options.own.get<GroupWeightOptions>().weights;
  if (weights.empty()) {
    throw InputError("needs_option",
                     "group-weight needs a weight for a group, as in {@group-weight} 'female=2'.");
  }
  Vector factors(2 * training.group_count() + 2, 1.0);
  for (const auto& text : weights) {
    const auto [value, factor] = WeightedValue::parse(text, "group-weight");
    std::fill_n(factors.begin() + 2 * training.find_group(value, "group-weight"), 2, factor);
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
  std::vector<std::string>& weights = options.own.edit<GroupWeightOptions>().weights;
  const std::string value = weights.empty()
                                ? groups_by_size(training)[training.group_count() > 1 ? 1 : 0]
                                : WeightedValue::parse(weights[0], "group-weight").value;
  weights.resize(std::max<std::size_t>(1, weights.size()));
  weights[0] = WeightedValue{value, factor}.text();
}

std::vector<MethodOptions> group_weight_variants(Training& training, const MethodOptions& options) {
  if (!options.own.get<GroupWeightOptions>().weights.empty()) return {options};
  std::vector<std::string> values = groups_by_size(training);
  // Each setting costs a round of cross-validation, and a weight on a smaller group moves little.
  constexpr std::size_t kGroupsTried = 3;
  values.resize(std::min(values.size(), kGroupsTried));
  std::vector<MethodOptions> variants;
  for (const double factor : {2, 4}) {
    for (const auto& value : values)
      variants.emplace_back(options).own.edit<GroupWeightOptions>().weights = {
          WeightedValue{value, factor}.text()};
  }
  return variants;
}

}  // namespace

Method group_weight_method() {
  return {.name = "group-weight",
          .stage = "in",
          .summary = "Weights training rows by their group, whatever their outcome.",
          .options = {own_option("group-weight", "V=W", &GroupWeightOptions::weights,
                                 "group-weight: the weight of a group.",
                                 {.mention = GroupMention::value_and_number})},
          .fit = fit_group_weight,
          .variants = group_weight_variants,
          .strength = {"group-weight", set_group_factor, factor_path}};
}

}  // namespace evenhand
