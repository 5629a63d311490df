#include "evenhand/metrics/criteria.hpp"

#include "evenhand/base/named.hpp"

namespace evenhand {

std::span<const Criterion> criteria() {
  using enum Criterion::Basis;
  static const std::vector<Criterion> kAll = {
      {"equal_opportunity", decisions, true, {"tpr"}, {kTpr}, {true}},
      {"predictive_equality", decisions, true, {"fpr"}, {kFpr}, {false}},
      {"equalized_odds", decisions, true, {"tpr", "fpr"}, {kTpr, kFpr}, {true, false}},
      {"average_odds", decisions, true, {"average_odds"}, {}, {true}},
      {"demographic_parity", decisions, false, {"selection_rate"}, {kSelectionRate}, {true}},
      {"predictive_parity", decisions, true, {"ppv"}, {kPpv}, {true}},
      {"accuracy_parity", decisions, true, {"accuracy"}, {kAccuracy}, {true}},
      {"auc_parity", scores, true, {"auc"}, {}, {true}},
      {"mean_parity", regression, false, {"mean_prediction"}, {}, {true}},
      {"error_parity", regression, true, {"rmse"}, {}, {false}},
      {"distribution_parity", regression, false},
  };
  return kAll;
}

const Criterion& find_criterion(std::string_view name) {
  return find_named(criteria(), name, "criterion");
}

}  // namespace evenhand
