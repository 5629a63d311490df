#pragma once

#include <functional>
#include <string>
#include <vector>

#include "evenhand/remedies/method.hpp"

namespace evenhand {

/// One setting of a method, judged on training rows by models that did not see them.
struct Validated {
  MethodOptions options;
  /// For the people of `Evaluator::validated`.
  Outcomes outcomes;
  /// Why it could not be fitted in some fold, if it could not.
  std::optional<Message> refusal;
  bool needs_group = false;
};

/// Called for each model as it is fitted; folds may run at the same time.
using FoldVisitor =
    std::function<void(std::size_t variant, std::size_t fold, const Model&, Subset& held_out)>;

/// Runs the variants in order within each of the training rows' folds, so that each fit can start
/// from the one before. Every method is tried on the same folds.
std::vector<Validated> cross_validate(const Method& method, Training& training,
                                      const std::vector<MethodOptions>& variants,
                                      const FoldVisitor& visit = nullptr);

}  // namespace evenhand
