#pragma once

#include <optional>
#include <string>
#include <vector>

#include "evenhand/metrics/criteria.hpp"
#include "evenhand/metrics/gap.hpp"
#include "evenhand/metrics/impact.hpp"
#include "evenhand/metrics/slice.hpp"

namespace evenhand {

struct AuditSettings {
  double confidence = 0.95;
  Policy policy;
  /// What a tolerance of 1 stands for in the label's own units, for regression.
  double label_unit = 1;
  /// For each grouping, the group that impact ratios and ROC curves are compared with, if chosen.
  std::vector<std::optional<std::size_t>> references;
  /// Adds ABROCA and its permutation test, which take longer than all the rest.
  bool compare_curves = false;
  std::uint64_t seed = 0;
  /// Whether the model was fitted to these very rows, which rules out `within`.
  bool own_rows = false;
};

struct Abroca {
  std::size_t group = 0;
  std::size_t reference = 0;
  double area = 0;
  /// Multiplied by the number of groups compared.
  double p_value = 1;
};

struct StratumAudit {
  /// One for each group, including those with nobody in the stratum.
  std::vector<Slice> groups;
  std::vector<Impact> impacts;
};

struct GroupingAudit {
  std::vector<Slice> groups;
  /// With a control column, each is the widest gap within any one stratum.
  std::vector<Gap> gaps;
  std::vector<StratumAudit> strata;
  /// With a control column, the gaps that ignore it.
  std::vector<Gap> pooled_gaps;
  /// One for each class: how often groups get that decision. With a control column, each
  /// group's entry is that of the stratum in which its ratio is lowest.
  std::vector<Impact> impacts;
  std::vector<Abroca> abroca;

  /// Null if the criterion does not apply.
  const Gap* find(std::string_view criterion) const;
};

struct Audit {
  Slice overall;
  std::vector<GroupingAudit> groupings;
};

Audit audit_outcomes(const Population& population, const Outcomes& outcomes,
                     const AuditSettings& settings);

/// Adds the gaps and impact ratios to slices that are already measured, as of pooled groups. The
/// grouping is the first of `population`. Gaps that need the rows themselves are left out.
GroupingAudit compare_slices(const Population& population, GroupingAudit measured,
                             bool with_impacts, const AuditSettings& settings);

/// One grouping's gap, as `audit_outcomes` finds it. Without limits it is quick enough for a
/// search.
Gap one_gap(const Population& population, const Outcomes& outcomes, std::size_t grouping,
            const Criterion& criterion, const AuditSettings& settings, bool with_limits);

}  // namespace evenhand
