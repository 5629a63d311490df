#include <fmt/core.h>

#include <algorithm>

#include "evenhand/report/pages/sections.hpp"

namespace evenhand::report {

namespace {

// The objective, and then what must be known beside it.
std::vector<Metric> objective_metrics(const Wording& words) {
  std::vector<Metric> metrics = {words.quality()};
  const auto add = [&](Metric metric) {
    if (std::ranges::count(metrics, metric) == 0) metrics.push_back(metric);
  };
  const bool limits_fpr = !std::isnan(words.asked.max_fpr);
  if (words.asked.has_capacity || limits_fpr) add(Metric::tpr);
  if (words.asked.has_capacity) add(Metric::ppv);
  if (limits_fpr || words.asked.seeks_recall) add(Metric::fpr);
  return metrics;
}

double people_reached(const SliceResult& slice) {
  return slice.people_counts.value_or(slice.counts.value_or(Counts())).tp;
}

// True positives are counted in rows, which are people unless some have several.
std::string reached_title(const AuditResult& audit) {
  return audit.overall.by_person ? "rows reached" : "people reached";
}

double no_model_value(const NoModelResult& plain, Metric metric) {
  return plain.metrics.has(metric) ? plain.metrics[metric] : kNoFigure;
}

std::string no_model_name(const Wording& words, const NoModelResult& plain) {
  if (plain.rule == "random") return "a random pick";
  if (plain.rule == "mean") return "the mean for everybody";
  return (plain.rule == "everybody" ? words.positive : words.negative) + " for everybody";
}

// "recall 41.0%, precision 62.0% and 93 people reached".
template <class ValueOf>
std::string objective_clause(const Wording& words, const AuditResult& audit, double reached,
                             const ValueOf& value) {
  std::vector<std::string> parts;
  for (const Metric metric : objective_metrics(words))
    parts.push_back(short_name(metric) + " " + metric_format(metric)(value(metric)));
  if (words.asked.has_capacity) parts.push_back(headcount(reached) + " " + reached_title(audit));
  return listed(parts);
}

}  // namespace

std::string objective_sentence(const Wording& words, const AuditResult& audit) {
  const auto value = [&](Metric metric) { return audit.overall.metrics[metric].value; };
  return fmt::format("It gives {}.",
                     objective_clause(words, audit, people_reached(audit.overall), value));
}

std::string no_model_sentence(const Wording& words, const AuditResult& audit) {
  if (!audit.no_model) return "";
  const NoModelResult& plain = *audit.no_model;
  const auto value = [&](Metric metric) { return no_model_value(plain, metric); };
  return fmt::format("With no model, {} gives {}.", no_model_name(words, plain),
                     objective_clause(words, audit, plain.reached, value));
}

void add_objective(Blocks& out, const Wording& words, const std::string& title,
                   const NamedAudits& audits) {
  const AuditResult& first = *audits[0].second;
  if (!first.no_model) return;
  const std::vector<Metric> metrics = objective_metrics(words);
  if (metrics.size() == 1) {
    out.emplace_back(Paragraph{no_model_sentence(words, first)});
    return;
  }
  const bool counts_people = words.asked.has_capacity;
  Table table{{{title, false}}};
  if (counts_people) table.columns.push_back({capitalised(reached_title(first))});
  for (const Metric metric : metrics) table.columns.push_back({capitalised(short_name(metric))});
  const auto add_row = [&](const TableCell& name, double reached, const auto& figure) {
    auto& row = table.rows.emplace_back(1, name);
    if (counts_people) row.push_back({headcount(reached)});
    for (const Metric metric : metrics)
      row.push_back(figure_cell(figure(metric), metric_format(metric)));
  };
  for (const auto& [name, audit] : audits) {
    const SliceResult& overall = audit->overall;
    add_row(name, people_reached(overall), [&](Metric metric) { return overall.metrics[metric]; });
  }
  const NoModelResult& plain = *first.no_model;
  add_row({no_model_name(words, plain)}, plain.reached,
          [&](Metric metric) { return Figure{no_model_value(plain, metric)}; });
  out.emplace_back(Heading{"Whom each reaches", true});
  out.emplace_back(std::move(table));
}

}  // namespace evenhand::report
