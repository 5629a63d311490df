#pragma once

#include "evenhand/models/learner.hpp"

namespace evenhand {

/// Stands in for somebody else's model, of which only a column of scores is known. It learns
/// nothing, so only remedies that change the decision rule apply.
std::shared_ptr<const Learner> given_scores_learner();

/// The one scorer that it returns.
std::shared_ptr<const Scorer> given_scores_scorer();

}  // namespace evenhand
