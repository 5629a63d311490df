#pragma once

#include <optional>

#include "evenhand/data/bins.hpp"
#include "evenhand/data/split.hpp"
#include "evenhand/metrics/measure.hpp"

/// What one column gives away about a yes-or-no target.
namespace evenhand {

/// The AUC of scores against a 0/1 target.
Measure auc_measure(Values scores, Values target, const RowWeights& row_weights);

/// The AUC on the test rows of the target's rate in each bin of the training rows.
Measure held_out_auc(const Binned& column, Values target, const RowWeights& row_weights,
                     const Split& split);

/// A bin that holds much of one class and little of the other.
struct Giveaway {
  std::size_t bin = 0;
  /// The class, 0 or 1, and the people of it and of the other who are in the bin.
  int of_class = 0;
  double people = 0;
  double class_people = 0;
  double other_people = 0;
};

/// The strongest bin with at least a third of a class, and at most an eighth that share of the
/// other class even at the limits of their intervals.
std::optional<Giveaway> find_giveaway(const Binned& column, Values target,
                                      const RowWeights& row_weights);

/// Whether a column's numbers look like codes: a few whole numbers that lie far apart, or whose
/// frequencies jump about. Those of a count or a measurement change smoothly.
bool looks_like_codes(const Column& column);

}  // namespace evenhand
