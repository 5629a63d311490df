#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "evenhand/report/pages/sections.hpp"

namespace evenhand::report {

namespace {

using Metrics = std::vector<Metric>;
using NamedSlices = std::vector<std::pair<std::string, const SliceResult*>>;

Metrics those_present(const SliceResult& slice, Metrics wanted) {
  std::erase_if(wanted, [&](Metric metric) { return !slice.metrics.has(metric); });
  return wanted;
}

Metrics main_metrics(const SliceResult& slice, Metric judged) {
  using enum Metric;
  Metrics wanted = {base_rate, tpr, fnr, fpr, selection_rate};
  if (judged == ppv || judged == average_odds) wanted.push_back(judged);
  wanted.insert(wanted.end(), {accuracy, auc, mean_label, mean_prediction, mean_error, mae, rmse});
  return those_present(slice, wanted);
}

// A short account gives the interval only for the metric that is judged.
Table slice_table(const Wording& words, const NamedSlices& slices, const Metrics& metrics,
                  Metric judged) {
  const bool few = metrics.size() <= 2;
  Table table{{{"Group", false}, {"People"}}};
  for (const Metric metric : metrics) {
    const bool essential = metric == judged || metric == Metric::base_rate ||
                           metric == Metric::tpr || metric == Metric::fpr;
    table.columns.push_back({words.title(metric), true, !essential && !few});
  }
  for (const auto& [name, slice] : slices) {
    auto& row = table.rows.emplace_back();
    row = {{name}, {headcount(slice->people)}};
    for (const Metric metric : metrics) {
      row.push_back(figure_cell(slice->metrics[metric], metric_format(metric),
                                words.full || metric == judged || few));
    }
  }
  return table;
}

Table gap_table(const Wording& words, const GroupingResult& grouping) {
  Table table{{{"Criterion", false},
               {"Gap"},
               {"Ratio"},
               {"Verdict", false},
               {grouping.groups[0].by_person ? "People to settle it" : "Rows to settle it"},
               {"Lowest", false, true},
               {"Highest", false, true}}};
  if (words.regression) table.columns.erase(table.columns.begin() + 2);
  if (words.full) table.columns.push_back({"Asks that", false});
  for (const auto& [name, gap] : grouping.gaps) {
    auto& row = table.rows.emplace_back();
    row = {{criterion_name(name), "", words.requires_criterion(name) ? Tone::chosen : Tone::plain},
           figure_cell(gap, words.gap_format(name)),
           gap.ratio ? figure_cell(*gap.ratio, decimal, words.full) : TableCell(),
           verdict_cell(gap),
           {std::isnan(gap.rows_needed) ? "" : headcount(gap.rows_needed)},
           {gap.lowest.name},
           {gap.highest.name}};
    if (words.regression) row.erase(row.begin() + 2);
    if (!words.full) continue;
    const std::string which_class = gap.of_class ? "widest for " + *gap.of_class : "";
    row.push_back({words.demand(name), gap.reason.value_or(which_class)});
  }
  return table;
}

void add_strata(Blocks& out, const Wording& words, const GroupingResult& grouping) {
  if (grouping.strata.empty()) return;
  Table gaps{{{grouping.control, false}}};
  for (const std::string& criterion : words.asked.criteria)
    gaps.columns.push_back({capitalised(criterion_name(criterion)) + " gap"});
  NamedSlices slices;
  for (const StratumResult& stratum : grouping.strata) {
    gaps.rows.push_back({{stratum.name}});
    for (const std::string& criterion : words.asked.criteria)
      gaps.rows.back().push_back(figure_cell(stratum.gaps[criterion], words.gap_format(criterion)));
    for (const GroupResult& group : stratum.groups) {
      if (group.people > 0) slices.emplace_back(stratum.name + ": " + group.name, &group);
    }
  }
  out.emplace_back(
      Heading{fmt::format("{} within each {}", grouping_name(grouping), grouping.control), true});

  const bool has_gaps = !grouping.gaps.empty();
  const std::size_t lines = has_gaps ? gaps.rows.size() : slices.size();
  if (!words.full && lines > 2 * kGroupsInBrief) {
    out.emplace_back(Paragraph{
        fmt::format("There are {} strata; --report and --json list them.", gaps.rows.size())});
    return;
  }
  if (has_gaps) out.emplace_back(std::move(gaps));
  if (slices.empty() || (has_gaps && !words.full)) return;
  const Metric judged = words.gap(grouping).metric;
  Table rates = slice_table(words, slices, main_metrics(*slices[0].second, judged), judged);
  if (has_gaps) {
    out.emplace_back(Folded{"Rates in each stratum", {std::move(rates)}});
  } else {
    out.emplace_back(std::move(rates));
  }
}

// `slices` are the groups and everybody.
void add_classes(Blocks& out, const Wording& words, const NamedSlices& slices,
                 const GapResult& gap) {
  const std::vector<SliceResult>& classes = slices[0].second->classes;
  for (std::size_t each = 0; each < classes.size(); ++each) {
    const std::string& name = classes[each].of_class;
    if (!words.full && classes.size() > kClassesInBrief && gap.of_class != name) continue;
    NamedSlices in_class = slices;
    for (auto& [group, slice] : in_class) slice = &slice->classes[each];
    out.emplace_back(Heading{name + " against the other classes", true});
    out.emplace_back(slice_table(words.for_class(name), in_class,
                                 main_metrics(classes[each], gap.metric), gap.metric));
  }
}

void add_ranking_differences(Blocks& out, const GroupingResult& grouping) {
  if (grouping.abroca.empty()) return;
  Table table{{{"ROC curve of", false}, {"Against", false}, {"Area between (ABROCA)"}, {"p"}}};
  for (const AbrocaResult& pair : grouping.abroca) {
    table.rows.push_back({{pair.group.name},
                          {pair.reference.name},
                          {decimal(pair.area)},
                          {p_value_text(pair.p_value)}});
  }
  out.emplace_back(std::move(table));
}

}  // namespace

std::vector<std::size_t> positions_to_show(const Wording& words, const GroupingResult& grouping) {
  std::vector<std::size_t> order(grouping.groups.size());
  std::iota(order.begin(), order.end(), 0);
  if (words.full || order.size() <= kGroupsInBrief) return order;
  const GapResult& gap = words.gap(grouping);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t at) {
    const GroupResult& group = grouping.groups[at];
    const bool is_an_end = gap.lead && (group.values == gap.lead->higher.values ||
                                        group.values == gap.lead->lower.values);
    return std::pair(is_an_end, group.people);
  });
  order.resize(kGroupsInBrief);
  std::ranges::sort(order);
  return order;
}

void add_groups_passed_over(Blocks& out, const Wording& words, const GroupingResult& grouping) {
  const std::size_t count = grouping.groups.size();
  if (words.full || count <= kGroupsInBrief) return;
  out.emplace_back(Paragraph{
      fmt::format("{} of {} groups are shown; --json has them all.", kGroupsInBrief, count), true});
}

void add_rates(Blocks& out, const Wording& words, const AuditResult& audit,
               const GroupingResult& grouping) {
  using enum Metric;
  const GapResult& gap = words.gap(grouping);
  NamedSlices slices;
  for (const auto at : positions_to_show(words, grouping))
    slices.emplace_back(grouping.groups[at].name, &grouping.groups[at]);
  slices.emplace_back("Everybody", &audit.overall);

  // A pooled group lacks some metrics, and everybody together has no share.
  Metrics metrics = main_metrics(audit.overall, gap.metric);
  const bool with_shares = words.is<ExploreResult>() && !grouping.columns.empty();
  if (with_shares) metrics.insert(metrics.begin(), share);
  if (words.full) add_rate_chart(out, words, grouping, metrics);
  Table table = slice_table(words, slices, metrics, gap.metric);
  if (with_shares) table.rows.back()[2] = {};
  out.emplace_back(std::move(table));
  add_groups_passed_over(out, words, grouping);

  const Metrics further =
      those_present(audit.overall, {tnr, ppv, npv, balanced_accuracy, f1, brier, log_loss});
  if (words.full && !further.empty())
    out.emplace_back(Folded{"More measures", {slice_table(words, slices, further, gap.metric)}});
  add_classes(out, words, slices, gap);
  add_strata(out, words, grouping);
}

void add_groupings(Blocks& out, const Wording& words, const AuditResult& audit,
                   const std::string& lead) {
  if (audit.groupings.empty()) {
    out.emplace_back(Heading{capitalised(lead + "rates")});
    add_rates(out, words, audit, {});
  }
  const bool is_audit = words.is<AuditCommandResult>();
  const bool has_remedy = words.asked.remedy_grouping.has_value();
  for (const GroupingResult& grouping : audit.groupings) {
    const bool remedied =
        has_remedy &&
        std::ranges::count(words.asked.required_groupings,
                           static_cast<std::size_t>(&grouping - audit.groupings.data())) > 0;
    if (!words.full && has_remedy && !remedied) continue;
    out.emplace_back(Heading{capitalised(fmt::format(
        "{}{} by {}", lead, words.regression ? "predictions" : "rates", grouping_name(grouping)))});
    add_rates(out, words, audit, grouping);

    const bool crossed = grouping.columns.size() > 1;
    if (!words.full && crossed && !remedied) continue;
    out.emplace_back(Heading{"Every criterion, by " + grouping_name(grouping), true});
    out.emplace_back(gap_table(words, grouping));
    if (words.full || is_audit) add_impact(out, words, grouping);
    if (words.full && !crossed) add_curves(out, words, grouping);
    if (words.full || (is_audit && grouping.abroca.size() <= kGroupsInBrief))
      add_ranking_differences(out, grouping);
  }
}

}  // namespace evenhand::report
