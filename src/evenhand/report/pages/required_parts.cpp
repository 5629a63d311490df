#include <fmt/core.h>

#include "evenhand/report/pages/sections.hpp"

namespace evenhand::report {

namespace {

std::string limits_in_force(const Wording& words, const GapResult& gap) {
  std::vector<std::string> limits;
  if (!std::isnan(gap.tolerance)) limits.push_back("a gap of " + significant(gap.tolerance));
  if (!words.regression && gap.ratio_limit > 0)
    limits.push_back("a ratio of " + significant(gap.ratio_limit));
  return listed(limits);
}

void add_required_gap(Blocks& out, const Wording& words, const std::string& title,
                      const NamedAudits& audits) {
  const AuditResult& first = *audits[0].second;
  const bool has_ratio = words.remedied_gap(first).ratio.has_value();
  Table table{{{title, false}, {"Gap"}}};
  if (has_ratio) table.columns.push_back({"Ratio"});
  table.columns.push_back({"Verdict", false});
  for (const auto& [name, audit] : audits) {
    const GapResult& gap = words.remedied_gap(*audit);
    auto& row = table.rows.emplace_back();
    row = {name, figure_cell(gap, words.gap_format())};
    if (has_ratio) row.push_back(figure_cell(gap.ratio.value_or(Figure()), decimal));
    row.push_back(verdict_cell(gap));
  }
  std::string heading =
      fmt::format("{} by {}", capitalised(criterion_name(words.asked.criteria[0])),
                  grouping_name(words.remedied(first)));
  if (const std::string limits = limits_in_force(words, words.remedied_gap(first)); !limits.empty())
    heading += ", against " + limits;
  out.emplace_back(Heading{heading, true});
  out.emplace_back(std::move(table));
}

}  // namespace

std::string gap_word(const Wording& words) { return words.several_gaps ? "worst gap" : "gap"; }

std::string worst_gap_name(const Wording& words, const AuditResult& audit) {
  const GroupingResult& grouping = words.remedied(audit);
  if (!words.several_criteria || grouping.columns.empty()) return grouping_name(grouping);
  return criterion_name(words.criterion_in(grouping)) + " by " + grouping_name(grouping);
}

TableCell worst_gap_cell(const Wording& words, const AuditResult& audit, bool with_interval) {
  const Wording worst = words.for_worst_in(audit);
  return figure_cell(worst.remedied_gap(audit), worst.gap_format(), with_interval);
}

double common_tolerance(const Wording& words, const AuditResult& audit) {
  const double tolerance = words.remedied_gap(audit).tolerance;
  for (const RequiredGap& required : words.required()) {
    if (gap_in(audit, required).tolerance != tolerance) return kNoFigure;
  }
  return tolerance;
}

void add_required_gaps(Blocks& out, const Wording& words, const std::string& title,
                       const NamedAudits& audits) {
  if (!words.several_gaps || audits[0].second->groupings.empty()) return;
  out.emplace_back(Heading{"Every gap that must hold"});
  for (const RequiredGap& required : words.required())
    add_required_gap(out, words.for_gap(required), title, audits);
}

}  // namespace evenhand::report
