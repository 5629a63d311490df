#pragma once

#include <cstddef>

/// Past one of these, a command refuses. docs/input.md lists them for users.
namespace evenhand::limits {

/// Groups in one column or one intersection, and strata of a control column.
inline constexpr std::size_t kGroups = 10'000;
/// Distinct values of a label or a decision.
inline constexpr std::size_t kClasses = 200;
/// Groups times strata times classes, in one grouping of an audit.
inline constexpr std::size_t kAuditCells = 100'000;
/// Groups that one remedy acts on.
inline constexpr std::size_t kRemedyGroups = 500;
/// Values of one categorical feature.
inline constexpr std::size_t kCategories = 20'000;
/// Columns once features are encoded.
inline constexpr std::size_t kEncodedColumns = 30'000;
/// Numbers held in one matrix of the solver: that of 6,000 columns with no structure.
inline constexpr std::size_t kMatrixEntries = 36'000'000;
/// Rows held in memory at once. Audits of decisions and `predict` stream, and have no limit.
inline constexpr std::size_t kRows = 2'000'000'000;

}  // namespace evenhand::limits
