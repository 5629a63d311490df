#pragma once

#include "evenhand/study/commands/candidate.hpp"

namespace evenhand {

struct Advice {
  /// A position among the candidates.
  std::optional<std::size_t> chosen;
  Recommendation::Status status;
  Message reason;
};

/// The most accurate candidate whose gap meets the limits. Among those that cannot be told
/// apart from it, the baseline is preferred, and then one that needs no group. The baseline is
/// the first candidate.
Advice recommend(const std::vector<Candidate>& candidates, const StudyData& data);

}  // namespace evenhand
