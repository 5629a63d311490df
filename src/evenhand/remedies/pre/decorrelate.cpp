#include "evenhand/remedies/pre/amount.hpp"

namespace evenhand {
namespace {

// A column's linear fit on the groups is its mean in each group. What is removed is that mean's
// distance from the mean of all.
Model fit_decorrelate(Training& training, const MethodOptions& options) {
  Model model = training.blank_model(options);
  const std::size_t count = training.group_count();
  const Matrix sums =
      training.sample().design_for(model).cell_sums(training.groups(), count, training.weights());
  Vector all(sums.rows());
  for (std::size_t group = 0; group < count; ++group) add_scaled(all, 1, sums.column(group));

  auto shift = std::make_shared<Matrix>(sums.rows(), count + 1);
  for (std::size_t group = 0; group < count; ++group) {
    const Values sum = sums.column(group);  // its last entry, the intercept's, is the weight
    for (std::size_t j = 0; j < sum.size(); ++j) {
      shift->column(group)[j] =
          options.amount.value_or(1) * (sum[j] / sum.back() - all[j] / all.back());
    }
  }
  model.shift = std::move(shift);
  training.train(model, training.weights(), options);
  return model;
}

}  // namespace

Method decorrelate_method() {
  return with_amount({.name = "decorrelate",
                      .stage = "pre",
                      .summary = "Removes from each feature the part that the group predicts.",
                      .fit = fit_decorrelate});
}

}  // namespace evenhand
