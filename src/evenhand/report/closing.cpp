#include <fmt/core.h>

#include "evenhand/base/text.hpp"
#include "evenhand/report/plain_text.hpp"
#include "evenhand/report/sections.hpp"

namespace evenhand::report {
namespace {

std::string row_accounting(View result) {
  const View rows = result["rows"];
  const auto count = [](View number) { return number ? headcount(number.number()) : "a few"; };
  std::string text =
      rows["read"] ? fmt::format("Rows: {} read, {} used", count(rows["read"]), count(rows["used"]))
                   : fmt::format("Rows: {} used", count(rows["used"]));
  if (const View split = result["split"]) {
    text += split["test"].number() > 0 ? fmt::format(" ({} to train, {} held out)",
                                                     count(split["train"]), count(split["test"]))
                                       : " (none held out)";
  }
  std::vector<std::string> reasons;
  for (const auto& [reason, number] : rows["excluded"].entries())
    reasons.push_back(fmt::format("{} for {}", count(number), reason));
  return text + (reasons.empty() ? "." : ". Left out: " + join(reasons, "; ") + ".");
}

Table glossary(const Wording& words) {
  Table table{{{"Term", false}, {"Meaning", false}}};
  const auto add = [&](std::string term, std::string meaning) {
    table.rows.push_back({{std::move(term)}, {capitalised(std::move(meaning))}});
  };
  const View result = words.result;
  const bool judges = !result["command"].is("explore");
  std::vector<std::string> metrics;
  if (!words.label.empty()) metrics = {words.regression ? "mean_label" : "base_rate"};
  if (judges && !words.regression) metrics.emplace_back("selection_rate");
  if (judges && !words.label.empty()) {
    metrics.insert(metrics.end(),
                   words.regression
                       ? std::initializer_list<std::string>{"mean_error", "rmse"}
                       : std::initializer_list<std::string>{"tpr", "fnr", "fpr", "auc"});
  }
  for (const auto& metric : metrics) add(words.title(metric), words.meaning(metric) + ".");
  add(words.confidence + " interval",
      "the range of true values that fit these people. Fewer people give a wider range.");
  if (!judges) {
    add("Proxy", "a feature from which a group can be guessed.");
    add("Leak", "a column that gives the outcome away, often because it was recorded afterwards.");
    add("AUC", "how well a column tells two sets of people apart: 0.5 is chance, 1 is certainty.");
    return table;
  }
  add("Gap",
      "the highest group's value minus the lowest's. Its interval allows for all the pairs of "
      "groups.");
  add("Tolerance", "the largest gap that was declared acceptable.");
  add("Verdict",
      "exceeds if the gap's whole interval is above the tolerance, within if none of it is, and "
      "otherwise inconclusive.");
  if (!result["split"]) return table;
  add("Baseline", "the model with no remedy.");
  add("Held-out rows",
      "people set aside before training, to show how the model does on new people.");
  add("Cross-validation",
      "judging each part of the training rows by a model fitted to the other parts.");
  add("Gain, lose",
      words.regression
          ? "a person's prediction is nearer to the truth than the baseline's, or further."
          : "a person's decision turns from wrong to right, or from right to wrong.");
  add("Levelling down",
      "narrowing a gap by serving a group worse, with no help to the worst served.");
  return table;
}

void add_provenance(Blocks& out, View result) {
  const View run = result["run"];
  out.emplace_back(Heading{"To repeat this run"});
  out.emplace_back(ShellLine{shell_line(run["command_line"].texts())});
  List facts{{"Evenhand " + run["version"].text() + ", seed " + result["options"]["seed"].text(),
              "Data: " + run["data"].text()}};
  if (run["checksum"]) facts.items.push_back("Checksum: " + run["checksum"].text());
  out.emplace_back(std::move(facts));
  Table options{{{"Option", false}, {"Value", false}}};
  for (const auto& [name, value] : result["options"].entries())
    options.rows.push_back({{name}, {join(value.texts(), "; ")}});
  out.emplace_back(Folded{"Every option, defaults included", {std::move(options)}});
}

}  // namespace

void add_closing(Blocks& out, const Wording& words) {
  const View result = words.result;
  if (!words.full) {
    out.emplace_back(Paragraph{row_accounting(result)});
    return;
  }
  List facts{result["notes"].texts()};
  facts.items.insert(facts.items.begin(), row_accounting(result));
  if (const View privacy = result["privacy"]) {
    facts.items.push_back(fmt::format(
        "This report holds no row of the data, and no figure for a group of fewer than {} people.",
        privacy["min_cell"].text()));
  }
  out.emplace_back(Heading{"What was left out"});
  out.emplace_back(std::move(facts));
  out.emplace_back(Heading{"Glossary"});
  out.emplace_back(glossary(words));
  add_provenance(out, result);
}

}  // namespace evenhand::report
