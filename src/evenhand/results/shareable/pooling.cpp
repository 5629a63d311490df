#include "evenhand/results/shareable/pooling.hpp"

#include <algorithm>

#include "evenhand/metrics/judged.hpp"
#include "evenhand/results/from_audit.hpp"

namespace evenhand {

namespace {

Amount amount_of(const SliceResult& slice) {
  if (!slice.weighted()) return {slice.people, slice.people, slice.people};
  return {slice.people, slice.weight, slice.squared_weight};
}

// A label or a decision that is not known counts as negative.
void add_counts(Confusion& sum, const SliceResult& slice) {
  constexpr std::pair<double Counts::*, Cell> kCells[] = {
      {&Counts::tn, kTn},           {&Counts::fp, kFp},        {&Counts::fn, kFn},
      {&Counts::tp, kTp},           {&Counts::negatives, kTn}, {&Counts::positives, kFn},
      {&Counts::not_selected, kTn}, {&Counts::selected, kFp}};
  const Counts weights = slice.counts.value_or(Counts());
  const Counts people = slice.people_counts.value_or(weights);
  const Counts squares = slice.squared_counts.value_or(weights);
  bool counted = false;
  for (const auto& [member, cell] : kCells) {
    if (std::isnan(weights.*member)) continue;
    sum.by_cell[cell].add({people.*member, weights.*member, squares.*member});
    counted = true;
  }
  if (!counted) sum.by_cell[kTn].add(amount_of(slice));
}

Group group_of(const GroupId& id) {
  Group group{{}, id.name};
  for (const auto& value : id.values)
    group.values.push_back({value.value_or(""), value.value_or("")});
  return group;
}

// Stands in for the people of an audit, of whom only the tallies are left.
class Remeasurer {
 public:
  Remeasurer(const SliceResult& overall, const std::vector<OutcomeResult>& outcomes)
      : classes_(std::max<std::size_t>(1, overall.classes.size())), by_person_(overall.by_person) {
    if (!overall.sums.empty()) population.task = Task::regression;
    if (!overall.classes.empty()) population.task = Task::multiclass;
    for (const OutcomeResult& each : outcomes)
      population.classes.push_back({each.values, each.name});
    // Only whether these are empty is read.
    const auto& metrics = (overall.classes.empty() ? overall : overall.classes[0]).metrics;
    if (metrics.has(Metric::base_rate) || metrics.has(Metric::mean_label))
      population.labels.assign(1, 0);
    if (metrics.has(Metric::selection_rate) || metrics.has(Metric::mean_prediction))
      outcomes_.decisions.assign(1, 0);
    for (std::size_t at = 0; at < overall.sums.size(); ++at)
      everybody_.at(at).merge(overall.sums[at]);
    if (overall.weighted()) population.row_weights.squares.assign(1, 0);
  }

  Slice measure(const std::vector<GroupResult>& groups,
                const std::vector<std::size_t>& members) const {
    const Slicer slicer(population, outcomes_);
    RealTallies tallies;
    std::vector<Confusion> counts(classes_);
    std::vector<PersonTally> persons(by_person_ ? classes_ : 0);
    for (const auto member : members) {
      const SliceResult& group = groups[member];
      for (std::size_t at = 0; at < group.sums.size(); ++at) tallies.at(at).merge(group.sums[at]);
      for (std::size_t at = 0; at < counts.size(); ++at) {
        const SliceResult& slice = group.classes.empty() ? group : group.classes[at];
        add_counts(counts[at], slice);
        if (slice.person_sums) persons.at(at).merge(*slice.person_sums);
      }
    }
    if (population.task == Task::multiclass) return slicer.class_slice(counts, persons);
    if (population.task == Task::binary) {
      return slicer.decision_slice(counts[0],
                                   population.classes.empty() ? "" : population.classes[1].name,
                                   by_person_ ? persons.data() : nullptr);
    }
    Slice slice = slicer.regression_slice(tallies, everybody_);
    if (by_person_) slice.person_amount = slice.amount;
    return slice;
  }

  Population population;

 private:
  std::size_t classes_;
  bool by_person_;
  RealTallies everybody_;
  Outcomes outcomes_;
};

// A stratum with no cell to show is not named.
void measure_strata(Remeasurer& measurer, GroupingAudit& measured, const GroupingResult& whole,
                    const GroupingPlan& plan) {
  Grouping& control = measurer.population.control.emplace(Grouping{{whole.control}});
  const Slice nobody = measurer.measure({}, {});
  for (std::size_t at = 0; at < plan.cells.size(); ++at) {
    if (std::ranges::count(plan.cells[at], true) == 0) continue;
    const StratumResult& stratum = whole.strata[at];
    control.groups.push_back(group_of(stratum));
    auto& slices = measured.strata.emplace_back().groups;
    for (std::size_t group = 0; group < plan.members.size(); ++group) {
      slices.push_back(plan.cells[at][group] ? measurer.measure(stratum.groups, plan.members[group])
                                             : nobody);
    }
  }
  if (!control.groups.empty()) return;
  control.groups.push_back({{}, "none can be shown"});
  measured.strata.push_back({std::vector(plan.members.size(), nobody)});
}

// The group that the user chose for impact ratios, if it is still there. One that was not chosen
// is the highest, and so differs from one outcome to another.
std::optional<std::size_t> kept_reference(const GroupingResult& whole, const GroupingPlan& plan) {
  if (whole.impact.empty()) return std::nullopt;
  const auto& values = whole.impact[0].reference.values;
  for (const ImpactResult& impact : whole.impact) {
    if (impact.reference.values != values) return std::nullopt;
  }
  for (std::size_t at = 0; at < plan.members.size(); ++at) {
    if (!plan.is_pool(at) && whole.groups[plan.members[at][0]].values == values) return at;
  }
  return std::nullopt;
}

Named<MissingResult> pooled_missing(const GroupingResult& whole,
                                    const std::vector<std::size_t>& members) {
  Named<MissingResult> pooled;
  for (const auto& [column, first] : whole.groups[members[0]].missing) {
    double count = 0;
    for (const auto member : members) count += whole.groups[member].missing[column].count;
    pooled.emplace_back(column, MissingResult{{}, count});
  }
  return pooled;
}

// What tallies cannot give is kept for the groups that stand alone.
void carry_over_groups(GroupingResult& pooled, const GroupingResult& whole,
                       const GroupingPlan& plan) {
  for (std::size_t at = 0; at < plan.members.size(); ++at) {
    GroupResult& group = pooled.groups[at];
    if (plan.is_pool(at)) {
      group.missing = pooled_missing(whole, plan.members[at]);
      continue;
    }
    const GroupResult& alone = whole.groups[plan.members[at][0]];
    group.roc = alone.roc;
    group.calibration = alone.calibration;
    group.missing = alone.missing;
    for (const Metric metric : {Metric::auc, Metric::brier, Metric::log_loss}) {
      if (alone.metrics.has(metric)) group.metrics.emplace_back(metric, alone.metrics[metric]);
    }
  }
  const auto stands_alone = [&](const GroupId& group) {
    return std::ranges::count(pooled.groups, group.values, &GroupResult::values) > 0;
  };
  for (const AbrocaResult& pair : whole.abroca) {
    if (stands_alone(pair.group) && stands_alone(pair.reference)) pooled.abroca.push_back(pair);
  }
}

// Whatever the hidden groups' own figures are, the rest cannot speak for them.
void qualify_gaps(Named<GapResult>& pooled, const Named<GapResult>& whole) {
  for (auto& [criterion, gap] : pooled) {
    const GapResult& own = whole[criterion];
    if (own.defined() && own.reason && gap.defined() && gap.verdict != Verdict::exceeds) {
      gap.verdict = Verdict::inconclusive;
      gap.reason = own.reason;
      gap.rows_needed = kNoFigure;
    }
    if (gap.verdict != Verdict::within) continue;
    gap.verdict = Verdict::inconclusive;
    gap.within_as_shown = true;
  }
  for (const auto& [criterion, gap] : whole) {
    if (pooled.has(criterion)) continue;
    GapResult withheld;
    withheld.reason = "it cannot be given without revealing a small group";
    withheld.metric = gap.metric;
    pooled.emplace_back(criterion, std::move(withheld));
  }
}

// Whether every group and cell that the plan hides is one that gaps leave out in any case.
bool hides_only_unjudged(const GroupingResult& whole, const GroupingPlan& plan, double min_group) {
  const auto is_judged = [&](const GroupResult& group) {
    return !group.unknown && group.people > 0 && reaches(group.people, min_group);
  };
  for (std::size_t at = 0; at < plan.members.size(); ++at) {
    for (const auto member : plan.members[at]) {
      if (plan.is_pool(at) && is_judged(whole.groups[member])) return false;
      for (std::size_t stratum = 0; stratum < plan.cells.size(); ++stratum) {
        if (!plan.cells[stratum][at] && is_judged(whole.strata[stratum].groups[member]))
          return false;
      }
    }
  }
  return true;
}

// A gap that rests only on groups that are shown stays as it is, so that the report has the same
// verdict and lead as the terminal. The pool stands for the hidden groups that it leaves out.
void restore_gaps(Named<GapResult>& pooled, const Named<GapResult>& whole,
                  const GroupingResult& shown, const GroupingPlan& plan, double min_group) {
  for (auto& [criterion, gap] : pooled) {
    const GapResult& own = whole[criterion];
    if (own.judges_small || !own.defined()) continue;
    gap = own;
    std::erase_if(gap.left_out, [&](const LeftOutGroup& group) {
      return std::ranges::count(shown.groups, group.values, &GroupResult::values) == 0;
    });
    if (!plan.pool_name.empty())
      gap.left_out.push_back({{{}, plan.pool_name},
                              too_few_to_judge(min_group) + " in each, or the group is not known"});
  }
}

// Whether both groups of a comparison are shown as they are, in its stratum if it has one.
bool shows(const LeadResult& lead, const GroupingResult& whole, const GroupingPlan& plan) {
  const auto is_shown = [&](const GroupId& group) {
    for (std::size_t at = 0; at < plan.members.size(); ++at) {
      if (plan.is_pool(at) || whole.groups[plan.members[at][0]].values != group.values) continue;
      if (!lead.stratum) return true;
      const auto stratum =
          std::ranges::find(whole.strata, lead.stratum->values, &StratumResult::values);
      return static_cast<bool>(plan.cells[stratum - whole.strata.begin()][at]);
    }
    return false;
  };
  return is_shown(lead.lower) && is_shown(lead.higher);
}

// Where a judged group is pooled, the widest gap is of the groups as shown. The comparison that
// decides the verdict can still be the terminal's.
void restore_leads(Named<GapResult>& pooled, const GroupingResult& whole,
                   const GroupingPlan& plan) {
  for (auto& [criterion, gap] : pooled) {
    const GapResult& own = whole.gaps[criterion];
    if (!own.lead || !gap.lead || !shows(*own.lead, whole, plan)) continue;
    if (own.verdict != Verdict::exceeds && own.verdict != gap.verdict) continue;
    gap.lead = own.lead;
    gap.verdict = own.verdict;
    gap.reason = own.reason;
    gap.rows_needed = own.rows_needed;
    gap.within_as_shown = false;
  }
}

bool pool_has(const GroupingResult& whole, const GroupingPlan& plan, bool GroupResult::* flag) {
  return !plan.pool_name.empty() &&
         std::ranges::any_of(plan.members.back(),
                             [&](std::size_t member) { return whole.groups[member].*flag; });
}

}  // namespace

PooledGrouping pool_grouping(const GroupingResult& grouping, const GroupingPlan& plan,
                             const SliceResult& overall, const std::vector<OutcomeResult>& outcomes,
                             const Question& question) {
  Remeasurer measurer(overall, outcomes);
  Grouping& pools = measurer.population.groupings.emplace_back(Grouping{grouping.columns});
  const double min_group = question.policy.min_group;
  const bool hides_unjudged = hides_only_unjudged(grouping, plan, min_group);
  GroupingAudit measured;
  for (std::size_t at = 0; at < plan.members.size(); ++at) {
    const GroupResult& first = grouping.groups[plan.members[at][0]];
    Group group{group_of(first).values, first.name, first.unknown, first.is_protected};
    if (plan.is_pool(at)) {
      // It has no values, so that it is taken for no group of the file. Made of groups that are not
      // judged, it is set aside as people of unknown group are.
      const bool aside =
          hides_unjudged && std::ranges::none_of(question.criteria, [&](const auto& criterion) {
            return grouping.gaps[criterion].judges_small;
          });
      group = {{}, plan.pool_name, aside, pool_has(grouping, plan, &GroupResult::is_protected)};
    }
    pools.groups.push_back(std::move(group));
    measured.groups.push_back(measurer.measure(grouping.groups, plan.members[at]));
  }
  if (!grouping.control.empty()) measure_strata(measurer, measured, grouping, plan);

  AuditSettings settings{
      .confidence = question.confidence, .policy = question.policy, .references = {std::nullopt}};
  // For a real label the gaps have their tolerances in the label's own units.
  if (question.task == Task::regression) {
    settings.policy.own_tolerances.clear();
    for (const auto& [criterion, gap] : grouping.gaps)
      settings.policy.own_tolerances.push_back({"", criterion, gap.tolerance});
  }
  if (question.has_reference) settings.references[0] = kept_reference(grouping, plan);
  Audit audit{.overall = {amount_of(overall)}};
  audit.groupings.push_back(
      compare_slices(measurer.population, std::move(measured), !grouping.impact.empty(), settings));

  GroupingResult pooled =
      std::move(audit_result(audit, measurer.population, settings, false).groupings[0]);
  qualify_gaps(pooled.gaps, grouping.gaps);
  restore_leads(pooled.gaps, grouping, plan);
  if (hides_unjudged) {
    restore_gaps(pooled.gaps, grouping.gaps, pooled, plan, min_group);
    restore_gaps(pooled.pooled_gaps, grouping.pooled_gaps, pooled, plan, min_group);
  }
  pooled.unknown = pool_has(grouping, plan, &GroupResult::unknown) ? kNoFigure : grouping.unknown;
  if (!plan.pool_name.empty()) pooled.groups.back().unknown = false;
  carry_over_groups(pooled, grouping, plan);
  return {std::move(pooled), std::move(audit.groupings[0])};
}

std::vector<ChangeResult::Group> pool_changes(const std::vector<ChangeResult::Group>& groups,
                                              const GroupingPlan& plan) {
  using Changed = ChangeResult::Group;
  std::vector<Changed> pooled;
  for (std::size_t at = 0; at < plan.members.size(); ++at) {
    const GroupId& first = groups[plan.members[at][0]];
    Changed sum{plan.is_pool(at) ? GroupId{{}, plan.pool_name} : first};
    for (const auto figure : {&Changed::people, &Changed::gain, &Changed::lose,
                              &Changed::newly_selected, &Changed::no_longer_selected}) {
      sum.*figure = 0;
      for (const auto member : plan.members[at]) sum.*figure += groups[member].*figure;
    }
    pooled.push_back(std::move(sum));
  }
  return pooled;
}

}  // namespace evenhand
