#pragma once

#include <string>
#include <vector>

#include "evenhand/data/bins.hpp"
#include "evenhand/metrics/audit.hpp"

namespace evenhand {

/// The people whose code in one column is from `first` to `last`.
struct Condition {
  std::size_t column = 0;
  std::int32_t first = 0;
  std::int32_t last = 0;

  auto operator<=>(const Condition&) const = default;
};

/// A subgroup that is served worse than everyone else. Its figures come from the confirming half
/// alone, since those of the half on which it was chosen are inflated by the choice.
struct Finding {
  std::vector<Condition> conditions;
  std::string_view metric;
  /// In all rows, and in the metric's denominator in the confirming half.
  double people = 0;
  double confirming_people = 0;
  Estimate inside;
  Estimate outside;
  /// Inside minus outside, with limits that hold for all the subgroups tested at once.
  Interval excess;
};

struct Scan {
  std::vector<std::string_view> metrics;
  std::size_t tested = 0;
  std::vector<Finding> confirmed;
};

/// Searches half of the people for subgroups, over up to three columns, with the most of the harm
/// that the criterion is about, and tests the best few on the other half. Rows of one person in
/// `people` stay together.
Scan scan_subgroups(const Subjects& subjects, Values decisions, const std::vector<Binned>& columns,
                    Codes people, const Criterion& criterion, const AuditSettings& settings);

}  // namespace evenhand
