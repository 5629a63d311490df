#include "evenhand/results/from_audit.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/parallel.hpp"
#include "evenhand/base/text.hpp"

namespace evenhand {

namespace {

// Enough for a smooth line on a chart.
constexpr std::size_t kRocSteps = 50;
constexpr std::size_t kGroupsWorthThreads = 64;

double two_figures_up(double number) {
  const double unit = std::pow(10, std::max(0.0, std::floor(std::log10(number)) - 1));
  return std::ceil(number / unit) * unit;
}

Counts counts_of(const Slice& slice, double Amount::* part) {
  const auto in = [&](Cells set) { return slice.counts->in(set).*part; };
  const bool labelled = slice.find(kBaseRate.name) != nullptr;
  const bool decided = slice.find(kSelectionRate.name) != nullptr;
  if (labelled && decided) return {in(cells(kTp)), in(cells(kFp)), in(cells(kTn)), in(cells(kFn))};
  if (decided) return {.selected = in(kSelected), .not_selected = in(kUnselected)};
  if (labelled) return {.positives = in(kPositives), .negatives = in(kNegatives)};
  return {};
}

// A group's share of everybody, as the base rate of being in it.
Measure share_measure(const Amount& group, const Amount& everybody) {
  Confusion inside;
  inside.by_cell[kTp] = group;
  inside.by_cell[kTn] = everybody;
  inside.by_cell[kTn].add(group, -1);
  if (inside.by_cell[kTn].people < 0.5) inside.by_cell[kTn] = {};
  return rate_measure(kBaseRate, inside, "");
}

// Each criterion's widest part in one stratum, with the limits that hold across all strata.
Named<Figure> stratum_gaps(const std::vector<Gap>& gaps, std::size_t stratum) {
  Named<Figure> by_name;
  for (const Gap& gap : gaps) {
    Estimate widest{.reason = "fewer than two groups have a value"};
    for (const Spread& part : gap.parts) {
      if (part.stratum != stratum || !part.estimate.defined()) continue;
      const Interval& mine = part.estimate.interval;
      const Interval& known = widest.interval;
      widest = {{std::fmax(known.value, mine.value), std::fmax(known.low, mine.low),
                 std::fmax(known.high, mine.high)}};
    }
    by_name.emplace_back(gap.criterion, figure_of(widest));
  }
  return by_name;
}

double unknown_people(const std::vector<Slice>& slices, const Grouping& divided) {
  double people = 0;
  for (std::size_t at = 0; at < slices.size(); ++at)
    people += divided.groups[at].unknown ? slices[at].people() : 0;
  return std::round(people);
}

class AuditConverter {
 public:
  AuditConverter(const Population& population, double confidence, bool curves)
      : population_(population), confidence_(confidence), curves_(curves) {}

  SliceResult slice(const Slice& measured) const {
    const bool sampled = population_.row_weights.sampled();
    SliceResult result{std::round(measured.people())};
    result.by_person = measured.person_amount.has_value();
    if (measured.persons) result.person_sums = measured.persons->sums();
    if (sampled) {
      result.weight = measured.amount.weight;
      result.squared_weight = measured.amount.squares;
    }
    if (measured.counts) result.counts = counts_of(measured, &Amount::weight);
    if (measured.counts && sampled) {
      result.people_counts = counts_of(measured, &Amount::people);
      result.squared_counts = counts_of(measured, &Amount::squares);
    }
    if (measured.tallies) {
      for (const MeanTally& tally : *measured.tallies) result.sums.push_back(tally.sums());
    }
    result.metrics.reserve(measured.measures.size() + 2);  // a group's share and impact ratio
    for (const Measure& measure : measured.measures)
      result.metrics.emplace_back(find_metric(measure.name), figure(measure));
    for (std::size_t each = 0; each < measured.classes.size(); ++each) {
      result.classes.push_back(slice(measured.classes[each]));
      result.classes.back().of_class = population_.classes[each].text();
    }
    if (!curves_) return result;
    for (const RocPoint& point : resample(measured.roc.points, kRocSteps))
      result.roc.push_back({point.fpr, point.tpr});
    for (const CalibrationBin& bin : measured.calibration)
      result.calibration.push_back({bin.from, bin.people, bin.mean_score, figure(bin.observed)});
    return result;
  }

  GroupingResult grouping(const GroupingAudit& audit, const Grouping& divided,
                          const Slice& overall) const {
    const Amount everybody = headcount_of(overall);
    GroupingResult result{divided.columns, groups(audit.groups, divided, everybody),
                          gaps(audit.gaps, divided, everybody)};
    add_impact_ratios(result.groups, audit.impacts);
    if (population_.control) {
      result.control = join(population_.control->columns, " and ");
      result.pooled_gaps = gaps(audit.pooled_gaps, divided, everybody);
    }
    for (std::size_t at = 0; at < audit.strata.size(); ++at) {
      Amount in_stratum;
      for (const Slice& group : audit.strata[at].groups) in_stratum.add(headcount_of(group));
      result.strata.push_back(
          {id_of(population_.control->groups[at]),
           groups(audit.strata[at].groups, divided, in_stratum), stratum_gaps(audit.gaps, at),
           impacts(audit.strata[at].impacts, audit.strata[at].groups, divided)});
    }
    result.impact = impacts(audit.impacts, audit.groups, divided);
    result.unknown = unknown_people(audit.groups, divided);
    for (const Abroca& pair : audit.abroca) {
      result.abroca.push_back({id_of(divided.groups[pair.group]),
                               id_of(divided.groups[pair.reference]), pair.area, pair.p_value});
    }
    return result;
  }

 private:
  // Without sampling weights each person counts once, however many rows they have.
  Amount headcount_of(const Slice& slice) const {
    if (!slice.person_amount || population_.row_weights.sampled()) return slice.units();
    return {slice.people(), slice.people(), slice.people()};
  }

  Figure figure(const Measure& measure) const { return figure_of(measure.estimate(confidence_)); }

  std::vector<GroupResult> groups(const std::vector<Slice>& slices, const Grouping& divided,
                                  const Amount& everybody) const {
    std::vector<GroupResult> all(slices.size());
    parallel_for(
        slices.size(),
        [&](std::size_t at) {
          all[at] = {id_of(divided.groups[at]), slice(slices[at]), divided.groups[at].unknown,
                     divided.groups[at].is_protected};
          all[at].metrics.emplace_back(Metric::share,
                                       figure(share_measure(headcount_of(slices[at]), everybody)));
        },
        slices.size() > kGroupsWorthThreads);
    return all;
  }

  void add_impact_ratios(std::vector<GroupResult>& all, const std::vector<Impact>& impacts) const {
    const bool binary = population_.task == Task::binary;
    for (std::size_t outcome = binary ? 1 : 0; outcome < impacts.size(); ++outcome) {
      for (std::size_t at = 0; at < all.size(); ++at) {
        SliceResult& owner = binary ? all[at] : all[at].classes[outcome];
        owner.metrics.emplace_back(Metric::impact_ratio,
                                   figure_of(impacts[outcome].groups[at].ratio));
      }
    }
  }

  SpreadResult spread(const Spread& found, const Grouping& divided) const {
    SpreadResult result{figure_of(found.estimate), find_metric(found.metric)};
    if (found.of_class) result.of_class = population_.classes[*found.of_class].text();
    if (found.stratum) result.stratum = id_of(population_.control->groups[*found.stratum]);
    if (!found.estimate.defined()) return result;
    result.highest = id_of(divided.groups[found.highest]);
    result.lowest = id_of(divided.groups[found.lowest]);
    return result;
  }

  LeadResult lead(const Comparison& found, const Grouping& divided) const {
    LeadResult result{figure_of(found.estimate), found.scale,
                      found.of_complement ? Metric::non_selection_rate : find_metric(found.metric),
                      id_of(divided.groups[found.higher]), id_of(divided.groups[found.lower])};
    if (found.stratum) result.stratum = id_of(population_.control->groups[*found.stratum]);
    if (found.of_class) result.of_class = population_.classes[*found.of_class].text();
    return result;
  }

  Named<GapResult> gaps(const std::vector<Gap>& all, const Grouping& divided,
                        const Amount& everybody) const {
    Named<GapResult> by_name;
    for (const Gap& gap : all) {
      GapResult result{spread(gap.widest, divided), gap.verdict,
                       std::isinf(gap.tolerance) ? kNoFigure : gap.tolerance};
      if (!gap.caveat.empty()) result.reason = gap.caveat;
      if (gap.ratio) {
        result.ratio = figure_of(*gap.ratio);
        result.ratio_limit = gap.ratio_limit;
      }
      if (gap.lead) result.lead = lead(*gap.lead, divided);
      result.judges_small = gap.judges_small;
      const double needed = two_figures_up(gap.growth_needed * everybody.people + 1);
      if (gap.verdict == Verdict::inconclusive && std::isfinite(needed))
        result.rows_needed = needed;
      for (const LeftOut& entry : gap.left_out)
        result.left_out.push_back({id_of(divided.groups[entry.group]), entry.reason});
      if (gap.parts.size() > 1) {
        for (const Spread& part : gap.parts) result.parts.push_back(spread(part, divided));
      }
      by_name.emplace_back(gap.criterion, std::move(result));
    }
    return by_name;
  }

  std::vector<ImpactResult> impacts(const std::vector<Impact>& all,
                                    const std::vector<Slice>& slices,
                                    const Grouping& divided) const {
    std::vector<ImpactResult> results;
    for (const Impact& found : all) {
      ImpactResult result{population_.classes[results.size()].name,
                          id_of(divided.groups[found.reference]), unknown_people(slices, divided)};
      for (std::size_t at = 0; at < divided.size(); ++at) {
        const GroupImpact& group = found.groups[at];
        ImpactResult::Entry entry{id_of(divided.groups[at]), figure(group.rate),
                                  figure_of(group.ratio), std::nullopt, group.p_value};
        if (group.ratio.defined() && group.judged)
          entry.below_four_fifths = group.ratio.interval.value < kFourFifths - kRoundoff;
        if (group.ratio.defined() && group.stratum)
          entry.stratum = id_of(population_.control->groups[*group.stratum]);
        result.groups.push_back(std::move(entry));
      }
      results.push_back(std::move(result));
    }
    // The positive outcome comes first.
    if (population_.task == Task::binary) std::ranges::reverse(results);
    return results;
  }

  const Population& population_;
  double confidence_;
  bool curves_;
};

}  // namespace

Figure figure_of(const Estimate& estimate) {
  // Adding 0 turns -0 into 0.
  const auto finite = [](double number) {
    return std::isfinite(number) ? number + 0.0 : kNoFigure;
  };
  const auto [value, low, high] = estimate.interval;
  Figure figure{finite(value), finite(low), finite(high)};
  if (!estimate.defined()) figure.reason = estimate.reason;
  return figure;
}

GroupId id_of(const Group& group) {
  GroupId id{{}, group.name};
  for (const Level& level : group.values)
    id.values.push_back(level.missing() ? std::nullopt : std::optional(level.text));
  return id;
}

AuditResult audit_result(const Audit& audit, const Population& population,
                         const AuditSettings& settings, bool curves) {
  const AuditConverter converter(population, settings.confidence, curves);
  AuditResult result{converter.slice(audit.overall)};
  for (std::size_t at = 0; at < audit.groupings.size(); ++at) {
    result.groupings.push_back(
        converter.grouping(audit.groupings[at], population.groupings[at], audit.overall));
  }
  return result;
}

}  // namespace evenhand
