#pragma once

#include <map>
#include <string>

#include "evenhand/analyses/units.hpp"
#include "evenhand/study/model_file/saved_model.hpp"

/// Whether the data that a model is given is like the data that trained it.
namespace evenhand {

/// What was unfamiliar in some rows. Those of several batches, or machines, add up.
struct InputCounts {
  struct OfColumn {
    double empty = 0;
    /// Rows with a value, or without one, that training seldom or never saw.
    double unseen = 0;
    /// Rows with a category that training knows by name.
    double known = 0;
    double outsized = 0;
    MagnitudeCounts magnitudes;
  };

  double rows = 0;
  /// Rows of a group that the model does not know.
  double strangers = 0;
  std::map<std::string, OfColumn> columns;

  void add(const InputCounts& more);
};

/// Counts the columns of a batch that holds the model's inputs, or its score column.
InputCounts count_inputs(const SavedModel& saved, const Cohort& batch);

/// Notes what training never saw. Refuses rows that are mostly of unknown groups, and all at once
/// the columns that are plainly in other units or, for `predict`, wholly unseen. The option `trust`
/// names columns that are not refused.
Notes check_inputs(const SavedModel& saved, const InputCounts& counts, Command command,
                   const Options& options);

}  // namespace evenhand
