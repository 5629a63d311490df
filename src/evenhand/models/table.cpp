#include "evenhand/models/learner.hpp"
#include "evenhand/models/linear/linear_learner.hpp"
#include "evenhand/models/trees/tree_learner.hpp"

namespace evenhand {

namespace {

std::vector<std::shared_ptr<const Learner>>& learner_table() {
  static std::vector<std::shared_ptr<const Learner>> table = {
      linear_learner(),
      additive_learner(),
      trees_learner(),
  };
  return table;
}

}  // namespace

std::span<const std::shared_ptr<const Learner>> learners() { return learner_table(); }

void add_learner(std::shared_ptr<const Learner> learner) {
  learner_table().push_back(std::move(learner));
}

}  // namespace evenhand
