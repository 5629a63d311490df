#include "evenhand/results/figure.hpp"

#include <algorithm>
#include <array>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"

namespace evenhand {

namespace {

constexpr std::array<std::string_view, 29> kMetricNames = {"",
                                                           "share",
                                                           "base_rate",
                                                           "selection_rate",
                                                           "accuracy",
                                                           "tpr",
                                                           "fpr",
                                                           "tnr",
                                                           "fnr",
                                                           "ppv",
                                                           "npv",
                                                           "balanced_accuracy",
                                                           "average_odds",
                                                           "f1",
                                                           "auc",
                                                           "brier",
                                                           "log_loss",
                                                           "mean_label",
                                                           "mean_prediction",
                                                           "mean_error",
                                                           "mae",
                                                           "rmse",
                                                           "distribution",
                                                           "squared_error",
                                                           "error_rate",
                                                           "non_selection_rate",
                                                           "false_discovery_rate",
                                                           "cost",
                                                           "impact_ratio"};
static_assert(kMetricNames.size() == static_cast<std::size_t>(Metric::impact_ratio) + 1);

}  // namespace

std::string_view metric_name(Metric metric) { return kMetricNames[static_cast<int>(metric)]; }

Metric find_metric(std::string_view name) {
  const auto* found = std::ranges::find(kMetricNames, name);
  if (found == kMetricNames.end())
    throw InputError("unknown_name", "There is no metric {}.", quote(name));
  return static_cast<Metric>(found - kMetricNames.begin());
}

}  // namespace evenhand
