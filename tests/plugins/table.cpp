// The toys' rows in the tables of learners and of methods.

#include "evenhand/remedies/method.hpp"

namespace evenhand {

std::shared_ptr<const Learner> bin_learner();
Method blend_method();

namespace {

[[maybe_unused]] const bool kAdded = [] {
  add_learner(bin_learner());
  add_method(blend_method());
  return true;
}();

}  // namespace

}  // namespace evenhand
