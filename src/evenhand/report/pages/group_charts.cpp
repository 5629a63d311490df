#include <fmt/core.h>

#include <algorithm>

#include "evenhand/report/pages/sections.hpp"

namespace evenhand::report {

namespace {

using Groups = std::vector<const GroupResult*>;

// The `most` largest, in their own order.
Groups largest(Groups groups, std::size_t most) {
  if (groups.size() <= most) return groups;
  std::ranges::stable_sort(groups, std::greater(), &GroupResult::people);
  groups.resize(most);
  std::ranges::sort(groups);  // they lie in one list, so their addresses are in its order
  return groups;
}

std::string of_how_many(std::size_t shown, const GroupingResult& grouping) {
  const std::size_t all = grouping.groups.size();
  return shown < all ? fmt::format(" ({} of {} groups)", shown, all) : "";
}

// The truth comes first, then what is judged, then the errors.
std::vector<Metric> choose_panels(const Wording& words, Metric judged,
                                  const std::vector<Metric>& metrics) {
  constexpr std::size_t kMostPanels = 3;
  using enum Metric;
  std::vector<Metric> panels;
  for (const Metric metric : {share, base_rate, mean_label, judged, tpr, fpr, selection_rate,
                              mean_prediction, rmse, accuracy}) {
    // Panels share one kind of axis, and a share is not in the label's units.
    const bool clashes = words.regression && metric == share && metrics.size() > 1;
    const bool is_new = std::ranges::count(panels, metric) == 0;
    if (!clashes && is_new && std::ranges::count(metrics, metric) > 0) panels.push_back(metric);
  }
  panels.resize(std::min(panels.size(), kMostPanels));
  return panels;
}

}  // namespace

void add_rate_chart(Blocks& out, const Wording& words, const GroupingResult& grouping,
                    const std::vector<Metric>& metrics) {
  constexpr std::size_t kMostRows = 60;
  constexpr std::size_t kMostUnsorted = 12;
  const std::vector<Metric> panels = choose_panels(words, words.gap(grouping).metric, metrics);
  Groups groups;
  for (const GroupResult& group : grouping.groups) groups.push_back(&group);
  groups = largest(std::move(groups), kMostRows);
  if (panels.empty() || groups.empty()) return;
  // A few groups keep their own order, as of ages. Many are easier to read by value.
  if (groups.size() > kMostUnsorted) {
    const Metric sorted_by = panels[panels.size() > 1 ? 1 : 0];
    std::ranges::stable_sort(groups, std::greater(), [&](const GroupResult* group) {
      const Figure& figure = group->metrics[sorted_by];
      return figure.defined() ? figure.value : -INFINITY;
    });
  }

  Chart chart{"intervals",
              fmt::format("Each group's value and its {} interval{}", words.confidence,
                          of_how_many(groups.size(), grouping)),
              {.percent = !words.regression || panels[0] == Metric::share}};
  for (const Metric metric : panels) chart.series.push_back(words.title(metric));
  for (const GroupResult* group : groups) {
    for (std::size_t panel = 0; panel < panels.size(); ++panel)
      chart.points.push_back({panel, chart.names.size(), ranged(group->metrics[panels[panel]])});
    chart.names.push_back(group->name);
  }
  out.emplace_back(Charts{{std::move(chart)}});
}

void add_curves(Blocks& out, const Wording& words, const GroupingResult& grouping) {
  constexpr std::size_t kMostCurves = 6;
  Groups groups;
  for (const GroupResult& group : grouping.groups) {
    if (!group.roc.empty()) groups.push_back(&group);
  }
  groups = largest(std::move(groups), kMostCurves);
  if (groups.empty()) return;

  const std::string which = of_how_many(groups.size(), grouping);
  Chart roc{"curves",
            "ROC: the two rates at every threshold" + which,
            {words.title(Metric::fpr), true},
            {words.title(Metric::tpr), true}};
  Chart calibration{"curves",
                    "Calibration: does a score mean the same in each group?" + which,
                    {"Predicted chance of " + words.positive, true},
                    {"Truly " + words.positive, true}};
  for (const GroupResult* group : groups) {
    const std::size_t series = roc.series.size();
    roc.series.push_back(group->name);
    for (const auto& [fpr, tpr] : group->roc) roc.points.push_back({series, 0, {fpr}, {tpr}});
    for (const CalibrationResult& bin : group->calibration)
      calibration.points.push_back({series, 0, {bin.mean_score}, ranged(bin.observed)});
  }
  calibration.series = roc.series;
  Charts charts{{std::move(roc)}};
  if (!calibration.points.empty()) charts.charts.push_back(std::move(calibration));
  out.emplace_back(Heading{"Scores by " + grouping_name(grouping), true});
  out.emplace_back(std::move(charts));
}

}  // namespace evenhand::report
