#include <fmt/core.h>

#include "evenhand/base/text.hpp"
#include "evenhand/report/pages/sections.hpp"
#include "evenhand/report/render/plain_text.hpp"

namespace evenhand::report {
namespace {

std::string row_accounting(const TypedResult& result) {
  const RowsResult& rows = result.rows;
  std::string text = "Rows: ";
  if (!std::isnan(rows.read)) text += headcount(rows.read) + " read, ";
  text += headcount(rows.used) + " used";
  if (result.study) {
    const std::size_t train = result.study->split.train;
    const std::size_t test = result.study->split.test;
    text += test > 0 ? fmt::format(" ({} to train, {} held out)", headcount(train), headcount(test))
                     : " (none held out)";
  }
  std::vector<std::string> reasons;
  for (const auto& [reason, count] : rows.excluded)
    reasons.push_back(
        fmt::format("{} for {}", std::isnan(count) ? "a few" : headcount(count), reason));
  return text + (reasons.empty() ? "." : ". Left out: " + join(reasons, "; ") + ".");
}

std::vector<Metric> metrics_to_explain(const Wording& words) {
  using enum Metric;
  const bool labelled = !words.asked.label.empty();
  std::vector<Metric> metrics;
  if (labelled) metrics.push_back(words.regression ? mean_label : base_rate);
  if (words.is<ExploreResult>()) return metrics;
  if (!words.regression) metrics.push_back(selection_rate);
  if (labelled && words.regression) metrics.insert(metrics.end(), {mean_error, rmse});
  if (labelled && !words.regression) metrics.insert(metrics.end(), {tpr, fnr, fpr, auc});
  return metrics;
}

Table glossary(const Wording& words) {
  Table table{{{"Term", false}, {"Meaning", false}}};
  const auto add = [&](std::string term, std::string meaning) {
    table.rows.push_back({{std::move(term)}, {capitalised(std::move(meaning))}});
  };
  for (const Metric metric : metrics_to_explain(words))
    add(words.title(metric), words.meaning(metric) + ".");
  add(words.confidence + " interval",
      "the range of true values that fit these people. Fewer people give a wider range.");
  if (words.is<ExploreResult>()) {
    add("Proxy", "a feature from which a group can be guessed.");
    add("Leak", "a column that gives the outcome away, often because it was recorded afterwards.");
    add("AUC", "how well a column tells two sets of people apart: 0.5 is chance, 1 is certainty.");
    return table;
  }
  add("Gap",
      "the highest group's value minus the lowest's. Its interval allows for all the pairs of "
      "groups.");
  add("Tolerance", "the largest gap that is acceptable.");
  if (!words.regression)
    add("Ratio",
        "the lowest group's rate over the highest's. It has a limit of its own, since a small gap "
        "between rare rates can be a large ratio.");
  add("Verdict",
      "exceeds if a whole interval is beyond its limit, within if all are wholly inside, and "
      "otherwise inconclusive. Small groups and people of unknown group are shown, and not "
      "judged.");
  if (!words.result.study) return table;
  if (words.several_gaps)
    add("Worst gap",
        "of the gaps that must hold, the one with the worst verdict, and among those the nearest "
        "to its limit or the furthest past it.");
  if (words.quality() == Metric::cost) add("Cost per person", words.meaning(Metric::cost) + ".");
  if (words.asked.has_capacity || !std::isnan(words.asked.max_fpr))
    add("Recall", "the TPR of everybody together. Those whom it counts are the people reached.");
  if (words.asked.has_capacity) add("Precision", words.meaning(Metric::ppv) + ".");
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

void add_provenance(Blocks& out, const Wording& words) {
  const RunResult& run = words.result.run;
  out.emplace_back(Heading{"To repeat this run"});
  out.emplace_back(ShellLine{shell_line(run.command_line)});
  List facts{{"Evenhand " + run.version + ", seed " + words.asked.seed, "Data: " + run.data}};
  if (words.result.study && words.result.study->learner == "own")
    facts.items.emplace_back(
        "The models were trained by the analyst's own learner. The commands in this report train "
        "the built-in one instead.");
  if (run.checksum) facts.items.push_back("Checksum: " + *run.checksum);
  out.emplace_back(std::move(facts));
  Table options{{{"Option", false}, {"Value", false}}};
  for (const auto& [name, value] : words.result.options)
    options.rows.push_back({{name}, {join(value.texts, "; ")}});
  out.emplace_back(Folded{"Every option, defaults included", {std::move(options)}});
}

}  // namespace

void add_closing(Blocks& out, const Wording& words, int min_cell) {
  const TypedResult& result = words.result;
  if (!words.full) {
    out.emplace_back(Paragraph{row_accounting(result)});
    return;
  }
  List facts{{row_accounting(result)}};
  for (const Message& note : result.notes) facts.items.push_back(note.text());
  if (min_cell > 0) {
    facts.items.push_back(fmt::format(
        "This report holds no row of the data, and no figure for a group of fewer than {} people.",
        min_cell));
  }
  out.emplace_back(Heading{"What was left out"});
  out.emplace_back(std::move(facts));
  out.emplace_back(Heading{"Glossary"});
  out.emplace_back(glossary(words));
  add_provenance(out, words);
}

}  // namespace evenhand::report
