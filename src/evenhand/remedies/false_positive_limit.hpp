#pragma once

#include "evenhand/metrics/slice.hpp"

namespace evenhand {

/// The lowest threshold at which these scores keep the false positive rate at `most` or under.
double threshold_for_fpr(Values scores, const Population& rows, double most);

/// The same for `overfitted` scores, which hide their false positives on these rows. So the labels
/// are replaced by chances, from the `cross_fitted` scores of a similar model. The threshold
/// selects as many likely negatives as that model does at the limit.
double threshold_for_fpr(Values overfitted, Values cross_fitted, const Population& rows,
                         double most);

}  // namespace evenhand
