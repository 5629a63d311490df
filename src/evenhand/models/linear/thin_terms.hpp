#pragma once

#include "evenhand/data/headcount.hpp"
#include "evenhand/models/linear/linear_scorer.hpp"

namespace evenhand {

/// A schema withholds what too few of all the training people have. A scorer that was fitted to
/// only some of them, the rows of `table`, may still have coefficients that rest on too few. This
/// is that scorer without them. It must have one set of coefficients.
/// The numeric features that are `barred` lose their slopes too.
std::shared_ptr<const Scorer> without_thin_terms(LinearScorer scorer, const FeatureTable& table,
                                                 const Privacy& privacy, const Rows& barred);

}  // namespace evenhand
