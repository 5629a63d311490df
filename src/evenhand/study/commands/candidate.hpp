#pragma once

#include "evenhand/study/evaluator.hpp"

namespace evenhand {

/// One gap that must meet its limits.
struct Requirement {
  std::size_t grouping;
  const Criterion* criterion;
};

/// Each criterion in each grouping that a remedy must hold for.
std::vector<Requirement> requirements_of(const StudyData& data);

/// How the worst of some gaps stands to its limits, from best to worst.
enum class Compliance { surely_within, within_half, within, beyond };

/// How one setting of a method fared in cross-validation.
struct Trial {
  MethodOptions options;
  /// `mean_error` of the cross-validated decisions.
  double error = kInfinity;
  /// That of the first requirement.
  double gap = kInfinity;
  double share_of_limits = kInfinity;
  Compliance standing = Compliance::beyond;
  /// See `keeps_lead`.
  bool useful = false;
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
  /// One for each requirement.
  std::vector<Gap> gaps;
  /// In cross-validation or on the training rows.
  bool nearly_constant = false;
  bool needs_group = false;
  /// False for a method that invents people and that the user did not name.
  bool allowed = true;
};

/// Cross-validates the method's settings and fits the best, or throws a `Refusal`. `baseline`
/// is null for the baseline itself.
Candidate tune_candidate(const Method& method, const Options& given, Evaluator& evaluator,
                         const Candidate* baseline);

}  // namespace evenhand
