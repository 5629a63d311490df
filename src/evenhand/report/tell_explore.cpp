#include <fmt/core.h>

#include <algorithm>

#include "evenhand/report/renderers.hpp"
#include "evenhand/report/sections.hpp"

namespace evenhand::report {
namespace {

constexpr std::size_t kColumnsInBrief = 5;

std::vector<View> first_few(const Wording& words, View list) {
  std::vector<View> items = list.items();
  if (!words.full && items.size() > kColumnsInBrief) items.resize(kColumnsInBrief);
  return items;
}

std::vector<std::string> names_in(View list) {
  std::vector<std::string> names;
  for (const View item : list.items()) names.push_back(item["name"].text());
  return names;
}

Finding who_is_here(const Wording& words) {
  const View overall = words.result["overall"];
  const std::string metric = words.regression ? "mean_label" : "base_rate";
  const auto value = [&](View slice) { return slice["metrics"][metric]["value"].number(); };
  const Format format = words.metric_format(metric);
  Finding finding{Tone::plain, counted(overall["n"].number(), "person", "people")};
  if (!std::isnan(value(overall))) {
    finding.title +=
        words.regression
            ? fmt::format(", with a mean {} of {}", words.label, format(value(overall)))
            : fmt::format(", of whom {} are {}", format(value(overall)), words.positive);
  }
  for (const View grouping : words.result["groupings"].items()) {
    if (grouping["columns"].size() > 1 || grouping["groups"].empty()) continue;
    std::vector<View> groups = grouping["groups"].items();
    const View largest =
        std::ranges::max(groups, {}, [](View group) { return group["n"].number(); });
    std::string text =
        fmt::format("By {}, the largest group is {} ({}).", grouping_name(grouping),
                    largest["name"].text(), percent(largest["metrics"]["share"]["value"].number()));
    std::erase_if(groups, [&](View group) { return std::isnan(value(group)); });
    if (groups.size() > 1) {
      const auto [low, high] = std::ranges::minmax(groups, {}, value);
      text += fmt::format(" The {} runs from {} among {} to {} among {}.",
                          words.regression ? "mean" : "share who are " + words.positive,
                          format(value(low)), low["name"].text(), format(value(high)),
                          high["name"].text());
    }
    finding.paragraphs.push_back(std::move(text));
  }
  return finding;
}

void add_warnings(Blocks& out, const Wording& words) {
  const View result = words.result;
  if (!result["leaks"].empty()) {
    out.emplace_back(Finding{
        Tone::unsure,
        counted(result["leaks"].size(), "column", "columns") + " may leak the label",
        {listed(names_in(result["leaks"]), 4) +
         ". If a column is not known when the decision is made, leave it out with --ignore."}});
  }
  for (const View proxy : result["proxies"].items()) {
    if (!(proxy["auc"]["low"].number() > 0.5)) continue;
    std::string text = fmt::format(
        "Together they predict it with an AUC of {}, where 0.5 is chance and 1 is certainty, so "
        "leaving the column out does not hide it from a model.",
        on_one_line(estimate_cell(proxy["auc"], decimal)));
    if (!proxy["features"].empty())
      text += " Most telling: " + listed(names_in(proxy["features"]), 3) + ".";
    out.emplace_back(Finding{
        Tone::unsure, "The features carry information on " + proxy["column"].text(), {text}});
  }
  if (!result["codes"].empty()) {
    out.emplace_back(
        Finding{Tone::unsure,
                counted(result["codes"].size(), "numeric column looks", "numeric columns look") +
                    " like codes",
                {listed(result["codes"].texts(), 20) +
                 ". If the numbers stand for categories, name the columns with --categorical."}});
  }
}

void add_missing(Blocks& out, const Wording& words) {
  const auto columns = words.result["overall"]["missing"].entries();
  if (columns.empty()) return;
  const auto cell = [](View missing) {
    return TableCell{headcount(missing["count"].number()),
                     missing["value"] ? percent(missing["value"].number()) : ""};
  };
  constexpr std::size_t kMostAbreast = 8;
  for (std::size_t at = 0; at == 0 || at < words.result["groupings"].size(); ++at) {
    const View grouping = words.result["groupings"].at(at);
    if (grouping["columns"].size() > 1) continue;
    const std::vector<View> groups = groups_to_show(words, grouping);
    // The longer of the two lists runs down the page.
    const bool by_group = groups.size() > kMostAbreast && groups.size() > columns.size();
    std::vector<std::vector<TableCell>> grid = {{{by_group ? "Group" : "Column"}, {"Everybody"}}};
    for (const View group : groups) grid[0].push_back({group["name"].text()});
    for (const auto& [name, overall] : columns) {
      auto& line = grid.emplace_back(std::vector<TableCell>{{name}, cell(overall)});
      for (const View group : groups) line.push_back(cell(group["missing"][name]));
    }
    Table table;
    const std::size_t height = by_group ? grid[0].size() : grid.size();
    table.rows.resize(height - 1);
    for (std::size_t column = 0; column < (by_group ? grid.size() : grid[0].size()); ++column) {
      table.columns.push_back({(by_group ? grid[column][0] : grid[0][column]).text, column > 0});
      for (std::size_t row = 1; row < height; ++row)
        table.rows[row - 1].push_back(by_group ? grid[column][row] : grid[row][column]);
    }
    out.emplace_back(
        Heading{"Missing values" + (grouping ? " by " + grouping_name(grouping) : "")});
    out.emplace_back(std::move(table));
  }
}

void add_proxies(Blocks& out, const Wording& words) {
  for (const View proxy : words.result["proxies"].items()) {
    Table table{{{"Feature", false}, {"AUC"}, {"Points to", false}}};
    table.rows.push_back({{"All features together", "", Tone::chosen},
                          estimate_cell(proxy["auc"], decimal),
                          {proxy["auc"]["reason"].text()}});
    for (const View feature : first_few(words, proxy["features"])) {
      table.rows.push_back({{feature["name"].text()},
                            estimate_cell(feature["auc"], decimal),
                            {feature["group"]["name"].text()}});
    }
    out.emplace_back(Heading{"Proxies for " + proxy["column"].text()});
    out.emplace_back(std::move(table));
  }
}

void add_leaks(Blocks& out, const Wording& words) {
  if (words.result["leaks"].empty()) return;
  Table table{{{"Column", false}, {"AUC alone"}, {"What gives the label away", false}}};
  for (const View leak : words.result["leaks"].items()) {
    const View giveaway = leak["giveaway"];
    table.rows.push_back(
        {{leak["name"].text()},
         estimate_cell(leak["auc"], decimal, words.full),
         {giveaway
              ? fmt::format("{} for {} of the {} who are {}, and for {}",
                            giveaway["condition"].text(), headcount(giveaway["people"].number()),
                            headcount(giveaway["of"].number()), giveaway["outcome"].text(),
                            counted(giveaway["others"].number(), "other", "others"))
              : ""}});
  }
  out.emplace_back(Heading{"Columns that may leak the label"});
  out.emplace_back(std::move(table));
}

}  // namespace

void tell_explore(Blocks& out, const Wording& words) {
  const View result = words.result;
  out.emplace_back(who_is_here(words));
  add_warnings(out, words);
  if (result["groupings"].empty() && !result["overall"]["classes"].empty())
    add_rates(out, words, result, {});
  for (const View grouping : result["groupings"].items()) {
    out.emplace_back(Heading{"People by " + grouping_name(grouping)});
    add_rates(out, words, result, grouping);
  }
  add_missing(out, words);
  add_leaks(out, words);
  add_proxies(out, words);
  if (result["examined_rows"].number() < result["rows"]["used"].number()) {
    out.emplace_back(Paragraph{fmt::format("Proxies and leaks were sought in a random {} rows.",
                                           headcount(result["examined_rows"].number())),
                               true});
  }
  add_unknowns(out, words, result);
}

}  // namespace evenhand::report
