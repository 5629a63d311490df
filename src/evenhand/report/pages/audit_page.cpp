#include <fmt/core.h>

#include "evenhand/base/text.hpp"
#include "evenhand/report/pages/sections.hpp"
#include "evenhand/report/render/renderers.hpp"

#include <algorithm>

namespace evenhand::report {

namespace {

std::string audited_subject(const Wording& words, const AuditResult& audit) {
  std::string text = "the saved model";
  if (!words.asked.prediction.empty()) {
    text = "the column " + words.asked.prediction;
  } else if (!words.asked.score.empty()) {
    text = "the scores in " + words.asked.score;
  }
  text += ", for " + counted(audit.overall.people, "person", "people");
  if (!audit.capacity.empty()) {
    text += fmt::format(", with {} for the top {} ({})", words.positive, audit.capacity,
                        counted(audit.places, "place", "places"));
  } else if (!std::isnan(audit.threshold)) {
    text += fmt::format(", with {} at a score of {} {}", words.positive,
                        number_text(audit.threshold), words.past_threshold());
  }
  return text;
}

// Criteria on scores are given only with the first of several thresholds.
Wording for_criteria_of(Wording words, const AuditResult& audit) {
  std::vector<std::string> present = words.asked.criteria;
  std::erase_if(present, [&](const std::string& criterion) {
    return audit.groupings.empty() || !audit.groupings[0].gaps.has(criterion);
  });
  if (!present.empty()) words.asked.criteria = std::move(present);
  return words;
}

Table threshold_table(const Wording& words, const std::vector<AuditResult>& audits,
                      std::size_t grouping) {
  std::vector<Metric> metrics = {Metric::selection_rate};
  if (audits[0].overall.metrics.has(Metric::tpr))
    metrics.insert(metrics.end(), {Metric::tpr, Metric::fpr, Metric::accuracy});
  Table table{{{"Threshold", false}}};
  for (const Metric metric : metrics) table.columns.push_back({words.title(metric)});
  if (words.several_criteria) table.columns.push_back({"Worst criterion", false});
  table.columns.insert(table.columns.end(), {{"Gap"}, {"Verdict", false}, {"Lowest", false}});
  for (const AuditResult& audit : audits) {
    auto& row = table.rows.emplace_back(1, TableCell{number_text(audit.threshold)});
    for (const Metric metric : metrics)
      row.push_back(figure_cell(audit.overall.metrics[metric], percent, words.full));
    const Wording judged = for_criteria_of(words, audit);
    const GapResult& gap = judged.gap(audit.groupings[grouping]);
    if (words.several_criteria)
      row.push_back({criterion_name(judged.criterion_in(audit.groupings[grouping]))});
    row.insert(row.end(), {figure_cell(gap, decimal), verdict_cell(gap), {gap.lowest.name}});
  }
  return table;
}

void add_thresholds(Blocks& out, const Wording& words, const std::vector<AuditResult>& audits) {
  if (audits.empty()) return;
  for (std::size_t at = 0; at < audits[0].groupings.size(); ++at) {
    out.emplace_back(Heading{"At each threshold, by " + grouping_name(audits[0].groupings[at])});
    out.emplace_back(threshold_table(words, audits, at));
    if (!words.full) continue;
    for (const AuditResult& audit : std::span(audits).subspan(1)) {
      Folded rates{"Rates at " + number_text(audit.threshold)};
      add_rates(rates.blocks, words, audit, audit.groupings[at]);
      out.emplace_back(std::move(rates));
    }
  }
}

// Of several thresholds, the one with the worst verdict comes first, as it decides the gate.
void add_threshold_findings(Blocks& out, const Wording& words, const AuditCommandResult& result) {
  if (result.thresholds.empty()) {
    add_findings(out, words, result.audit, "");
    return;
  }
  const auto badness = [&](const AuditResult& audit) {
    int worst = 0;
    for (const GroupingResult& grouping : audit.groupings) {
      const Verdict verdict = for_criteria_of(words, audit).gap(grouping).verdict;
      if (verdict != Verdict::within) worst = std::max(worst, verdict == Verdict::exceeds ? 2 : 1);
    }
    return worst;
  };
  const auto add = [&](const AuditResult& audit) {
    add_findings(out, for_criteria_of(words, audit), audit,
                 fmt::format("at {}, ", number_text(audit.threshold)));
  };
  const AuditResult& worst = *std::ranges::max_element(result.thresholds, {}, badness);
  if (badness(worst) > badness(result.audit)) add(worst);
  add(result.audit);
}

Finding scan_finding(const Wording& words, const ScanResult& scan) {
  const std::string how = fmt::format(
      "The scan searched {} on half of the people, and tested {} on the other half.",
      counted(scan.columns, "column", "columns"), counted(scan.tested, "subgroup", "subgroups"));
  if (scan.subgroups.empty()) {
    return {Tone::plain,
            scan.withheld ? "The scan's subgroups are too small to show"
                          : "The scan confirmed no subgroup that is served worse",
            {how}};
  }
  const ScanResult::Subgroup& worst = scan.subgroups[0];
  const Format format = metric_format(worst.metric);
  return {Tone::bad,
          fmt::format("The scan confirmed {} served worse than the rest",
                      counted(scan.subgroups.size(), "subgroup that is", "subgroups that are")),
          {fmt::format("Where {}, {} is {}, against {} for everyone else.", worst.name,
                       words.meaning(worst.metric), format(worst.inside.value),
                       format(worst.outside.value)),
           how}};
}

void add_subgroups(Blocks& out, const Wording& words, const ScanResult& scan) {
  if (scan.subgroups.empty()) return;
  Table table{{{"Subgroup", false},
               {"People"},
               {"Measure", false},
               {"Inside"},
               {"Outside"},
               {"Difference"}}};
  for (const ScanResult::Subgroup& subgroup : scan.subgroups) {
    const Format format = metric_format(subgroup.metric);
    table.rows.push_back({{subgroup.name},
                          {headcount(subgroup.people)},
                          {words.title(subgroup.metric)},
                          figure_cell(subgroup.inside, format, words.full),
                          figure_cell(subgroup.outside, format, words.full),
                          figure_cell(subgroup.excess, words.gap_format(""))});
  }
  out.emplace_back(Heading{"Subgroups served worst"});
  out.emplace_back(std::move(table));
  out.emplace_back(Paragraph{"Rates come from the confirming half alone.", true});
}

Table drift_table(const Wording& words, const DriftResult& drift, bool only_moved) {
  Table table{{{"What", false}, {"In training"}, {"Now"}, {"Moved", false}}};
  const auto add = [&](std::string what, TableCell then, TableCell now, bool moved,
                       bool reversed = false) {
    if (only_moved && !moved) return;
    const TableCell answer =
        moved ? TableCell{"yes", reversed ? "reversed" : "", Tone::chosen} : TableCell{"no"};
    table.rows.push_back({{std::move(what)}, std::move(then), std::move(now), answer});
  };
  for (const DriftResult::Grouping& grouping : drift.groupings) {
    if (grouping.columns.size() == 1) {
      for (const DriftResult::Share& group : grouping.groups)
        add("Share of " + group.name, {percent(group.then)}, {percent(group.now)}, group.moved);
    }
    for (const auto& [name, gap] : grouping.gaps) {
      if (!words.requires_criterion(name) && !gap.moved) continue;
      add(fmt::format("Gap in {} by {}", criterion_name(name), grouping_name(grouping.columns)),
          figure_cell(gap.then, words.gap_format(name)),
          figure_cell(gap.now, words.gap_format(name)), gap.moved, gap.reversed);
    }
  }
  for (const DriftResult::Feature& feature : drift.features) {
    if (feature.moved)
      add(feature.name, {}, {decimal(feature.stability_index), "stability index"}, true);
  }
  return table;
}

Finding drift_finding(const Wording& words, const DriftResult& drift) {
  std::vector<std::string> moved;
  for (const auto& row : drift_table(words, drift, true).rows) moved.push_back(row[0].text);
  if (!moved.empty())
    return {
        Tone::unsure, "The data have moved since training", {"Moved: " + listed(moved, 4) + "."}};
  return {Tone::plain,
          drift.withheld ? "No change since training is seen in what can be shown"
                         : "No change since training is seen",
          {fmt::format("Group shares, gaps and {} were compared with those of the training rows.",
                       counted(drift.features.size(), "input", "inputs"))}};
}

void add_drift(Blocks& out, const Wording& words, const DriftResult& drift) {
  Table table = drift_table(words, drift, !words.full);
  if (table.rows.empty()) return;
  out.emplace_back(Heading{"Since training"});
  out.emplace_back(std::move(table));
}

}  // namespace

void add_page(Blocks& out, const Wording& words, const AuditCommandResult& result) {
  const AuditResult& audit = result.audit;
  add_threshold_findings(out, words, result);
  if (result.scan) out.emplace_back(scan_finding(words, *result.scan));
  if (result.drift) out.emplace_back(drift_finding(words, *result.drift));
  add_question(out, words, audited_subject(words, audit));
  add_thresholds(out, words, result.thresholds);
  add_groupings(out, words, audit);
  if (result.scan) add_subgroups(out, words, *result.scan);
  if (result.drift) add_drift(out, words, *result.drift);
  add_unknowns(out, words, audit);
}

}  // namespace evenhand::report
