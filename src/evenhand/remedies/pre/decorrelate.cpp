#include "evenhand/models/linear/encoder.hpp"
#include "evenhand/remedies/pre/amount.hpp"

namespace evenhand {
namespace {

// A column's linear fit on the groups is its mean in each group. What is removed is that mean's
// distance from the mean of all.
Model fit_decorrelate(Training& training, const MethodOptions& options) {
  Model model = training.blank_model(options);
  const std::size_t count = training.group_count();
  const Matrix sums =
      encode(training.features()).cell_sums(training.groups(), count, training.weights());
  Vector all(sums.rows());
  for (std::size_t group = 0; group < count; ++group) add_scaled(all, 1, sums.column(group));

  auto shift = std::make_shared<Matrix>(sums.rows(), count + 1);
  for (std::size_t group = 0; group < count; ++group) {
    const Values sum = sums.column(group);  // its last entry, the intercept's, is the weight
    for (std::size_t j = 0; j < sum.size(); ++j) {
      shift->column(group)[j] = amount_of(options) * (sum[j] / sum.back() - all[j] / all.back());
    }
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
