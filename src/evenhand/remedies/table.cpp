#include "evenhand/models/linear/linear_learner.hpp"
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

namespace {

std::vector<Method>& method_table() {
  static std::vector<Method> table = {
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
  return table;
}

}  // namespace

std::span<const Method> methods() { return method_table(); }

void add_method(Method method) { method_table().push_back(std::move(method)); }

const Method& baseline_method() { return methods().front(); }

const Method& usual_frontier_method(const Learner& learner, Task task) {
  if (learner.traits().boosts) return find_method(task == Task::binary ? "constrained" : "convex");
  return find_method(&learner == linear_learner().get() ? "convex" : "thresholds");
}

}  // namespace evenhand
