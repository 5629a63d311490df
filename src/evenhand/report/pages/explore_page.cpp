#include <fmt/core.h>

#include <algorithm>

#include "evenhand/report/pages/sections.hpp"
#include "evenhand/report/render/renderers.hpp"

namespace evenhand::report {

namespace {

constexpr std::size_t kColumnsInBrief = 5;

template <class Entry>
std::vector<std::string> names_of(const std::vector<Entry>& entries) {
  std::vector<std::string> names;
  for (const Entry& entry : entries) names.push_back(entry.name);
  return names;
}

std::string grouping_sentence(const Wording& words, const GroupingResult& grouping,
                              Metric outcome) {
  const GroupResult& largest = *std::ranges::max_element(grouping.groups, {}, &GroupResult::people);
  std::string text = fmt::format("By {}, the largest group is {} ({}).", grouping_name(grouping),
                                 largest.name, percent(largest.metrics[Metric::share].value));
  std::vector<const GroupResult*> measured;
  for (const GroupResult& group : grouping.groups) {
    if (group.metrics[outcome].defined() && !group.unknown) measured.push_back(&group);
  }
  if (measured.size() < 2) return text;
  const auto value_of = [&](const GroupResult* group) { return group->metrics[outcome].value; };
  const auto [low, high] = std::ranges::minmax(measured, {}, value_of);
  const Format format = metric_format(outcome);
  return text + fmt::format(" The {} runs from {} among {} to {} among {}.",
                            words.regression ? "mean" : "share who are " + words.positive,
                            format(value_of(low)), low->name, format(value_of(high)), high->name);
}

Finding who_is_here(const Wording& words, const AuditResult& audit) {
  const Metric outcome = words.regression ? Metric::mean_label : Metric::base_rate;
  Finding finding{Tone::plain, counted(audit.overall.people, "person", "people")};
  if (const Figure& overall = audit.overall.metrics[outcome]; overall.defined()) {
    const std::string value = metric_format(outcome)(overall.value);
    finding.title += words.regression
                         ? fmt::format(", with a mean {} of {}", words.asked.label, value)
                         : fmt::format(", of whom {} are {}", value, words.positive);
  }
  for (const GroupingResult& grouping : audit.groupings) {
    if (grouping.columns.size() == 1 && !grouping.groups.empty())
      finding.paragraphs.push_back(grouping_sentence(words, grouping, outcome));
  }
  return finding;
}

void add_warnings(Blocks& out, const ExploreResult& result) {
  if (!result.leaks.empty()) {
    out.emplace_back(Finding{
        Tone::unsure,
        counted(result.leaks.size(), "column", "columns") + " may leak the label",
        {listed(names_of(result.leaks), 4) +
         ". If a column is not known when the decision is made, leave it out with --ignore."}});
  }
  for (const ProxyResult& proxy : result.proxies) {
    if (!(proxy.auc.low > 0.5)) continue;
    std::string text = fmt::format(
        "Together they predict it with an AUC of {}, where 0.5 is chance and 1 is certainty, so "
        "leaving the column out does not hide it from a model.",
        on_one_line(figure_cell(proxy.auc, decimal)));
    if (!proxy.features.empty())
      text += " Most telling: " + listed(names_of(proxy.features), 3) + ".";
    out.emplace_back(
        Finding{Tone::unsure, "The features carry information on " + proxy.column, {text}});
  }
  if (!result.codes.empty()) {
    out.emplace_back(
        Finding{Tone::unsure,
                counted(result.codes.size(), "numeric column looks", "numeric columns look") +
                    " like codes",
                {listed(result.codes, 20) +
                 ". If the numbers stand for categories, name the columns with --categorical."}});
  }
}

using Grid = std::vector<std::vector<TableCell>>;

Grid transposed(const Grid& grid) {
  Grid turned(grid[0].size());
  for (const auto& line : grid) {
    for (std::size_t at = 0; at < line.size(); ++at) turned[at].push_back(line[at]);
  }
  return turned;
}

void add_missing(Blocks& out, const Wording& words, const SliceResult& overall,
                 const GroupingResult& grouping) {
  constexpr std::size_t kMostAbreast = 8;
  const auto cell = [](const MissingResult& missing) {
    return TableCell{headcount(missing.count), missing.defined() ? percent(missing.value) : ""};
  };
  const std::vector<std::size_t> shown = positions_to_show(words, grouping);
  Grid grid = {{{"Column"}, {"Everybody"}}};
  for (const auto at : shown) grid[0].push_back({grouping.groups[at].name});
  for (const auto& [name, missing] : overall.missing) {
    auto& line = grid.emplace_back(std::vector<TableCell>{{name}, cell(missing)});
    for (const auto at : shown) line.push_back(cell(grouping.groups[at].missing[name]));
  }
  // The longer of the two lists runs down the page.
  if (shown.size() > kMostAbreast && shown.size() > overall.missing.size()) {
    grid = transposed(grid);
    grid[0][0] = {"Group"};
  }

  Table table{{}, {grid.begin() + 1, grid.end()}};
  for (const TableCell& title : grid[0])
    table.columns.push_back({title.text, !table.columns.empty()});
  out.emplace_back(Heading{"Missing values" +
                           (grouping.columns.empty() ? "" : " by " + grouping_name(grouping))});
  out.emplace_back(std::move(table));
}

void add_proxies(Blocks& out, const Wording& words, const ProxyResult& proxy) {
  Table table{{{"Feature", false}, {"AUC"}, {"Points to", false}}};
  table.rows.push_back({{"All features together", "", Tone::chosen},
                        figure_cell(proxy.auc, decimal),
                        {proxy.auc.reason.value_or("")}});
  for (const ProxyResult::Feature& feature : proxy.features) {
    if (!words.full && table.rows.size() > kColumnsInBrief) break;
    table.rows.push_back({{feature.name}, figure_cell(feature.auc, decimal), {feature.group.name}});
  }
  out.emplace_back(Heading{"Proxies for " + proxy.column});
  out.emplace_back(std::move(table));
}

void add_leaks(Blocks& out, const Wording& words, const std::vector<LeakResult>& leaks) {
  if (leaks.empty()) return;
  Table table{{{"Column", false}, {"AUC alone"}, {"What gives the label away", false}}};
  for (const LeakResult& leak : leaks) {
    std::string how;
    if (const auto& found = leak.giveaway) {
      how = fmt::format("{} for {} of the {} who are {}, and for {}", found->condition,
                        headcount(found->people), headcount(found->of), found->outcome,
                        counted(found->others, "other", "others"));
    }
    table.rows.push_back({{leak.name}, figure_cell(leak.auc, decimal, words.full), {how}});
  }
  out.emplace_back(Heading{"Columns that may leak the label"});
  out.emplace_back(std::move(table));
}

}  // namespace

void add_page(Blocks& out, const Wording& words, const ExploreResult& result) {
  const AuditResult& audit = result.audit;
  out.emplace_back(who_is_here(words, audit));
  add_warnings(out, result);
  if (audit.groupings.empty() && !audit.overall.classes.empty()) add_rates(out, words, audit, {});
  for (const GroupingResult& grouping : audit.groupings) {
    out.emplace_back(Heading{"People by " + grouping_name(grouping)});
    add_rates(out, words, audit, grouping);
  }
  if (!audit.overall.missing.empty()) {
    if (audit.groupings.empty()) add_missing(out, words, audit.overall, {});
    for (const GroupingResult& grouping : audit.groupings) {
      if (grouping.columns.size() == 1) add_missing(out, words, audit.overall, grouping);
    }
  }
  add_leaks(out, words, result.leaks);
  for (const ProxyResult& proxy : result.proxies) add_proxies(out, words, proxy);
  if (result.examined_rows < words.result.rows.used) {
    out.emplace_back(Paragraph{fmt::format("Proxies and leaks were sought in a random {} rows.",
                                           headcount(result.examined_rows)),
                               true});
  }
  add_unknowns(out, words, audit);
}

}  // namespace evenhand::report
