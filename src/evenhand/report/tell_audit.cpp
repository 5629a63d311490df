#include <fmt/core.h>

#include "evenhand/report/renderers.hpp"
#include "evenhand/report/sections.hpp"

namespace evenhand::report {
namespace {

std::string audited_subject(const Wording& words) {
  const View result = words.result;
  const View options = result["options"];
  std::string text = options["prediction"] ? "the column " + options["prediction"].text()
                     : options["score"]    ? "the scores in " + options["score"].text()
                                           : "the saved model";
  if (result["overall"])
    text += ", for " + counted(result["overall"]["n"].number(), "person", "people");
  if (result["capacity"]) {
    text += fmt::format(", with {} for the top {} ({})", words.positive, result["capacity"].text(),
                        counted(result["places"].number(), "place", "places"));
  } else if (result["threshold"]) {
    text += fmt::format(", with {} at a score of {} or more", words.positive,
                        result["threshold"].text());
  }
  return text;
}

void add_thresholds(Blocks& out, const Wording& words) {
  const View audits = words.result["thresholds"];
  for (std::size_t at = 0; at < audits.at(0)["groupings"].size(); ++at) {
    const bool labelled = static_cast<bool>(audits.at(0)["overall"]["metrics"]["tpr"]);
    std::vector<std::string> metrics = {"selection_rate"};
    if (labelled) metrics.insert(metrics.end(), {"tpr", "fpr", "accuracy"});
    Table table{{{"Threshold", false}}};
    for (const auto& metric : metrics) table.columns.push_back({words.title(metric)});
    table.columns.insert(table.columns.end(), {{"Gap"}, {"Verdict", false}, {"Lowest", false}});
    for (const View audit : audits.items()) {
      auto& row = table.rows.emplace_back(1, TableCell{audit["threshold"].text()});
      for (const auto& metric : metrics)
        row.push_back(estimate_cell(audit["overall"]["metrics"][metric], percent, words.full));
      const View gap = audit["groupings"].at(at)["gaps"][words.criterion];
      row.insert(row.end(),
                 {estimate_cell(gap, decimal), verdict_cell(gap), {gap["lowest"]["name"].text()}});
    }
    out.emplace_back(
        Heading{"At each threshold, by " + grouping_name(audits.at(0)["groupings"].at(at))});
    out.emplace_back(std::move(table));
    for (std::size_t each = 1; words.full && each < audits.size(); ++each) {
      Folded rates{"Rates at " + audits.at(each)["threshold"].text()};
      add_rates(rates.blocks, words, audits.at(each), audits.at(each)["groupings"].at(at));
      out.emplace_back(std::move(rates));
    }
  }
}

Finding scan_finding(const Wording& words, View scan) {
  const std::string how =
      fmt::format("The scan searched {} on half of the people, and tested {} on the other half.",
                  counted(scan["columns"].number(), "column", "columns"),
                  counted(scan["tested"].number(), "subgroup", "subgroups"));
  if (scan["subgroups"].empty()) {
    return {Tone::plain,
            scan["withheld"] ? "The scan's subgroups are too small to show"
                             : "The scan confirmed no subgroup that is served worse",
            {how}};
  }
  const View worst = scan["subgroups"].at(0);
  const std::string metric = worst["metric"].text();
  const Format format = words.metric_format(metric);
  return {Tone::bad,
          fmt::format("The scan confirmed {} served worse than the rest",
                      counted(scan["subgroups"].size(), "subgroup that is", "subgroups that are")),
          {fmt::format("Where {}, {} is {}, against {} for everyone else.", worst["name"].text(),
                       words.meaning(metric), format(worst["inside"]["value"].number()),
                       format(worst["outside"]["value"].number())),
           how}};
}

void add_subgroups(Blocks& out, const Wording& words, View scan) {
  if (scan["subgroups"].empty()) return;
  Table table{{{"Subgroup", false},
               {"People"},
               {"Measure", false},
               {"Inside"},
               {"Outside"},
               {"Difference"}}};
  for (const View subgroup : scan["subgroups"].items()) {
    const std::string metric = subgroup["metric"].text();
    const Format format = words.metric_format(metric);
    table.rows.push_back({{subgroup["name"].text()},
                          {headcount(subgroup["n"].number())},
                          {words.title(metric)},
                          estimate_cell(subgroup["inside"], format, words.full),
                          estimate_cell(subgroup["outside"], format, words.full),
                          estimate_cell(subgroup["excess"], words.gap_format(""))});
  }
  out.emplace_back(Heading{"Subgroups served worst"});
  out.emplace_back(std::move(table));
  out.emplace_back(Paragraph{"Rates come from the confirming half alone.", true});
}

// Only what has moved, unless this is a report.
Table drift_table(const Wording& words, View drift) {
  Table table{{{"What", false}, {"In training"}, {"Now"}, {"Moved", false}}};
  const auto add = [&](View entry, std::string what, TableCell then, TableCell now) {
    if (!words.full && !entry["moved"]) return;
    table.rows.push_back({{std::move(what)},
                          std::move(then),
                          std::move(now),
                          entry["moved"]
                              ? TableCell{"yes", entry["reversed"] ? "reversed" : "", Tone::chosen}
                              : TableCell{"no"}});
  };
  for (const View grouping : drift["groupings"].items()) {
    for (const View group : grouping["groups"].items()) {
      if (grouping["columns"].size() > 1) break;
      add(group, "Share of " + group["name"].text(), {percent(group["then"].number())},
          {percent(group["now"].number())});
    }
    for (const auto& [name, gap] : grouping["gaps"].entries()) {
      if (name != words.criterion && !gap["moved"]) continue;
      add(gap, fmt::format("Gap in {} by {}", criterion_name(name), grouping_name(grouping)),
          estimate_cell(gap["then"], words.gap_format(name)),
          estimate_cell(gap["now"], words.gap_format(name)));
    }
  }
  for (const View feature : drift["features"].items()) {
    if (!feature["moved"]) continue;
    add(feature, feature["name"].text(), {},
        {decimal(feature["stability_index"].number()), "stability index"});
  }
  return table;
}

Finding drift_finding(const Wording& words, View drift) {
  std::vector<std::string> moved;
  for (const auto& row : drift_table(Wording(words.result, false), drift).rows)
    moved.push_back(row[0].text);
  if (!moved.empty())
    return {
        Tone::unsure, "The data have moved since training", {"Moved: " + listed(moved, 4) + "."}};
  return {Tone::plain,
          drift["withheld"] ? "No change since training is seen in what can be shown"
                            : "No change since training is seen",
          {fmt::format("Group shares, gaps and {} were compared with those of the training rows.",
                       counted(drift["features"].size(), "input", "inputs"))}};
}

}  // namespace

void tell_audit(Blocks& out, const Wording& words) {
  const View result = words.result;
  add_findings(out, words, result,
               result["thresholds"] ? fmt::format("at {}, ", result["threshold"].text()) : "");
  if (result["scan"]) out.emplace_back(scan_finding(words, result["scan"]));
  if (result["drift"]) out.emplace_back(drift_finding(words, result["drift"]));
  add_question(out, words, audited_subject(words));

  add_thresholds(out, words);
  add_groupings(out, words, result);
  add_subgroups(out, words, result["scan"]);
  if (Table table = drift_table(words, result["drift"]); !table.rows.empty()) {
    out.emplace_back(Heading{"Since training"});
    out.emplace_back(std::move(table));
  }
  add_unknowns(out, words, result);
}

}  // namespace evenhand::report
