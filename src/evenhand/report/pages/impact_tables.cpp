#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "evenhand/report/pages/sections.hpp"

namespace evenhand::report {

namespace {

TableCell ratio_cell(const Wording& words, const ImpactResult::Entry& entry) {
  // The reference's own ratio is 1, with no doubt about it.
  TableCell cell =
      figure_cell(entry.ratio, decimal, words.full && entry.ratio.low != entry.ratio.high);
  if (entry.below_four_fifths.value_or(false)) cell = {"* " + cell.text, cell.detail, Tone::chosen};
  if (entry.ratio.defined() && !entry.below_four_fifths) cell.detail = "not judged";
  return cell;
}

// For `count` outcomes side by side, after the base rate of the first.
Table impact_table(const Wording& words, const GroupingResult& grouping,
                   const StratumResult& people, std::size_t first, std::size_t count) {
  const auto impacts = std::span(people.impact).subspan(first, count);
  const auto metrics_of = [&](std::size_t at) -> const auto& {
    const SliceResult& group = people.groups[at];
    return (group.classes.empty() ? group : group.classes[first]).metrics;
  };
  const bool labelled = metrics_of(0).has(Metric::base_rate);
  Table table{{{"Group", false}}};
  if (labelled)
    table.columns.push_back({words.for_class(impacts[0].outcome).title(Metric::base_rate)});
  for (const ImpactResult& impact : impacts)
    table.columns.insert(table.columns.end(), {{"Predicted " + impact.outcome}, {"Ratio"}, {"p"}});

  for (const std::size_t at : positions_to_show(words, grouping)) {
    if (people.groups[at].people == 0) continue;
    auto& row = table.rows.emplace_back(1, TableCell{people.groups[at].name});
    if (labelled) row.push_back(figure_cell(metrics_of(at)[Metric::base_rate], percent, false));
    for (const ImpactResult& impact : impacts) {
      const ImpactResult::Entry& entry = impact.groups[at];
      row.push_back(figure_cell(entry.rate, percent, false));
      row.push_back(ratio_cell(words, entry));
      row.push_back({std::isnan(entry.p_value) ? "" : p_value_text(entry.p_value)});
    }
  }
  return table;
}

// Adds the tables of one stratum, or of everybody, and returns whom the ratios are against.
std::string add_impact_tables(Blocks& out, const Wording& words, const GroupingResult& grouping,
                              const StratumResult& people) {
  // Two outcomes stand side by side; more take a table each.
  const std::size_t outcomes = people.impact.size();
  const std::size_t abreast = outcomes == 2 ? 2 : 1;
  const std::size_t shown = words.full ? outcomes : std::min(outcomes, kClassesInBrief);
  std::string where = fmt::format(", where {} is {}", grouping.control, people.name);
  if (people.name.starts_with(grouping.control + " ")) where = ", in " + people.name;
  if (people.name.empty()) where.clear();
  out.emplace_back(Heading{"Impact ratios by " + grouping_name(grouping) + where, true});
  for (std::size_t first = 0; first < shown; first += abreast)
    out.emplace_back(impact_table(words, grouping, people, first, abreast));
  std::vector<std::string> references;
  for (const ImpactResult& impact : std::span(people.impact).first(shown))
    references.push_back(fmt::format("{} for {}", impact.reference.name, impact.outcome));
  return listed(references);
}

}  // namespace

void add_impact(Blocks& out, const Wording& words, const GroupingResult& grouping) {
  constexpr std::size_t kStrataInBrief = 4;
  if (grouping.impact.empty()) return;
  std::string against = "a group of the same stratum";
  if (grouping.control.empty())
    against = add_impact_tables(out, words, grouping, {{}, grouping.groups, {}, grouping.impact});
  // A short account of many strata gives only the one that decides the verdict.
  const auto& lead = words.gap(grouping).lead;
  const bool all = words.full || grouping.strata.size() <= kStrataInBrief;
  for (const StratumResult& stratum : grouping.strata) {
    const bool leads = lead && lead->stratum && lead->stratum->values == stratum.values;
    if (!stratum.impact.empty() && (all || leads)) add_impact_tables(out, words, grouping, stratum);
  }
  std::string text =
      fmt::format("A * marks a ratio below four fifths. Ratios are against {}.", against);
  if (grouping.unknown != 0) {
    text += fmt::format(" People of unknown group: {}.",
                        std::isnan(grouping.unknown) ? "withheld" : headcount(grouping.unknown));
  }
  if (words.full) {
    text +=
        " Read the ratio of the outcome that helps people, beside the base rate. p tests for equal "
        "rates, allowing for the number of groups. These are facts about the decisions, not a "
        "legal finding.";
  }
  out.emplace_back(Paragraph{text, true});
}

}  // namespace evenhand::report
