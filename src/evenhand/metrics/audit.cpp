#include "evenhand/metrics/audit.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "evenhand/base/error.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/limits.hpp"
#include "evenhand/metrics/distribution.hpp"
#include "evenhand/metrics/judged.hpp"

namespace evenhand {
namespace {

// Compares the groups of one grouping.
class GroupComparer {
 public:
  GroupComparer(const Population& population, const Outcomes& outcomes, const Slicer& slicer,
                const Grouping& grouping, const AuditSettings& settings)
      : population_(population), outcomes_(outcomes), grouping_(grouping), settings_(settings) {
    const std::size_t strata = population.control ? population.control->size() : 1;
    const std::size_t classes = population.task == Task::multiclass ? population.classes.size() : 1;
    if (grouping.size() * strata * classes > limits::kAuditCells) {
      throw InputError(
          "over_limit",
          "The groups of {}, by stratum and class, make {} cells; the limit is {}. Use {@bands}.",
          quote_all(grouping.columns), count_text(grouping.size() * strata * classes),
          count_text(limits::kAuditCells));
    }
    audit.groups = slicer.slices(grouping.codes, grouping.size());
    if (!population.control) return;
    Buffer<std::int32_t> codes(population.rows);
    for (std::size_t row = 0; row < population.rows; ++row) {
      codes[row] = population.control->codes[row] * grouping.size() + grouping.codes[row];
    }
    std::vector<Slice> slices = slicer.slices(codes, strata * grouping.size());
    audit.strata.resize(strata);
    for (std::size_t at = 0; at < slices.size(); ++at) {
      audit.strata[at / grouping.size()].groups.push_back(std::move(slices[at]));
    }
  }

  GroupComparer(const Population& population, const Outcomes& outcomes, GroupingAudit measured,
                const AuditSettings& settings)
      : audit(std::move(measured)),
        population_(population),
        outcomes_(outcomes),
        grouping_(population.groupings[0]),
        settings_(settings) {}

  void add_gaps() {
    for (const Criterion& criterion : criteria()) {
      if (!applies(criterion)) continue;
      audit.gaps.push_back(gap(criterion, population_.control.has_value(), settings_.confidence));
      if (population_.control)
        audit.pooled_gaps.push_back(gap(criterion, false, settings_.confidence));
    }
  }

  bool applies(const Criterion& criterion) const {
    if (criterion.metrics.empty())
      return population_.task == Task::regression && !outcomes_.decisions.empty();
    const Slice& any = audit.groups.front();
    return (any.classes.empty() ? any : any.classes.front()).find(criterion.metrics[0]) != nullptr;
  }

  // Whether all people of known group have one value. False if only tallies are left of the rows.
  bool all_known_alike(Values values) const {
    if (values.empty()) return false;
    std::optional<double> first;
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (grouping_.groups[grouping_.codes[row]].unknown) continue;
      if (first && values[row] != *first) return false;
      first = values[row];
    }
    return true;
  }

  Gap gap(const Criterion& criterion, bool by_stratum, std::optional<double> confidence) const {
    Gap found = gap_by_intervals(criterion, by_stratum, confidence);
    const bool of_scores = criterion.basis == Criterion::Basis::scores;
    if (!found.lead) return found;
    if (all_known_alike(of_scores ? outcomes_.scores : outcomes_.decisions)) {
      const bool real = population_.task == Task::regression;
      found.withhold_verdict(fmt::format("everybody gets the same {}, so there is nothing to judge",
                                         of_scores || real ? "score" : "decision"));
    } else if (settings_.own_rows && found.verdict == Verdict::within) {
      found.withhold_verdict(
          "the model was fitted to these rows, and may treat new people less evenly");
    }
    return found;
  }

  void add_impacts(std::optional<std::size_t> reference) {
    const double min_group = settings_.policy.min_group;
    const auto impacts_of = [&](const std::vector<Slice>& groups, bool judge_small,
                                double confidence) {
      std::vector<Impact> impacts;
      const bool binary = population_.task == Task::binary;
      for (std::size_t each = 0; each < population_.classes.size(); ++each) {
        std::vector<const Slice*> slices;
        for (const Slice& group : groups) slices.push_back(binary ? &group : &group.classes[each]);
        const Rate rate = binary && each == 0 ? kSelectionRate.complement() : kSelectionRate;
        impacts.push_back(find_impact(slices, grouping_.groups, rate, reference, min_group,
                                      judge_small, confidence));
      }
      return impacts;
    };
    if (audit.strata.empty()) {
      audit.impacts = impacts_of(audit.groups, true, settings_.confidence);
      return;
    }
    const bool judge_small = audit.find("demographic_parity")->too_few_large;
    const double confidence = 1 - (1 - settings_.confidence) / audit.strata.size();
    for (StratumAudit& stratum : audit.strata)
      stratum.impacts = impacts_of(stratum.groups, judge_small, confidence);
    for (std::size_t each = 0; each < population_.classes.size(); ++each) {
      std::vector<const Impact*> by_stratum;
      for (const StratumAudit& stratum : audit.strata) by_stratum.push_back(&stratum.impacts[each]);
      audit.impacts.push_back(lowest_over_strata(by_stratum));
    }
  }

  GroupingAudit audit;

 private:
  Gap gap_by_intervals(const Criterion& criterion, bool by_stratum,
                       std::optional<double> confidence) const {
    Policy policy = settings_.policy.applied_to(grouping_.columns, criterion.name);
    if (criterion.metrics.empty())
      return distribution_gap(outcomes_.decisions, population_, grouping_, by_stratum, policy,
                              confidence);
    std::vector<Family> families;
    for (const auto metric : criterion.metrics) {
      if (!by_stratum) add_families(families, metric, audit.groups, std::nullopt);
      for (std::size_t stratum = 0; by_stratum && stratum < audit.strata.size(); ++stratum)
        add_families(families, metric, audit.strata[stratum].groups, stratum);
    }
    policy.tolerance *= settings_.label_unit;
    return find_gap(criterion, families, grouping_.groups, policy, confidence);
  }

  void add_families(std::vector<Family>& families, std::string_view metric,
                    const std::vector<Slice>& groups, std::optional<std::size_t> stratum) const {
    const std::size_t classes = groups.front().classes.size();
    for (std::size_t each = 0; each < std::max<std::size_t>(classes, 1); ++each) {
      Family& family = families.emplace_back(
          Family{{metric, classes > 0 ? std::optional(each) : std::nullopt, stratum}});
      for (const Slice& group : groups) {
        const Slice& slice = classes > 0 ? group.classes[each] : group;
        const bool absent =
            slice.amount.weight == 0 && (stratum || !population_.expects_every_group);
        family.members.push_back({absent ? nullptr : slice.find(metric), group.people()});
      }
    }
  }

  const Population& population_;
  const Outcomes& outcomes_;
  const Grouping& grouping_;
  const AuditSettings& settings_;
};

// Each of the largest groups against the reference, or else against the largest of all.
std::vector<Abroca> compare_curves(const std::vector<Slice>& groups, const Grouping& grouping,
                                   std::optional<std::size_t> reference, std::uint64_t seed) {
  constexpr std::size_t kMostCompared = 20;
  Rows traced = rows_where(groups.size(), [&](auto group) {
    return !groups[group].roc.points.empty() && !grouping.groups[group].unknown;
  });
  std::ranges::stable_sort(traced, std::greater(),
                           [&](auto group) { return groups[group].amount.people; });
  if (traced.empty()) return {};
  const std::size_t base = reference.value_or(traced.front());
  if (std::erase(traced, base) == 0) return {};
  traced.resize(std::min(traced.size(), kMostCompared));
  std::ranges::sort(traced);
  std::vector<Abroca> compared(traced.size());
  parallel_for(traced.size(), [&](std::size_t at) {
    const Roc& roc = groups[traced[at]].roc;
    compared[at] = {traced[at], base, area_between(roc.points, groups[base].roc.points), kMissing};
    // The test deals out rows, and so does not hold where people have several.
    if (groups[base].persons) return;
    compared[at].p_value =
        std::min(1.0, traced.size() * same_curve_p_value(roc, groups[base].roc, seed));
  });
  return compared;
}

}  // namespace

const Gap* GroupingAudit::find(std::string_view criterion) const {
  const auto found = std::ranges::find(gaps, criterion, &Gap::criterion);
  return found == gaps.end() ? nullptr : &*found;
}

Audit audit_outcomes(const Population& population, const Outcomes& outcomes,
                     const AuditSettings& settings) {
  const Slicer slicer(population, outcomes);
  Audit audit;
  audit.groupings.resize(population.groupings.size());
  parallel_for(
      population.groupings.size() + 1,
      [&](std::size_t task) {
        if (task == 0) {
          audit.overall = std::move(slicer.slices({}, 1).front());
          return;
        }
        const std::size_t at = task - 1;
        GroupComparer comparer(population, outcomes, slicer, population.groupings[at], settings);
        GroupingAudit& result = comparer.audit;
        comparer.add_gaps();
        const auto reference =
            at < settings.references.size() ? settings.references[at] : std::nullopt;
        if (!outcomes.decisions.empty() && population.task != Task::regression) {
          comparer.add_impacts(reference);
        }
        if (settings.compare_curves)
          result.abroca =
              compare_curves(result.groups, population.groupings[at], reference, settings.seed);
        audit.groupings[at] = std::move(result);
      },
      population.rows > 20'000);
  return audit;
}

GroupingAudit compare_slices(const Population& population, GroupingAudit measured,
                             bool with_impacts, const AuditSettings& settings) {
  const Outcomes no_rows;
  GroupComparer comparer(population, no_rows, std::move(measured), settings);
  comparer.add_gaps();
  if (with_impacts) {
    comparer.add_impacts(settings.references.at(0));
  }
  return std::move(comparer.audit);
}

Gap one_gap(const Population& population, const Outcomes& outcomes, std::size_t grouping,
            const Criterion& criterion, const AuditSettings& settings, bool with_limits) {
  const Slicer slicer(population, outcomes);
  return GroupComparer(population, outcomes, slicer, population.groupings[grouping], settings)
      .gap(criterion, population.control.has_value(),
           with_limits ? std::optional(settings.confidence) : std::nullopt);
}

}  // namespace evenhand
