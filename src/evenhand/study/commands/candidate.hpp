#pragma once

#include "evenhand/study/evaluator.hpp"

namespace evenhand {

/// How one setting of a method fared in cross-validation.
struct Trial {
  MethodOptions options;
  /// `mean_error` of the cross-validated decisions.
  double error = kInfinity;
  double gap = kInfinity;
  bool meets_limits = false;
  bool nearly_constant = true;
  /// Only for a method that has a penalty.
  std::optional<double> price_of_fairness;
};

/// A method at its best setting, fitted to all the training rows. It has seen no test row.
struct Candidate {
  const Method* method = nullptr;
  /// The chosen setting, and all that could be fitted if there was a choice.
  Trial chosen;
  std::vector<Trial> trials;
  Model model;
  /// Each training row as the model that did not see it decides.
  Judged validation;
  /// Of the grouping that remedies act on.
  Gap gap;
  /// In cross-validation or on the training rows.
  bool nearly_constant = false;
  bool needs_group = false;
  /// False for a method that invents people and that the user did not name.
  bool allowed = true;
};

/// Cross-validates the method's settings and fits the best, or throws a `Refusal`.
Candidate tune_candidate(const Method& method, const Options& given, Evaluator& evaluator);

}  // namespace evenhand
