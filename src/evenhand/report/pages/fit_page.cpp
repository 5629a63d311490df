#include <fmt/core.h>

#include "evenhand/report/pages/sections.hpp"

namespace evenhand::report {

namespace {

Table fit_summary(const Wording& words, const FitResult& result) {
  const GroupingResult& grouping = words.remedied(result.train);
  const bool has_gap = grouping.gaps.has(words.asked.criteria[0]);
  Table table{{{"Model and rows", false}, {"People"}, {words.title(words.quality())}}};
  if (has_gap) {
    table.columns.push_back(
        {words.several_gaps ? "Worst gap" : "Gap by " + grouping_name(grouping)});
    if (words.several_gaps) table.columns.push_back({"Which", false});
    table.columns.push_back({"Verdict", false});
  }
  const auto add = [&](const std::string& name, const AuditResult& audit) {
    auto& row = table.rows.emplace_back();
    row = {{name},
           {headcount(audit.overall.people)},
           figure_cell(words.quality_of(audit), metric_format(words.quality()))};
    if (!has_gap) return;
    row.push_back(worst_gap_cell(words, audit));
    if (words.several_gaps) row.push_back({worst_gap_name(words, audit)});
    row.push_back(verdict_cell(words.remedied_gap(audit)));
  };
  if (result.test) add(result.fitted.method + ", held-out", *result.test);
  add(result.fitted.method + ", training", result.train);
  if (result.baseline) add("baseline, " + words.shown_rows(), *result.baseline);
  return table;
}

std::string fitted_subject(const Wording& words, const MethodResult& fitted) {
  std::string method = fitted.method;
  if (const std::string setting = setting_text(fitted); !setting.empty()) method += ", " + setting;
  return fmt::format("a model of {} ({}), on {}", words.asked.label, method,
                     words.asked.has_test ? "held-out rows that it never saw"
                                          : "its own training rows, which flatter it");
}

}  // namespace

void add_page(Blocks& out, const Wording& words, const FitResult& result) {
  const AuditResult& shown = result.test ? *result.test : result.train;
  const std::string& method = result.fitted.method;
  std::optional<BeforeAndAfter> remedy;
  if (result.baseline && result.change) remedy.emplace(*result.baseline, shown, *result.change);

  add_findings(out, words, shown, remedy ? "with " + method + ", " : "");
  if (remedy) {
    out.emplace_back(Finding{remedy->change.levels_down ? Tone::unsure : Tone::plain,
                             "What " + method + " costs", cost_sentences(words, *remedy)});
    if (!shown.groupings.empty()) out.emplace_back(change_highlights(words, *remedy));
  }
  add_question(out, words, fitted_subject(words, result.fitted));
  add_features(out, words);
  out.emplace_back(fit_summary(words, result));
  NamedAudits audits;
  if (remedy) audits.push_back({{"baseline"}, &remedy->before});
  audits.push_back({{method}, &shown});
  add_objective(out, words, "Model", audits);
  add_required_gaps(out, words, "Model", audits);
  add_learners(out, words);
  if (remedy && !remedy->change.groups.empty()) {
    out.emplace_back(Heading{"Who gains and who loses against the baseline"});
    add_gains_and_losses(out, words, *remedy);
  }
  add_groupings(out, words, shown, words.shown_rows() + " ");
  out.emplace_back(Heading{"The model"});
  if (result.fitted.needs_group)
    out.emplace_back(Paragraph{use_of_group(words, result.fitted).substr(1)});
  add_model(out, words, result.model);
  add_unknowns(out, words, shown);
}

}  // namespace evenhand::report
