#include <fmt/core.h>

#include <algorithm>

#include "evenhand/report/sections.hpp"

namespace evenhand::report {
namespace {

// The `most` largest groups that have `key`, in their own order.
std::vector<View> largest_with(View grouping, std::string_view key, std::size_t most) {
  std::vector<View> groups = grouping["groups"].items();
  std::erase_if(groups, [&](View group) { return group[key].empty(); });
  if (groups.size() <= most) return groups;
  std::vector<View> ranked = groups;
  std::ranges::stable_sort(ranked, std::greater(), [](View group) { return group["n"].number(); });
  ranked.resize(most);
  std::erase_if(groups, [&](View group) {
    return std::ranges::none_of(ranked,
                                [&](View kept) { return kept["values"].same_as(group["values"]); });
  });
  return groups;
}

std::string of_how_many(std::size_t shown, View grouping) {
  const std::size_t all = grouping["groups"].size();
  return shown < all ? fmt::format(" ({} of {} groups)", shown, all) : "";
}

}  // namespace

void add_rate_chart(Blocks& out, const Wording& words, View grouping,
                    const std::vector<std::string>& metrics) {
  constexpr std::size_t kMostRows = 60;
  constexpr std::size_t kMostUnsorted = 12;
  constexpr std::size_t kMostPanels = 3;
  // The truth comes first, then what is judged, then the errors.
  std::vector<std::string> panels;
  for (const std::string& metric : std::vector<std::string>{
           "share", "base_rate", "mean_label", grouping["gaps"][words.criterion]["metric"].text(),
           "tpr", "fpr", "selection_rate", "mean_prediction", "rmse", "accuracy"}) {
    const bool fits = !words.regression || metric != "share" || metrics.size() == 1;
    if (fits && panels.size() < kMostPanels && std::ranges::count(metrics, metric) > 0 &&
        std::ranges::count(panels, metric) == 0) {
      panels.push_back(metric);
    }
  }
  std::vector<View> groups = largest_with(grouping, "metrics", kMostRows);
  if (panels.empty() || groups.empty()) return;
  // A few groups keep their own order, as of ages. Many are easier to read by value.
  if (groups.size() > kMostUnsorted) {
    std::ranges::stable_sort(groups, std::greater(), [&](View group) {
      const View value = group["metrics"][panels[panels.size() > 1 ? 1 : 0]]["value"];
      return value ? value.number() : -INFINITY;
    });
  }
  Chart chart{"intervals",
              fmt::format("Each group's value and its {} interval{}", words.confidence,
                          of_how_many(groups.size(), grouping)),
              {.percent = !words.regression || panels[0] == "share"}};
  for (const auto& metric : panels) chart.series.push_back(words.title(metric));
  for (const View group : groups) {
    for (std::size_t panel = 0; panel < panels.size(); ++panel)
      chart.points.push_back({panel, chart.names.size(), ranged(group["metrics"][panels[panel]])});
    chart.names.push_back(group["name"].text());
  }
  out.emplace_back(Charts{{std::move(chart)}});
}

void add_curves(Blocks& out, const Wording& words, View grouping) {
  constexpr std::size_t kMostCurves = 6;
  const std::vector<View> groups = largest_with(grouping, "roc", kMostCurves);
  if (groups.empty()) return;
  const std::string which = of_how_many(groups.size(), grouping);
  Chart roc{"curves",
            "ROC: the two rates at every threshold" + which,
            {words.title("fpr"), true},
            {words.title("tpr"), true}};
  Chart calibration{"curves",
                    "Calibration: does a score mean the same in each group?" + which,
                    {"Predicted chance of " + words.positive, true},
                    {"Truly " + words.positive, true}};
  for (const View group : groups) {
    const std::size_t series = roc.series.size();
    roc.series.push_back(group["name"].text());
    for (const View point : group["roc"].items())
      roc.points.push_back({series, 0, {point.at(0).number()}, {point.at(1).number()}});
    for (const View bin : group["calibration"].items())
      calibration.points.push_back(
          {series, 0, {bin["mean_score"].number()}, ranged(bin["observed"])});
  }
  calibration.series = roc.series;
  Charts charts{{std::move(roc)}};
  if (!calibration.points.empty()) charts.charts.push_back(std::move(calibration));
  out.emplace_back(Heading{"Scores by " + grouping_name(grouping), true});
  out.emplace_back(std::move(charts));
}

}  // namespace evenhand::report
