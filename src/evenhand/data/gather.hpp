#pragma once

#include <functional>
#include <string>
#include <vector>

#include "evenhand/data/cohort.hpp"
#include "evenhand/data/roles.hpp"
#include "evenhand/data/source.hpp"

namespace evenhand {

struct GatherPlan {
  std::vector<Input> inputs;
  /// Keep one row for each distinct combination. Only for cohorts whose columns are all words.
  bool condensed = false;
  /// Runs on each batch, on any thread, before it is kept; what it returns runs in row order.
  /// It may replace the inputs by a score, so that features are never all in memory.
  std::function<InOrder(Cohort&)> digest;
};

struct Gathered {
  Cohort cohort;
  /// Rows from here on came from the second source.
  std::size_t first_source_rows = 0;
  RowCounts row_counts;
  Notes notes;
};

/// Reads the usable rows of `source`, then those of `second` if there is one, and accounts for
/// all others. `roles` is resolved. What an inferred input is follows from its cells in `source`,
/// as docs/values.md says.
Gathered gather(Source& source, Source* second, const Roles& roles, GatherPlan plan);

/// Adds what a source has skipped or noticed, once it has been scanned.
void add_source_facts(const Source& source, RowCounts& row_counts, Notes& notes);

}  // namespace evenhand
