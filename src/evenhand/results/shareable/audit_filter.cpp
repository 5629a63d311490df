#include "evenhand/results/shareable/audit_filter.hpp"

#include "evenhand/metrics/change.hpp"

namespace evenhand {

namespace {

// The functions below are given only sets of people that the plan lets through, and copy the
// members that are known to rest on the whole of such a set.

SliceResult allowed_slice(const SliceResult& slice, double least) {
  SliceResult shown{.people = slice.people,
                    .weight = slice.weight,
                    .counts = slice.counts,
                    .metrics = slice.metrics,
                    .of_class = slice.of_class,
                    .roc = slice.roc,
                    .missing = slice.missing,
                    .by_person = slice.by_person};
  for (const SliceResult& each : slice.classes) shown.classes.push_back(allowed_slice(each, least));
  shown.calibration = large_entries(slice.calibration, least,
                                    [](const CalibrationResult& bin) { return bin.people; });
  return shown;
}

std::vector<GroupResult> allowed_groups(const std::vector<GroupResult>& groups, double least) {
  std::vector<GroupResult> shown;
  for (const GroupResult& group : groups)
    shown.push_back({group, allowed_slice(group, least), group.unknown, group.is_protected});
  return shown;
}

Named<GapResult> allowed_gaps(const Named<GapResult>& gaps) {
  Named<GapResult> shown;
  for (const auto& [criterion, gap] : gaps) {
    const SpreadResult widest{gap, gap.metric, gap.of_class, gap.stratum, gap.highest, gap.lowest};
    GapResult kept{widest, gap.verdict,         gap.tolerance, gap.rows_needed, gap.left_out,
                   {},     gap.within_as_shown, gap.ratio,     gap.ratio_limit};
    if (const auto& lead = gap.lead)
      kept.lead = {*lead,       lead->scale,   lead->metric,  lead->higher,
                   lead->lower, lead->stratum, lead->of_class};
    shown.emplace_back(criterion, std::move(kept));
  }
  return shown;
}

ImpactResult allowed_impact(const ImpactResult& impact) {
  ImpactResult shown{impact.outcome, impact.reference};
  for (const ImpactResult::Entry& group : impact.groups)
    shown.groups.push_back(
        {group, group.rate, group.ratio, group.below_four_fifths, group.p_value});
  return shown;
}

GroupingResult allowed_grouping(const GroupingResult& grouping, double least) {
  GroupingResult shown{.columns = grouping.columns,
                       .groups = allowed_groups(grouping.groups, least),
                       .gaps = allowed_gaps(grouping.gaps),
                       .control = grouping.control,
                       .pooled_gaps = allowed_gaps(grouping.pooled_gaps),
                       .unknown = grouping.unknown};
  for (const StratumResult& stratum : grouping.strata) {
    // One that has nobody in these rows may have a single person in others.
    const bool has_people = std::ranges::any_of(
        stratum.groups, [](const GroupResult& group) { return group.people > 0; });
    if (!has_people) continue;
    shown.strata.push_back({stratum, allowed_groups(stratum.groups, least), stratum.gaps});
    for (const ImpactResult& impact : stratum.impact)
      shown.strata.back().impact.push_back(allowed_impact(impact));
  }
  for (const ImpactResult& impact : grouping.impact) shown.impact.push_back(allowed_impact(impact));
  for (const AbrocaResult& pair : grouping.abroca)
    shown.abroca.push_back({pair.group, pair.reference, pair.area, pair.p_value});
  return shown;
}

}  // namespace

AuditFilter::AuditFilter(const AuditResult& first, Groupings told, const TypedResult& whole,
                         const Question& question, double least)
    : told_(told),
      whole_(whole),
      question_(question),
      least_(least),
      people_(first.overall.people) {
  if (people_ < least) return;
  plans_ = plan_pools(first, least, question.criteria);
  for (std::size_t at = 0; at < plans_.size(); ++at) pools_any_ |= tells(at) && plans_[at].alters;
}

bool AuditFilter::is_required(std::size_t grouping) const {
  return std::ranges::count(question_.required_groupings, grouping) > 0;
}

bool AuditFilter::tells(std::size_t grouping) const {
  return told_ == Groupings::all || is_required(grouping);
}

bool AuditFilter::pools_remedied() const {
  return question_.remedy_grouping &&
         std::ranges::any_of(question_.required_groupings,
                             [&](std::size_t at) { return plans_.at(at).alters; });
}

bool AuditFilter::shows_levelling(std::size_t grouping, bool unpooled, const ShownAudit& before,
                                  const ShownAudit& after) const {
  if (!plans_[grouping].alters) return unpooled;
  const GroupingAudit& then = before.remedy_pools.at(grouping);
  return std::ranges::any_of(question_.criteria, [&](const std::string& criterion) {
    return then.find(criterion) != nullptr &&
           levels_down(find_criterion(criterion), then, after.remedy_pools.at(grouping),
                       question_.policy.effect);
  });
}

ShownAudit AuditFilter::show(const AuditResult& audit) const {
  ShownAudit shown{{.overall = allowed_slice(audit.overall, least_),
                    .groupings = std::vector<GroupingResult>(plans_.size()),
                    .threshold = audit.threshold,
                    .capacity = audit.capacity,
                    .places = audit.places}};
  if (const auto& plain = audit.no_model)
    shown.result.no_model = {plain->rule, plain->metrics, plain->reached};
  for (std::size_t at = 0; at < plans_.size(); ++at) {
    if (!tells(at)) continue;
    const GroupingResult& grouping = audit.groupings.at(at);
    if (!plans_[at].alters) {
      shown.result.groupings[at] = allowed_grouping(grouping, least_);
      continue;
    }
    PooledGrouping pooled =
        pool_grouping(grouping, plans_[at], audit.overall, whole_.outcomes, question_);
    shown.result.groupings[at] = allowed_grouping(pooled.result, least_);
    if (is_required(at)) shown.remedy_pools[at] = std::move(pooled.measured);
  }
  return shown;
}

ChangeResult AuditFilter::show(const ChangeResult& change, const ShownAudit& before,
                               const ShownAudit& after) const {
  ChangeResult shown{.rows = change.rows,
                     .squared_error = change.squared_error,
                     .accuracy = change.accuracy,
                     .cost = change.cost,
                     .balanced_accuracy = change.balanced_accuracy,
                     .tpr = change.tpr};
  if (change.groups.empty()) return shown;
  shown.groups = pool_changes(change.groups, plans_[*question_.remedy_grouping]);
  if (change.groupings.empty())
    shown.levels_down =
        shows_levelling(*question_.remedy_grouping, change.levels_down, before, after);
  for (std::size_t at = 0; at < change.groupings.size(); ++at) {
    const ChangeResult::Grouping& whole = change.groupings[at];
    const std::size_t position = question_.required_groupings.at(at);
    shown.groupings.push_back({whole.columns, pool_changes(whole.groups, plans_[position]),
                               shows_levelling(position, whole.levels_down, before, after)});
    shown.levels_down |= shown.groupings.back().levels_down;
  }
  return shown;
}

}  // namespace evenhand
