#pragma once

#include <optional>
#include <string>
#include <vector>

#include "evenhand/study/panel.hpp"

namespace evenhand {

/// A method at its tuned setting, as cross-validation on the training rows saw it.
struct Contender {
  const Method* method = nullptr;
  Judged validation;
  /// The panel's.
  Gap gap;
  /// `mean_error` of the cross-validated decisions.
  double error = 0;
  bool nearly_constant = false;
  bool needs_group = false;
  /// False for a method that invents people and that the user did not name.
  bool allowed = true;
};

struct Recommendation {
  std::optional<std::size_t> chosen;
  /// "no_remedy_needed", "remedy", "none_meets_bound" or "too_little_data".
  std::string status;
  std::string reason;
};

/// The most accurate contender whose gap meets the tolerance. Among those that cannot be told
/// apart from it, the baseline is preferred, and then one that needs no group. The baseline is
/// the first contender.  No test row has been scored.
Recommendation recommend(const std::vector<Contender>& contenders, const Study& study,
                         const Panel& panel, const MethodOptions& options);

}  // namespace evenhand
