#pragma once

#include <string_view>

#include "evenhand/data/roles.hpp"
#include "evenhand/models/linear/design.hpp"

namespace evenhand {

/// The rows between whose groups a penalty is taken.
struct PairedRows {
  Task task;
  /// Without a shift.
  const Design& design;
  /// 0 or 1, or standardised real values.
  Values labels;
  Values weights;
  Codes groups;
  std::size_t group_count;
};

/// The matrix M for which w'Mw is the penalty of Berk et al. (2017), "individual", "group" or
/// "hybrid", over all pairs of rows, at a cost linear in the rows. It is the mean over the pairs
/// of groups that have rows. With `separate`, w holds each group's coefficients in turn.
Symmetric pair_penalty(std::string_view kind, const PairedRows& rows, bool separate);

/// For rows whose design is the one column `scores`: Ms, where s'Ms is that penalty of any scores
/// s.
Buffer<double> pair_penalty_times(std::string_view kind, const PairedRows& rows, Values scores);

}  // namespace evenhand
