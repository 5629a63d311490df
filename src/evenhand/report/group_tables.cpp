#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "evenhand/report/sections.hpp"

namespace evenhand::report {
namespace {

constexpr std::size_t kGroupsInBrief = 12;
constexpr std::size_t kClassesInBrief = 6;

using Metrics = std::vector<std::string>;

Metrics those_present(View slice, Metrics wanted) {
  std::erase_if(wanted, [&](const auto& metric) { return !slice["metrics"][metric]; });
  return wanted;
}

using NamedSlices = std::vector<std::pair<std::string, View>>;

// A short account gives the interval only for the metric that is judged.
Table slice_table(const Wording& words, const NamedSlices& slices, const Metrics& metrics,
                  const std::string& judged) {
  Table table{{{"Group", false}, {"People"}}};
  for (const auto& metric : metrics) {
    const bool essential =
        metric == judged || metric == "base_rate" || metric == "tpr" || metric == "fpr";
    table.columns.push_back({words.title(metric), true, !essential && metrics.size() > 2});
  }
  for (const auto& [name, slice] : slices) {
    auto& row = table.rows.emplace_back();
    row = {{name}, {headcount(slice["n"].number())}};
    for (const auto& metric : metrics) {
      row.push_back(estimate_cell(slice["metrics"][metric], words.metric_format(metric),
                                  words.full || metric == judged || metrics.size() <= 2));
    }
  }
  return table;
}

Metrics main_metrics(View slice, const std::string& judged) {
  Metrics wanted = {"base_rate", "tpr", "fnr", "fpr", "selection_rate"};
  if (judged == "ppv") wanted.push_back(judged);
  wanted.insert(wanted.end(),
                {"accuracy", "auc", "mean_label", "mean_prediction", "mean_error", "mae", "rmse"});
  return those_present(slice, wanted);
}

Table gap_table(const Wording& words, View grouping) {
  Table table{{{"Criterion", false},
               {"Gap"},
               {"Verdict", false},
               {"Rows to settle it"},
               {"Lowest", false, true},
               {"Highest", false, true}}};
  if (words.full) table.columns.push_back({"Asks that", false});
  for (const auto& [name, gap] : grouping["gaps"].entries()) {
    auto& row = table.rows.emplace_back();
    row = {{criterion_name(name), "", name == words.criterion ? Tone::chosen : Tone::plain},
           estimate_cell(gap, words.gap_format(name)),
           verdict_cell(gap),
           {gap["rows_needed"] ? headcount(gap["rows_needed"].number()) : ""},
           {gap["lowest"]["name"].text()},
           {gap["highest"]["name"].text()}};
    if (!words.full) continue;
    row.push_back({words.demand(name), gap["reason"]  ? gap["reason"].text()
                                       : gap["class"] ? "widest for " + gap["class"].text()
                                                      : ""});
  }
  return table;
}

void add_impact(Blocks& out, const Wording& words, View grouping) {
  const View impacts = grouping["impact"];
  if (impacts.empty()) return;
  // Two outcomes stand side by side; more take a table each.
  const std::size_t abreast = impacts.size() == 2 ? 2 : 1;
  const std::size_t shown = words.full ? impacts.size() : std::min(impacts.size(), kClassesInBrief);
  out.emplace_back(Heading{"Impact ratios by " + grouping_name(grouping), true});
  std::vector<std::string> references;
  for (std::size_t first = 0; first < shown; first += abreast) {
    const auto slice_of = [&](std::size_t at) {
      const View group = grouping["groups"].at(at);
      return group["classes"] ? group["classes"].at(first) : group;
    };
    const bool labelled = static_cast<bool>(slice_of(0)["metrics"]["base_rate"]);
    Table table{{{"Group", false}}};
    if (labelled)
      table.columns.push_back(
          {words.for_class(impacts.at(first)["outcome"].text()).title("base_rate")});
    for (std::size_t each = first; each < first + abreast; ++each) {
      const std::string outcome = impacts.at(each)["outcome"].text();
      table.columns.insert(table.columns.end(), {{"Predicted " + outcome}, {"Ratio"}, {"p"}});
      references.push_back(
          fmt::format("{} for {}", impacts.at(each)["reference"]["name"].text(), outcome));
    }
    for (const std::size_t at : positions_to_show(words, grouping)) {
      auto& row = table.rows.emplace_back(1, TableCell{grouping["groups"].at(at)["name"].text()});
      if (labelled)
        row.push_back(estimate_cell(slice_of(at)["metrics"]["base_rate"], percent, false));
      for (std::size_t each = first; each < first + abreast; ++each) {
        const View entry = impacts.at(each)["groups"].at(at);
        TableCell ratio =
            estimate_cell(entry["ratio"], decimal,
                          words.full && !entry["ratio"]["low"].same_as(entry["ratio"]["high"]));
        if (entry["below_four_fifths"]) ratio = {"* " + ratio.text, ratio.detail, Tone::chosen};
        row.insert(row.end(), {estimate_cell(entry["rate"], percent, false),
                               ratio,
                               {entry["p_value"] ? p_value_text(entry["p_value"].number()) : ""}});
      }
    }
    out.emplace_back(std::move(table));
  }
  const View unknown = impacts.at(0)["unknown"];
  out.emplace_back(Paragraph{
      fmt::format("A * marks a ratio below four fifths. Ratios are against {}. People of unknown "
                  "group: {}.{}",
                  listed(references), unknown ? headcount(unknown.number()) : "withheld",
                  words.full ? " Read the ratio of the outcome that helps people, beside the base "
                               "rate. p tests for equal rates, allowing for the number of groups. "
                               "These are facts about the decisions, not a legal finding."
                             : ""),
      true});
}

void add_strata(Blocks& out, const Wording& words, View grouping) {
  if (grouping["strata"].empty()) return;
  const std::string judged = grouping["gaps"][words.criterion]["metric"].text();
  const std::string control = grouping["control"].text();
  Table gaps{{{control, false}, {capitalised(criterion_name(words.criterion)) + " gap"}}};
  NamedSlices slices;
  for (const View stratum : grouping["strata"].items()) {
    gaps.rows.push_back(
        {{stratum["name"].text()},
         estimate_cell(stratum["gaps"][words.criterion], words.gap_format(words.criterion))});
    for (const View group : stratum["groups"].items()) {
      if (group["n"].number() > 0)
        slices.emplace_back(stratum["name"].text() + ": " + group["name"].text(), group);
    }
  }
  out.emplace_back(
      Heading{fmt::format("{} within each {}", grouping_name(grouping), control), true});
  const bool has_gaps = !grouping["gaps"].empty();
  if (!words.full && (has_gaps ? gaps.rows.size() : slices.size()) > 2 * kGroupsInBrief) {
    out.emplace_back(Paragraph{
        fmt::format("There are {} strata; --report and --json list them.", gaps.rows.size())});
    return;
  }
  if (has_gaps) out.emplace_back(std::move(gaps));
  if (slices.empty() || (has_gaps && !words.full)) return;
  Table rates = slice_table(words, slices, main_metrics(slices[0].second, judged), judged);
  out.push_back(has_gaps ? Block(Folded{"Rates in each stratum", {std::move(rates)}})
                         : Block(std::move(rates)));
}

void add_ranking_differences(Blocks& out, View grouping) {
  if (grouping["abroca"].empty()) return;
  Table table{{{"ROC curve of", false}, {"Against", false}, {"Area between (ABROCA)"}, {"p"}}};
  for (const View pair : grouping["abroca"].items()) {
    table.rows.push_back({{pair["group"]["name"].text()},
                          {pair["reference"]["name"].text()},
                          {decimal(pair["value"].number())},
                          {p_value_text(pair["p_value"].number())}});
  }
  out.emplace_back(std::move(table));
}

}  // namespace

std::vector<std::size_t> positions_to_show(const Wording& words, View grouping) {
  const View groups = grouping["groups"];
  std::vector<std::size_t> order(groups.size());
  std::iota(order.begin(), order.end(), 0);
  if (words.full || order.size() <= kGroupsInBrief) return order;
  const View gap = grouping["gaps"][words.criterion];
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t at) {
    const View values = groups.at(at)["values"];
    return std::pair(
        values.same_as(gap["highest"]["values"]) || values.same_as(gap["lowest"]["values"]),
        groups.at(at)["n"].number());
  });
  order.resize(kGroupsInBrief);
  std::ranges::sort(order);
  return order;
}

std::vector<View> groups_to_show(const Wording& words, View grouping) {
  std::vector<View> groups;
  for (const auto at : positions_to_show(words, grouping))
    groups.push_back(grouping["groups"].at(at));
  return groups;
}

void add_groups_passed_over(Blocks& out, const Wording& words, View grouping) {
  const std::size_t count = grouping["groups"].size();
  if (words.full || count <= kGroupsInBrief) return;
  out.emplace_back(Paragraph{
      fmt::format("{} of {} groups are shown; --json has them all.", kGroupsInBrief, count), true});
}

void add_rates(Blocks& out, const Wording& words, View audit, View grouping) {
  const std::string judged = grouping["gaps"][words.criterion]["metric"].text();
  NamedSlices slices;
  for (const View group : groups_to_show(words, grouping))
    slices.emplace_back(group["name"].text(), group);
  slices.emplace_back("Everybody", audit["overall"]);
  const View sample = slices[0].second;
  // A pooled group lacks some metrics, and everybody together has no share.
  Metrics metrics = main_metrics(audit["overall"], judged);
  if (words.result["command"].is("explore") && grouping) metrics.insert(metrics.begin(), "share");
  if (words.full) add_rate_chart(out, words, grouping, metrics);
  Table table = slice_table(words, slices, metrics, judged);
  if (!metrics.empty() && metrics[0] == "share") table.rows.back()[2] = {};
  out.emplace_back(std::move(table));
  add_groups_passed_over(out, words, grouping);

  const Metrics further = those_present(
      audit["overall"], {"tnr", "ppv", "npv", "balanced_accuracy", "f1", "brier", "log_loss"});
  if (words.full && !further.empty())
    out.emplace_back(Folded{"More measures", {slice_table(words, slices, further, judged)}});

  const std::size_t classes = sample["classes"].size();
  for (std::size_t each = 0; each < classes; ++each) {
    const View of_class = sample["classes"].at(each);
    const std::string name = of_class["value"].text();
    const bool widest = grouping["gaps"][words.criterion]["class"].is(name);
    if (!words.full && classes > kClassesInBrief && !widest) continue;
    NamedSlices in_class = slices;
    for (auto& [group, slice] : in_class) slice = slice["classes"].at(each);
    out.emplace_back(Heading{name + " against the other classes", true});
    out.emplace_back(
        slice_table(words.for_class(name), in_class, main_metrics(of_class, judged), judged));
  }
  add_strata(out, words, grouping);
}

void add_groupings(Blocks& out, const Wording& words, View audit, const std::string& lead) {
  if (audit["groupings"].empty() && audit["overall"]) {
    out.emplace_back(Heading{capitalised(lead + "rates")});
    add_rates(out, words, audit, {});
  }
  const bool is_audit = words.result["command"].is("audit");
  for (const View grouping : audit["groupings"].items()) {
    const bool remedied = words.result["remedy_grouping"] &&
                          grouping["columns"].same_as(words.remedied(audit)["columns"]);
    if (!words.full && words.result["remedy_grouping"] && !remedied) continue;
    out.emplace_back(Heading{capitalised(fmt::format(
        "{}{} by {}", lead, words.regression ? "predictions" : "rates", grouping_name(grouping)))});
    add_rates(out, words, audit, grouping);
    const bool crossed = grouping["columns"].size() > 1;
    if (!words.full && crossed && !remedied) continue;
    out.emplace_back(Heading{"Every criterion, by " + grouping_name(grouping), true});
    out.emplace_back(gap_table(words, grouping));
    if (words.full || is_audit) add_impact(out, words, grouping);
    if (words.full && !crossed) add_curves(out, words, grouping);
    if (words.full || (is_audit && grouping["abroca"].size() <= kGroupsInBrief))
      add_ranking_differences(out, grouping);
  }
}

}  // namespace evenhand::report
