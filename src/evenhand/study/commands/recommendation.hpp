#pragma once

#include "evenhand/study/commands/candidate.hpp"

namespace evenhand {

struct Advice {
  /// A position among the candidates.
  std::optional<std::size_t> chosen;
  Recommendation::Status status;
  Message reason;
  bool confirmed = false;
  /// The best remedy of the other kind, with or without the group; or the best of all, if the
  /// baseline stays for want of evidence.
  std::optional<std::size_t> alternative;
  Recommendation::Obstacle obstacle = Recommendation::Obstacle::none;
};

/// What docs/advice.md says, from cross-validation alone. The baseline is the first candidate.
Advice recommend(const std::vector<Candidate>& candidates, const Evaluator& evaluator);

}  // namespace evenhand
