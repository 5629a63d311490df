#include <fmt/core.h>

#include <algorithm>

#include "evenhand/base/text.hpp"
#include "evenhand/metrics/criteria.hpp"
#include "evenhand/metrics/limits.hpp"
#include "evenhand/report/pages/sections.hpp"
#include "evenhand/report/render/renderers.hpp"

namespace evenhand::report {

namespace {

using Changed = ChangeResult::Group;

std::string over_groups(const ChangeResult& change, double Changed::* figure) {
  double sum = 0;
  for (const Changed& group : change.groups) sum += group.*figure;
  return headcount(sum);
}

// The judged group whose figure suffers most, in a sentence; empty if none suffers. Where the
// figure has no direction, it is the group whose figure moves most. `words` are for one gap.
std::string who_pays(const Wording& words, const BeforeAndAfter& remedy) {
  const GapResult& gap = words.remedied_gap(remedy.before);
  if (!gap.lead || gap.lead->metric == Metric::distribution) return "";
  const Metric metric =
      gap.lead->metric == Metric::non_selection_rate ? Metric::selection_rate : gap.lead->metric;
  const Criterion& criterion = find_criterion(words.asked.criteria[0]);
  const std::optional<bool> rise_is_gain =
      higher_is_better(criterion, metric_name(metric), words.asked.policy.effect);
  // Where the decision harms, finding fewer true cases is an error that spares people.
  const Limits limits(words.asked.policy, criterion, metric_name(metric));
  const bool has_direction = rise_is_gain && rise_is_gain == limits.lower_is_worse;
  const Format format = metric_format(metric);
  double worst = 0;
  std::string sentence;
  for (const GroupResult& group : words.remedied(remedy.before).groups) {
    if (std::ranges::count(gap.left_out, group.values, &LeftOutGroup::values) > 0) continue;
    const double from = group.metrics[metric].value;
    const double to =
        find_by_values(words.remedied(remedy.after).groups, group).metrics[metric].value;
    double loss = std::abs(from - to);
    if (has_direction) loss = *rise_is_gain ? from - to : to - from;
    if (!(loss > worst)) continue;
    worst = loss;
    sentence =
        fmt::format("On {}, the group that {} most is {}: {} goes from {} to {}.",
                    words.several_gaps ? worst_gap_name(words, remedy.before) : "this criterion",
                    has_direction ? "pays" : "changes", group.name, words.meaning(metric),
                    format(from), format(to));
  }
  return sentence;
}

// Changes are counted in rows, which are people unless some have several.
std::string unit_of_change(const BeforeAndAfter& remedy) {
  return remedy.after.overall.by_person ? "rows" : "people";
}

std::string gains_in_people(const Wording& words, const BeforeAndAfter& remedy) {
  const ChangeResult& change = remedy.change;
  const std::string start = fmt::format("Of {} {} {}", over_groups(change, &Changed::people),
                                        words.shown_rows(), unit_of_change(remedy));
  const std::string gain = over_groups(change, &Changed::gain);
  const std::string lose = over_groups(change, &Changed::lose);
  if (words.regression) {
    return fmt::format(
        "{}, it brings the prediction nearer the truth for {} and moves it further for {}.", start,
        gain, lose);
  }
  return fmt::format(
      "{}, {} get a right decision where the baseline, with no remedy, gives a wrong one, and {} "
      "the reverse.",
      start, gain, lose);
}

// `words` are for one gap.
void add_gap_sentences(std::vector<std::string>& sentences, const Wording& words,
                       const BeforeAndAfter& remedy) {
  const GapResult& then = words.remedied_gap(remedy.before);
  const GapResult& now = words.remedied_gap(remedy.after);
  if (now.value > then.value) {
    const std::string scope =
        words.several_gaps ? " " + gap_scope(words, words.remedied(remedy.after)) : "";
    sentences.push_back(fmt::format("It widens the gap{}, from {} to {}.", scope,
                                    words.gap_format()(then.value), words.gap_format()(now.value)));
  }
  if (!then.defined() || !now.defined()) return;
  if (std::string payer = who_pays(words, remedy); !payer.empty())
    sentences.push_back(std::move(payer));
}

void add_gains_in(Blocks& out, const Wording& words, const BeforeAndAfter& remedy,
                  std::size_t position, const std::vector<Changed>& changes) {
  const GroupingResult& then = remedy.before.groupings.at(position);
  const GroupingResult& now = remedy.after.groupings.at(position);
  // Both error rates are shown, whichever the criterion is about.
  std::vector<Metric> metrics = {Metric::tpr, Metric::fpr};
  if (words.regression) metrics = {Metric::mean_prediction, Metric::rmse};
  for (const std::string& criterion : words.asked.criteria) {
    const Metric judged = now.gaps[criterion].metric;
    if (now.groups[0].metrics.has(judged) && std::ranges::count(metrics, judged) == 0)
      metrics.insert(metrics.begin(), judged);
  }

  const bool several = !remedy.change.groupings.empty();
  Table table{{{several ? grouping_name(now) : "Group", false},
               {capitalised(unit_of_change(remedy))},
               {"Gain"},
               {"Lose"}}};
  const bool with_moves = words.full && !words.regression;
  if (with_moves) {
    table.columns.push_back({"Newly predicted " + words.positive});
    table.columns.push_back({"No longer predicted " + words.positive});
  }
  for (const Metric metric : metrics) table.columns.push_back({words.title(metric)});
  const char* arrow = words.full ? " \u2192 " : " -> ";
  for (const std::size_t at : positions_to_show(words, now)) {
    const Changed& group = changes[at];
    auto& row = table.rows.emplace_back();
    row = {
        {group.name}, {headcount(group.people)}, {headcount(group.gain)}, {headcount(group.lose)}};
    if (with_moves) {
      row.push_back({headcount(group.newly_selected)});
      row.push_back({headcount(group.no_longer_selected)});
    }
    for (const Metric metric : metrics) {
      const auto value_in = [&](const GroupingResult& grouping) {
        return figure_cell(grouping.groups[at].metrics[metric], metric_format(metric)).text;
      };
      row.push_back({value_in(then) + arrow + value_in(now)});
    }
  }
  out.emplace_back(std::move(table));
  add_groups_passed_over(out, words, now);
}

}  // namespace

std::vector<std::string> cost_sentences(const Wording& words, const BeforeAndAfter& remedy) {
  const ChangeResult& change = remedy.change;
  std::vector<std::string> sentences;
  if (!change.groups.empty()) sentences.push_back(gains_in_people(words, remedy));
  const TableCell cost = cost_cell(change);
  if (words.regression) {
    sentences.push_back(
        fmt::format("The mean squared error changes by {} ({}).", cost.text, cost.detail));
  } else {
    const bool in_points = words.quality_is_rate();
    sentences.push_back(fmt::format("{} changes by {}{} ({}).", capitalised(words.quality_name()),
                                    cost.text, in_points ? " points" : "", cost.detail));
  }
  if (words.quality() != Metric::accuracy && !words.regression) {
    sentences.push_back(objective_sentence(words, remedy.after));
    sentences.push_back(no_model_sentence(words, remedy.after));
  }
  for (const RequiredGap& required : words.required())
    add_gap_sentences(sentences, words.for_gap(required), remedy);
  if (!change.levels_down) return {join(sentences, " ")};
  return {join(sentences, " "),
          fmt::format("It levels down: {} narrows because a group is served worse, while the group "
                      "that was served worst gains little or nothing.",
                      words.required().size() > 1 ? "at least one of these gaps" : "the gap")};
}

TableColumn cost_column(const Wording& words) {
  if (words.regression) return {"Change in squared error"};
  return {"Change in " + words.quality_name() + (words.quality_is_rate() ? ", points" : "")};
}

TableCell cost_cell(const ChangeResult& change) {
  if (change.squared_error) return figure_cell(*change.squared_error, significant);
  if (change.cost) return figure_cell(*change.cost, significant);
  const Figure accuracy = change.accuracy.value_or(Figure());
  return figure_cell(change.tpr.value_or(change.balanced_accuracy.value_or(accuracy)),
                     signed_points);
}

TableCell gain_and_loss_cell(const ChangeResult& change) {
  if (change.groups.empty()) return {};
  return {over_groups(change, &Changed::gain) + " / " + over_groups(change, &Changed::lose)};
}

Highlights change_highlights(const Wording& words, const BeforeAndAfter& remedy) {
  const auto item = [](const std::string& label, const Figure& then, const Figure& now,
                       Format format) {
    const TableCell cell = figure_cell(now, format);
    return Highlights::Item{label, figure_cell(then, format).text + " \u2192 " + cell.text,
                            cell.detail.empty() ? "" : "with the remedy, " + cell.detail};
  };
  const auto& [before, after, change] = remedy;
  const std::string rows = capitalised(words.shown_rows());
  Highlights all;
  for (const RequiredGap& required : words.required()) {
    const Wording one = words.for_gap(required);
    const std::string scope = words.several_gaps ? " " + gap_scope(one, one.remedied(after)) : "";
    all.items.push_back(item(fmt::format("{} gap{}", rows, scope), gap_in(before, required),
                             gap_in(after, required), one.gap_format()));
  }
  all.items.push_back(item(rows + " " + (words.regression ? "error (RMSE)" : words.quality_name()),
                           words.quality_of(before), words.quality_of(after),
                           metric_format(words.quality())));
  all.items.push_back({capitalised(unit_of_change(remedy)) +
                           (after.overall.by_person ? " that" : " who") + " gain / lose",
                       gain_and_loss_cell(change).text,
                       "of " + over_groups(change, &Changed::people)});
  return all;
}

void add_gains_and_losses(Blocks& out, const Wording& words, const BeforeAndAfter& remedy) {
  const ChangeResult& change = remedy.change;
  if (change.groups.empty()) return;
  const std::vector<std::size_t>& positions = words.asked.required_groupings;
  for (std::size_t at = 0; at < positions.size(); ++at) {
    add_gains_in(out, words, remedy, positions[at],
                 change.groupings.empty() ? change.groups : change.groupings.at(at).groups);
  }
}

}  // namespace evenhand::report
