#include <fmt/core.h>

#include <algorithm>

#include "evenhand/base/text.hpp"
#include "evenhand/report/pages/sections.hpp"

namespace evenhand::report {

namespace {

using Steps = std::vector<FeatureEffect::Step>;

std::string step_name(const Steps& steps, std::size_t at) {
  if (const auto& level = steps[at].level) return level->empty() ? "(missing)" : *level;
  if (steps.size() == 1) return "any value";
  if (at == 0) return "below " + number_text(steps[1].from);
  if (at + 1 == steps.size()) return number_text(steps[at].from) + " or more";
  return fmt::format("{} to under {}", number_text(steps[at].from),
                     number_text(steps[at + 1].from));
}

Table steps_table(const FeatureEffect& curve) {
  Table table{{{curve.feature, false}, {"Adds"}}};
  Rows order = all_rows(curve.steps.size());
  const bool is_category = curve.steps[0].level.has_value();
  if (is_category)
    std::ranges::stable_sort(order, std::greater(),
                             [&](auto at) { return curve.steps[at].effect; });
  for (const auto at : order)
    table.rows.push_back({{step_name(curve.steps, at)}, {significant(curve.steps[at].effect)}});
  table.rows.push_back(
      {{is_category ? "(any other value)" : "(missing)"}, {significant(curve.if_missing)}});
  return table;
}

// For a number with at least two steps. The outer ones have no end, and get a short stretch.
Chart steps_chart(const Wording& words, const FeatureEffect& curve) {
  const Steps& steps = curve.steps;
  Chart chart{"steps",
              curve.feature,
              {curve.feature},
              {"Adds to the " + raw_score_name(words)},
              {curve.feature}};
  const double span = steps.back().from - steps[1].from;
  const double stretch = span > 0 ? span / 20 : 1;
  for (std::size_t at = 0; at < steps.size(); ++at) {
    const double from = at == 0 ? steps[1].from - stretch : steps[at].from;
    chart.points.push_back({0, 0, {from}, {steps[at].effect}});
  }
  chart.points.push_back({0, 0, {steps.back().from + stretch}, {steps.back().effect}});
  return chart;
}

void add_curves(Blocks& out, const Wording& words, const ModelResult& model) {
  out.emplace_back(Paragraph{fmt::format(
      "A person's {} is {}, plus one line from each feature's table.{}", raw_score_name(words),
      significant(model.intercept), words.full ? "" : " --report and --json have the tables.")});
  if (!words.full) return;
  Charts charts;
  Blocks tables;
  for (const FeatureEffect& curve : model.features) {
    if (curve.steps.empty()) continue;
    if (!curve.steps[0].level && curve.steps.size() > 1)
      charts.charts.push_back(steps_chart(words, curve));
    tables.emplace_back(Folded{"What " + curve.feature + " adds", {steps_table(curve)}});
  }
  if (!charts.charts.empty()) out.emplace_back(std::move(charts));
  std::ranges::move(tables, std::back_inserter(out));
}

}  // namespace

std::string raw_score_name(const Wording& words) {
  return words.regression ? "prediction" : "log odds of " + words.positive;
}

bool is_boosted(const StudyResult& study) {
  return study.learner == "additive" || study.learner == "trees";
}

std::string learner_phrase(std::string_view learner) {
  if (learner == "linear") return "a linear model";
  if (learner == "additive") return "an additive model";
  return learner == "trees" ? "boosted trees" : std::string(learner);
}

void add_learners(Blocks& out, const Wording& words) {
  const StudyResult& study = *words.result.study;
  if (study.learners.empty()) return;
  Table table{
      {{"Learner", false}, {"Cross-validated " + words.quality_name()}, cost_column(words)}};
  for (const auto& [learner, score, change] : study.learners) {
    const bool is_chosen = learner == study.learner;
    table.rows.push_back(
        {{learner, is_chosen ? "chosen" : "", is_chosen ? Tone::chosen : Tone::plain},
         figure_cell(score, metric_format(words.quality())),
         is_chosen ? TableCell() : cost_cell(change)});
  }
  out.emplace_back(Heading{"What each learner would score, with no remedy", true});
  out.emplace_back(std::move(table));
  out.emplace_back(Paragraph{
      fmt::format("The baseline is {}: the simplest learner within one standard error of the best, "
                  "which is about half of a 95% interval's reach. To take another, give --learner.",
                  learner_phrase(study.learner)),
      true});
}

void add_trees(Blocks& out, const Wording& words, const ModelResult& model) {
  if (!model.trees) return;
  if (*model.trees == 0) {
    out.emplace_back(Paragraph{
        "No tree did better than none on unseen rows, so everybody gets the same score."});
    return;
  }
  constexpr std::size_t kFeaturesInBrief = 8;
  Table table{{{"Feature", false}, {"Importance"}}};
  for (const FeatureEffect& each : model.features) {
    if (each.importance > 0 && (words.full || table.rows.size() < kFeaturesInBrief))
      table.rows.push_back({{each.feature}, {percent(each.importance)}});
  }
  out.emplace_back(std::move(table));
  out.emplace_back(
      Paragraph{fmt::format("Importance is a feature's share of what the model's {} explain.",
                            counted(*model.trees, "tree", "trees")),
                true});
  if (!std::isnan(model.intercept)) add_curves(out, words, model);
}

}  // namespace evenhand::report
