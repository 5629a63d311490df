#include <fmt/core.h>

#include <algorithm>

#include "evenhand/base/text.hpp"
#include "evenhand/metrics/criteria.hpp"
#include "evenhand/report/plain_text.hpp"
#include "evenhand/report/renderers.hpp"
#include "evenhand/report/sections.hpp"

namespace evenhand::report {
namespace {

double over_groups(View change, std::string_view key) {
  double sum = 0;
  for (const View group : change["groups"].items()) sum += group[key].number();
  return sum;
}

std::string cut_text(View threshold) {
  return std::isnan(threshold.number()) ? threshold.text() : significant(threshold.number());
}

void add_rule(Blocks& out, const Wording& words, View model) {
  List facts;
  if (model["capacity"]) {
    facts.items.push_back(fmt::format(
        "It predicts {} for the top {}{}.", words.positive, model["capacity"].text(),
        model["thresholds"] ? ", ranked by their margin over their group's threshold" : ""));
  } else if (model["threshold"] && !model["thresholds"]) {
    facts.items.push_back(fmt::format("It predicts {} at a score of {} or more.", words.positive,
                                      cut_text(model["threshold"])));
  }
  if (const View flip = model["flip"]) {
    facts.items.push_back(fmt::format("Among {}, {} becomes {} where {} is below {}.",
                                      flip["group"]["name"].text(), words.positive, words.negative,
                                      flip["column"].text(), significant(flip["cutoff"].number())));
  }
  if (const View promise = model["promise"]; promise["bound"]) {
    std::vector<std::string> exempt;
    for (const View group : promise["exempt"].items()) exempt.push_back(group["name"].text());
    facts.items.push_back(fmt::format(
        "It keeps the gap within {} {}.{}", significant(promise["bound"].number()),
        promise["certified"] ? "for new people, with " + words.confidence + " confidence"
                             : "on the training rows; for new people it may be larger",
        exempt.empty() ? "" : " Too small to be covered: " + listed(exempt) + "."));
  }
  if (model["loss"]) {
    facts.items.push_back(
        fmt::format("The fit converged, with a training loss of {}{}, at an L2 strength of {}.",
                    significant(model["loss"].number()),
                    model["penalty"].number() > 0
                        ? " and a fairness penalty of " + significant(model["penalty"].number())
                        : "",
                    significant(model["l2"].number())));
  }
  if (!facts.items.empty()) out.emplace_back(std::move(facts));

  Table table{{{"Group", false}, {words.positive + " from a score of"}}};
  for (const View group : model["thresholds"].items()) {
    std::vector<std::string> cuts;
    for (const View cut : group["cuts"].items()) {
      cuts.push_back(cut_text(cut["threshold"]) +
                     (group["cuts"].size() > 1 ? " for " + percent(cut["share"].number()) : ""));
    }
    table.rows.push_back({{group["name"].text()}, {join(cuts, ", ")}});
  }
  if (!table.rows.empty()) out.emplace_back(std::move(table));
}

}  // namespace

std::string setting_text(View described) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : described["options"].entries()) {
    const bool common = name == "l2" || name == "threshold" || name == "capacity" ||
                        name == "min-group" || (name == "floor" && value.number() == 0);
    if (common) continue;
    parts.push_back(value.is("true") ? name : name + " " + join(value.texts(), " "));
  }
  return join(parts, ", ");
}

std::string use_of_group(const Wording& words, View described) {
  if (!described["needs_group"]) return "";
  const std::vector<std::string> features = words.result["features"].texts();
  for (const auto& column : words.result["options"]["group"].texts()) {
    if (std::ranges::count(features, column) > 0)
      return fmt::format(" Here {} is one of the features, so it is needed to predict.", column);
  }
  return " It needs each person's group to predict.";
}

namespace {

// What happens to the gap if it widens, and to the group whose figure suffers most.
std::string who_pays(const Wording& words, View before, View after) {
  const View then = words.remedied_gap(before);
  const View now = words.remedied_gap(after);
  if (!then["value"] || !now["value"]) return "";
  const Format gap = words.gap_format(words.criterion);
  std::string text;
  if (now["value"].number() > then["value"].number()) {
    text = fmt::format("It widens the gap, from {} to {}. ", gap(then["value"].number()),
                       gap(now["value"].number()));
  }
  const Criterion& criterion = find_criterion(words.criterion);
  const std::string metric = then["metric"].text();
  const auto place = std::ranges::find(criterion.metrics, metric);
  if (place == criterion.metrics.end()) return text;
  const double sign = criterion.higher_is_better[place - criterion.metrics.begin()] ? 1 : -1;
  double worst = 0;
  std::string payer;
  for (const View group : words.remedied(before)["groups"].items()) {
    const double from = group["metrics"][metric]["value"].number();
    const double to =
        find_by_values(words.remedied(after)["groups"], group)["metrics"][metric]["value"].number();
    if (!(sign * (from - to) > worst)) continue;
    worst = sign * (from - to);
    payer = fmt::format("On this criterion, the group that pays most is {}: {} goes from {} to {}.",
                        group["name"].text(), words.meaning(metric),
                        words.metric_format(metric)(from), words.metric_format(metric)(to));
  }
  return std::string(trim(text + payer));
}

}  // namespace

std::vector<std::string> cost_sentences(const Wording& words, View before, View after,
                                        View change) {
  if (!change) return {};
  std::string text;
  if (!change["groups"].empty()) {
    text = fmt::format(
        words.regression
            ? fmt::runtime("Of {} {} people, it brings the prediction nearer the truth for {} and "
                           "moves it further for {}. ")
            : fmt::runtime("Of {} {} people, {} get a right decision where the baseline, with no "
                           "remedy, gives a wrong one, and {} the reverse. "),
        headcount(over_groups(change, "n")), words.shown_rows(),
        headcount(over_groups(change, "gain")), headcount(over_groups(change, "lose")));
  }
  const TableCell cost = cost_cell(words, change);
  text += fmt::format("{} changes by {}{} ({}).",
                      words.regression ? "The mean squared error" : "Accuracy", cost.text,
                      words.regression ? "" : " points", cost.detail);
  if (change["cost"]) {
    text += fmt::format(" At the given --costs, the cost per person changes by {}.",
                        on_one_line(estimate_cell(change["cost"], significant)));
  }
  if (const std::string payer = who_pays(words, before, after); !payer.empty()) text += " " + payer;
  if (!change["levels_down"]) return {text};
  return {text,
          "It levels down: the gap narrows because a group is served worse, while the group that "
          "was served worst is no better off."};
}

TableColumn cost_column(const Wording& words) {
  return {words.regression ? "Change in squared error" : "Change in accuracy, points"};
}

TableCell cost_cell(const Wording& words, View change) {
  return words.regression ? estimate_cell(change["squared_error"], significant)
                          : estimate_cell(change["accuracy"], signed_points);
}

TableCell gain_and_loss_cell(View change) {
  if (change["groups"].empty()) return {};
  return {headcount(over_groups(change, "gain")) + " / " + headcount(over_groups(change, "lose"))};
}

Highlights change_highlights(const Wording& words, View before, View after, View change) {
  const auto item = [&](const std::string& label, View then, View now, Format format) {
    const TableCell cell = estimate_cell(now, format);
    return Highlights::Item{label, estimate_cell(then, format).text + " \u2192 " + cell.text,
                            cell.detail.empty() ? "" : "with the remedy, " + cell.detail};
  };
  const std::string rows = capitalised(words.shown_rows());
  const std::string quality = words.quality();
  return {{item(rows + " gap", words.remedied_gap(before), words.remedied_gap(after),
                words.gap_format(words.criterion)),
           item(rows + (words.regression ? " error (RMSE)" : " accuracy"),
                before["overall"]["metrics"][quality], after["overall"]["metrics"][quality],
                words.metric_format(quality)),
           {"People who gain / lose", gain_and_loss_cell(change).text,
            "of " + headcount(after["overall"]["n"].number())}}};
}

void add_gains_and_losses(Blocks& out, const Wording& words, View before, View after, View change) {
  if (change["groups"].empty()) return;
  const View then = words.remedied(before);
  const View now = words.remedied(after);
  // Both error rates are shown, whichever the criterion is about.
  std::vector<std::string> metrics = {"tpr", "fpr"};
  if (words.regression) metrics = {"mean_prediction", "rmse"};
  const std::string judged = words.remedied_gap(after)["metric"].text();
  if (now["groups"].at(0)["metrics"][judged] && std::ranges::count(metrics, judged) == 0)
    metrics.insert(metrics.begin(), judged);

  Table table{{{"Group", false}, {"People"}, {"Gain"}, {"Lose"}}};
  const bool with_moves = words.full && !words.regression;
  if (with_moves) {
    table.columns.insert(table.columns.end(), {{"Newly predicted " + words.positive},
                                               {"No longer predicted " + words.positive}});
  }
  for (const auto& metric : metrics) table.columns.push_back({words.title(metric)});
  for (const std::size_t at : positions_to_show(words, now)) {
    const View group = change["groups"].at(at);
    auto& row = table.rows.emplace_back(1, TableCell{group["name"].text()});
    for (const char* key : {"n", "gain", "lose", "newly_selected", "no_longer_selected"}) {
      if (with_moves || row.size() < 4) row.push_back({headcount(group[key].number())});
    }
    for (const auto& metric : metrics) {
      const auto figure = [&](View grouping) {
        const View estimate = grouping["groups"].at(at)["metrics"][metric];
        return estimate_cell(estimate, words.metric_format(metric)).text;
      };
      row.push_back({figure(then) + (words.full ? " \u2192 " : " -> ") + figure(now)});
    }
  }
  out.emplace_back(std::move(table));
  add_groups_passed_over(out, words, now);
}

Blocks choice_panel(const Wording& words, const std::string& name, View point, View before,
                    View after) {
  const std::string setting = setting_text(point);
  Blocks panel = {
      Heading{name, true},
      Paragraph{point["summary"].text() + (setting.empty() ? "" : " Fitted with " + setting + ".") +
                use_of_group(words, point)}};
  if (!point["method"].is("baseline")) {
    for (auto& text : cost_sentences(words, before, after, point["change"]))
      panel.emplace_back(Paragraph{std::move(text)});
    add_gains_and_losses(panel, words, before, after, point["change"]);
  }
  panel.emplace_back(Paragraph{"To fit and save it:", true});
  std::vector<std::string> command = point["command_line"].texts();
  command.insert(command.end(), {"--output", "model.json"});
  panel.emplace_back(ShellLine{shell_line(command)});
  return panel;
}

Chart frontier_chart(const Wording& words, const std::string& rows, View baseline) {
  return {"frontier",
          fmt::format("{} against the gap, on {} rows. Best is {} left.",
                      words.regression ? "Error" : "Accuracy", rows,
                      words.regression ? "bottom" : "top"),
          {fmt::format("Gap in {} by {}", criterion_name(words.criterion),
                       grouping_name(words.remedied(baseline))),
           false, words.remedied_gap(baseline)["tolerance"].number(), "tolerance"},
          {words.title(words.quality()), !words.regression},
          {"remedy", "baseline", "recommended", "path"}};
}

void add_frontier_point(Chart& chart, const Wording& words, const std::string& name,
                        Standing standing, View audit) {
  chart.points.push_back({static_cast<std::size_t>(standing), chart.names.size(),
                          ranged(words.remedied_gap(audit)),
                          ranged(audit["overall"]["metrics"][words.quality()])});
  chart.names.push_back(name);
}

void add_model(Blocks& out, const Wording& words, View model) {
  add_rule(out, words, model);
  if (model["main_terms"].empty()) return;
  Table table{{{"Feature", false}, {"Coefficient"}, {"Per standard deviation"}}};
  for (const View term : model["main_terms"].items()) {
    table.rows.push_back({{term["name"].text(), term["group"]["name"].text()},
                          {significant(term["coefficient"].number())},
                          {significant(term["effect"].number())}});
  }
  out.emplace_back(std::move(table));
  out.emplace_back(
      Paragraph{fmt::format("The terms that move the {} most; --json has them all.",
                            words.regression ? "prediction" : "log odds of " + words.positive),
                true});
}

}  // namespace evenhand::report
