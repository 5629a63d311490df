#include "evenhand/remedies/method.hpp"

namespace evenhand {

Method oversample_method();
Method reweigh_method();
Method decorrelate_method();
Method repair_method();
Method class_weight_method();
Method group_weight_method();
Method convex_method();
Method constrained_method();
Method flip_method();
Method thresholds_method();

std::span<const Method> methods() {
  static const std::vector<Method> kAll = {
      {.name = "baseline",
       .summary = "No remedy.",
       .needs = {.groups = false, .training = false},
       .fit = [](Training& training,
                 const MethodOptions& options) { return training.baseline(options); }},
      oversample_method(),
      reweigh_method(),
      decorrelate_method(),
      repair_method(),
      class_weight_method(),
      group_weight_method(),
      convex_method(),
      constrained_method(),
      flip_method(),
      thresholds_method(),
  };
  return kAll;
}

}  // namespace evenhand
