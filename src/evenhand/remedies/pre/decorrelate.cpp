#include "evenhand/models/linear/encoder.hpp"
#include "evenhand/remedies/pre/amount.hpp"

#include <cmath>

namespace evenhand {
namespace {

// For each group and encoded column: whether its mean rests on enough people to be kept.
std::vector<std::vector<bool>> shiftable(Training& training, const FeatureTable& table,
                                         std::size_t columns) {
  std::vector<std::vector<bool>> allowed;
  for (std::size_t group = 0; group < training.group_count(); ++group)
    allowed.emplace_back(columns, !training.is_small(group));
  const Privacy privacy = training.privacy();
  const std::shared_ptr<const Encoder> encoder = encoder_of(table);
  for (std::size_t at = 0; at < table.features().size(); ++at) {
    const Feature& feature = table.features()[at];
    if (!feature.numeric) continue;
    const Buffer<double> values = table.numbers(at);
    std::vector<Headcount> unusual(allowed.size(), Headcount(privacy));
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (!std::isnan(values[row]) && values[row] != feature.median)
        unusual[training.groups()[row]].add(row);
    }
    for (std::size_t group = 0; group < allowed.size(); ++group) {
      if (unusual[group].too_few()) allowed[group][encoder->column_of(at)] = false;
    }
  }
  return allowed;
}

// A column's linear fit on the groups is its mean in each group. What is removed is that mean's
// distance from the mean of all that are shifted: with others in it, the shifts would add up to
// theirs.
Model fit_decorrelate(Training& training, const MethodOptions& options) {
  Model model = training.blank_model(options);
  const std::size_t count = training.group_count();
  const FeatureTable table = training.features();
  const Matrix sums = encode(table).cell_sums(training.groups(), count, training.weights());
  const auto allowed = shiftable(training, table, sums.rows());
  // The last entry of a group's sums, the intercept's, is its weight.
  const auto weight_of = [&](std::size_t group) { return sums.column(group).back(); };

  auto shift = std::make_shared<Matrix>(sums.rows(), count + 1);
  for (std::size_t j = 0; j < sums.rows(); ++j) {
    const Rows groups = rows_where(count, [&](auto group) { return allowed[group][j]; });
    double sum = 0;
    double weight = 0;
    for (const auto group : groups) {
      sum += sums.column(group)[j];
      weight += weight_of(group);
    }
    for (const auto group : groups)
      shift->column(group)[j] =
          amount_of(options) * (sums.column(group)[j] / weight_of(group) - sum / weight);
  }
  model.shift = std::move(shift);
  training.train(model, training.weights(), options);
  return model;
}

Obstacle decorrelate_obstacle(const Dataset& dataset, const MethodOptions& /*options*/) {
  if (dataset.traits().encodes) return std::nullopt;
  return phrase("it shifts encoded features, and this learner reads them as they are");
}

}  // namespace

Method decorrelate_method() {
  return with_amount({.name = "decorrelate",
                      .stage = "pre",
                      .summary = "Removes from each feature the part that the group predicts.",
                      .fit = fit_decorrelate,
                      .obstacle = decorrelate_obstacle});
}

}  // namespace evenhand
