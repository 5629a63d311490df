#include <fmt/core.h>

#include "evenhand/report/sections.hpp"

namespace evenhand::report {
namespace {

Table fit_summary(const Wording& words, View shown) {
  const View result = words.result;
  const std::string quality = words.quality();
  const bool has_gap = static_cast<bool>(words.remedied_gap(shown));
  Table table{{{"Model and rows", false}, {"People"}, {words.title(quality)}}};
  if (has_gap) {
    table.columns.insert(table.columns.end(),
                         {{"Gap by " + grouping_name(words.remedied(shown))}, {"Verdict", false}});
  }
  const auto add = [&](const std::string& name, View audit) {
    if (!audit["overall"]) return;
    auto& row = table.rows.emplace_back();
    row = {{name},
           {headcount(audit["overall"]["n"].number())},
           estimate_cell(audit["overall"]["metrics"][quality], words.metric_format(quality))};
    if (!has_gap) return;
    const View gap = words.remedied_gap(audit);
    row.insert(row.end(),
               {estimate_cell(gap, words.gap_format(words.criterion)), verdict_cell(gap)});
  };
  const std::string method = result["fitted"]["method"].text();
  add(method + ", held-out", result["test"]);
  add(method + ", training", result["train"]);
  add("baseline, " + words.shown_rows(), result["baseline"]);
  return table;
}

}  // namespace

void tell_fit(Blocks& out, const Wording& words) {
  const View result = words.result;
  const View fitted = result["fitted"];
  const View shown = result[words.has_test ? "test" : "train"];
  const std::string method = fitted["method"].text();
  const std::string setting = setting_text(fitted);

  add_findings(out, words, shown, result["change"] ? "with " + method + ", " : "");
  if (result["change"]) {
    out.emplace_back(Finding{result["change"]["levels_down"] ? Tone::unsure : Tone::plain,
                             "What " + method + " costs",
                             cost_sentences(words, result["baseline"], shown, result["change"])});
    if (words.remedied_gap(shown))
      out.emplace_back(change_highlights(words, result["baseline"], shown, result["change"]));
  }
  add_question(out, words,
               fmt::format("a model of {} ({}{}), on {}", words.label, method,
                           setting.empty() ? "" : ", " + setting,
                           words.has_test ? "held-out rows that it never saw"
                                          : "its own training rows, which flatter it"));
  out.emplace_back(fit_summary(words, shown));
  if (!result["change"]["groups"].empty()) {
    out.emplace_back(Heading{"Who gains and who loses against the baseline"});
    add_gains_and_losses(out, words, result["baseline"], shown, result["change"]);
  }
  add_groupings(out, words, shown, words.shown_rows() + " ");
  out.emplace_back(Heading{"The model"});
  if (fitted["needs_group"]) out.emplace_back(Paragraph{use_of_group(words, fitted).substr(1)});
  add_model(out, words, result["model"]);
  add_unknowns(out, words, shown);
}

}  // namespace evenhand::report
