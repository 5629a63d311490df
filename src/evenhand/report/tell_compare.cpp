#include <fmt/core.h>

#include <algorithm>

#include "evenhand/base/text.hpp"
#include "evenhand/report/renderers.hpp"
#include "evenhand/report/sections.hpp"

namespace evenhand::report {
namespace {

class CompareTeller {
 public:
  CompareTeller(Blocks& out, const Wording& words)
      : out_(out),
        words_(words),
        candidates_(words.result["candidates"].items()),
        rows_(words.has_test ? "held-out" : "cross-validated") {
    for (const View candidate : candidates_) {
      if (is_recommended(candidate) && !candidate["method"].is("baseline")) remedy_ = candidate;
    }
  }

  void tell() {
    const View baseline = shown(candidates_[0]);
    out_.emplace_back(recommendation());
    if (remedy_)
      out_.emplace_back(change_highlights(words_, baseline, shown(remedy_), remedy_["change"]));
    out_.emplace_back(gap_finding(words_, words_.remedied(baseline), "without a remedy, "));
    if (remedy_) {
      out_.emplace_back(gap_finding(words_, words_.remedied(shown(remedy_)),
                                    "with " + remedy_["method"].text() + ", "));
    }
    // A remedy for one grouping may leave another's gap, or open it.
    const View outcome = shown(remedy_ ? remedy_ : candidates_[0]);
    for (const View grouping : outcome["groupings"].items()) {
      if (verdict_tone(grouping["gaps"][words_.criterion]) == Tone::bad &&
          !grouping["columns"].same_as(words_.remedied(outcome)["columns"])) {
        out_.emplace_back(gap_finding(words_, grouping, remedy_ ? "with the remedy, " : "also, "));
      }
    }
    add_question(out_, words_,
                 fmt::format("a model of {} and {}, on {} rows", words_.label,
                             counted(candidates_.size() - 1, "remedy", "remedies"), rows_));
    if (words_.full) add_choices();
    add_candidates();
    add_skipped();
    words_.full ? add_detail() : add_brief_detail();
    add_unknowns(out_, words_, outcome);
  }

 private:
  View shown(View candidate) const { return candidate[words_.has_test ? "test" : "validation"]; }

  bool is_recommended(View candidate) const {
    return candidate["method"].same_as(words_.result["recommendation"]["method"]);
  }

  TableCell name_cell(View candidate) const {
    if (!is_recommended(candidate)) return {candidate["method"].text()};
    return words_.full ? TableCell{candidate["method"].text(), "recommended", Tone::chosen}
                       : TableCell{candidate["method"].text() + " *", "", Tone::chosen};
  }

  Finding recommendation() const {
    const View advice = words_.result["recommendation"];
    Finding finding{
        Tone::unsure, "Too little data to recommend a remedy", {advice["reason"].text()}};
    if (advice["status"].is("no_remedy_needed")) {
      finding.title = "Recommended: keep the baseline";
      finding.tone = verdict_tone(words_.remedied_gap(candidates_[0]["validation"]));
    } else if (advice["status"].is("none_meets_bound")) {
      finding.title = "No remedy meets the tolerance";
      finding.tone = Tone::bad;
    } else if (remedy_) {
      finding = {Tone::chosen, "Recommended: " + remedy_["method"].text(),
                 cost_sentences(words_, shown(candidates_[0]), shown(remedy_), remedy_["change"])};
      finding.paragraphs.insert(finding.paragraphs.begin(),
                                remedy_["summary"].text() + use_of_group(words_, remedy_));
      finding.paragraphs.push_back("Why: " + advice["reason"].text());
      const View gap = words_.remedied_gap(shown(remedy_));
      if (words_.has_test && gap["value"].number() > gap["tolerance"].number()) {
        finding.paragraphs.push_back(
            fmt::format("The held-out rows, which played no part in the choice, do not confirm it: "
                        "their gap is {}.",
                        on_one_line(estimate_cell(gap, words_.gap_format(words_.criterion)))));
      }
    }
    return finding;
  }

  void add_choices() {
    Choices choices{frontier_chart(words_, rows_, shown(candidates_[0]))};
    for (const View candidate : candidates_) {
      const std::string name = candidate["method"].text();
      if (is_recommended(candidate)) choices.first = choices.panels.size();
      add_frontier_point(choices.chart, words_, name,
                         choices.panels.empty()      ? Standing::baseline
                         : is_recommended(candidate) ? Standing::recommended
                                                     : Standing::other,
                         shown(candidate));
      choices.panels.push_back(
          choice_panel(words_, name, candidate, shown(candidates_[0]), shown(candidate)));
    }
    out_.emplace_back(Heading{"What each remedy buys, and who pays"});
    if (words_.has_test) {
      out_.emplace_back(
          Paragraph{"The recommendation was made without these rows, so by chance another point "
                    "may look better here.",
                    true});
    }
    out_.emplace_back(std::move(choices));
  }

  void add_candidates() {
    const std::string quality = words_.quality();
    const std::string title = words_.regression ? "RMSE" : "accuracy";
    const auto cells = [&](View audit, bool intervals) {
      return std::vector{estimate_cell(audit["overall"]["metrics"][quality],
                                       words_.metric_format(quality), intervals),
                         estimate_cell(words_.remedied_gap(audit),
                                       words_.gap_format(words_.criterion), intervals)};
    };
    const std::string validated = words_.full ? "Cross-validated " : "CV ";
    Table figures{{{"Method", false},
                   {capitalised(rows_) + " " + title},
                   {capitalised(rows_) + " gap"},
                   {"Verdict", false}}};
    if (words_.has_test)
      figures.columns.insert(figures.columns.end(), {{validated + title}, {validated + "gap"}});
    Table costs{{{"Method", false},
                 cost_column(words_),
                 {"Gain / lose"},
                 {"Needs the group", false},
                 {"Caution", false}}};
    if (words_.full) costs.columns.push_back({"Setting", false});
    for (const View candidate : candidates_) {
      auto& row = figures.rows.emplace_back(cells(shown(candidate), true));
      row.insert(row.begin(), name_cell(candidate));
      row.push_back(verdict_cell(words_.remedied_gap(shown(candidate))));
      if (words_.has_test) {
        for (auto& cell : cells(candidate["validation"], words_.full))
          row.push_back(std::move(cell));
        // The choice was made on this gap, which leaves out groups that are too thin to judge by.
        if (const View judged = candidate["judged_gap"])
          row.back() = estimate_cell(judged, words_.gap_format(words_.criterion), words_.full);
      }

      const View change = candidate["method"].is("baseline") ? View() : candidate["change"];
      std::vector<std::string> cautions;
      if (change["levels_down"]) cautions.emplace_back("levels down");
      if (candidate["nearly_constant"]) cautions.emplace_back("treats nearly all alike");
      costs.rows.push_back(
          {name_cell(candidate),
           change ? cost_cell(words_, change) : TableCell(),
           gain_and_loss_cell(change),
           {candidate["needs_group"] ? "yes" : "no"},
           {join(cautions, ", "), "", cautions.empty() ? Tone::plain : Tone::unsure}});
      if (words_.full) costs.rows.back().push_back({setting_text(candidate)});
    }
    out_.emplace_back(Heading{"All candidates"});
    out_.emplace_back(std::move(figures));
    const bool starred = !words_.full && words_.result["recommendation"]["method"];
    out_.emplace_back(Paragraph{
        fmt::format("{}The choice rests on cross-validation (CV) alone. Ranges are {} intervals.",
                    starred ? "* Recommended. " : "", words_.confidence),
        true});
    out_.emplace_back(Heading{"Their cost against the baseline", true});
    out_.emplace_back(std::move(costs));
  }

  void add_skipped() {
    List list;
    for (const View entry : words_.result["skipped"].items())
      list.items.push_back(
          fmt::format("{} was not tried. {}", entry["method"].text(), entry["reason"].text()));
    if (!list.items.empty()) out_.emplace_back(std::move(list));
  }

  void add_other_criteria() {
    Table table{{{"Method", false}}};
    const auto gaps = words_.remedied(shown(candidates_[0]))["gaps"].entries();
    std::vector<std::string> names;
    for (const auto& [name, gap] : gaps) {
      // Only some candidates have their scores audited.
      if (name == words_.criterion || name == "auc_parity") continue;
      names.push_back(name);
      table.columns.push_back({capitalised(criterion_name(name))});
    }
    for (const View candidate : candidates_) {
      auto& row = table.rows.emplace_back(1, name_cell(candidate));
      for (const auto& name : names) {
        row.push_back(estimate_cell(words_.remedied(shown(candidate))["gaps"][name],
                                    words_.gap_format(name), words_.full));
      }
    }
    out_.emplace_back(Heading{"Their gaps on the other criteria", true});
    out_.emplace_back(std::move(table));
  }

  void add_brief_detail() {
    add_other_criteria();
    const View baseline = shown(candidates_[0]);
    out_.emplace_back(
        Heading{fmt::format("Without a remedy, by {}", grouping_name(words_.remedied(baseline)))});
    add_rates(out_, words_, baseline, words_.remedied(baseline));
    if (!remedy_) return;
    out_.emplace_back(Heading{"Who gains and who loses with " + remedy_["method"].text()});
    add_gains_and_losses(out_, words_, baseline, shown(remedy_), remedy_["change"]);
    if (baseline["groupings"].size() == 1) return;
    Table table{{{"Gap by", false}, {"Baseline"}, {remedy_["method"].text()}, {"Verdict", false}}};
    for (std::size_t at = 0; at < baseline["groupings"].size(); ++at) {
      const View grouping = baseline["groupings"].at(at);
      const View gap = shown(remedy_)["groupings"].at(at)["gaps"][words_.criterion];
      const Format format = words_.gap_format(words_.criterion);
      table.rows.push_back({{grouping_name(grouping)},
                            estimate_cell(grouping["gaps"][words_.criterion], format),
                            estimate_cell(gap, format),
                            verdict_cell(gap)});
    }
    out_.emplace_back(std::move(table));
  }

  void add_detail() {
    add_other_criteria();
    for (const View candidate : candidates_) {
      if (candidate["tuning"].at(0)["price_of_fairness"]) add_tuning_path(candidate);
    }
    add_groupings(out_, words_, shown(candidates_[0]), "without a remedy: ");
    if (!remedy_) return;
    const std::string method = remedy_["method"].text();
    add_groupings(out_, words_, shown(remedy_), "with " + method + ": ");
    out_.emplace_back(Heading{"The recommended model"});
    add_model(out_, words_, remedy_["model"]);
  }

  void add_tuning_path(View candidate) {
    const Chart::Axis lambda{"\u03bb", false, candidate["options"]["lambda"].number(), "chosen"};
    const bool is_rate = !words_.regression && words_.result["options"]["costs"].is("1,1");
    const std::string error = is_rate             ? "Accuracy"
                              : words_.regression ? "Squared error"
                                                  : "Cost per person";
    const double tolerance = words_.remedied_gap(candidate["validation"])["tolerance"].number();
    Charts charts{
        {{"path", error + ", cross-validated", lambda, {"", is_rate}, {error}},
         {"path", "Gap, cross-validated", lambda, {"", false, tolerance, "tolerance"}, {"Gap"}},
         {"path", "Price of Fairness", lambda, {}, {"Price of Fairness"}}}};
    Table table{{{"\u03bb", false}, {error}, {"Gap"}, {"Price of Fairness"}}};
    for (const View trial : candidate["tuning"].items()) {
      const double strength = trial["options"]["lambda"].number();
      const double values[] = {is_rate ? 1 - trial["error"].number() : trial["error"].number(),
                               trial["gap"].number(), trial["price_of_fairness"].number()};
      for (std::size_t at = 0; at < charts.charts.size(); ++at)
        charts.charts[at].points.push_back({0, 0, {strength}, {values[at]}});
      table.rows.push_back({{significant(strength)},
                            {is_rate ? percent(values[0]) : significant(values[0])},
                            {words_.gap_format(words_.criterion)(values[1])},
                            {decimal(values[2])}});
    }
    std::erase_if(charts.charts, [](const Chart& chart) {
      return std::ranges::all_of(chart.points,
                                 [](auto& point) { return std::isnan(point.y.value); });
    });
    out_.emplace_back(Heading{"The price of fairness"});
    out_.emplace_back(Paragraph{fmt::format(
        "The {} method weighs a fairness penalty by \u03bb. A Price of Fairness of 1.02 means that "
        "the training objective is 2% worse than with no penalty.",
        candidate["method"].text())});
    out_.emplace_back(std::move(charts));
    out_.emplace_back(Folded{"The figures", {std::move(table)}});
  }

  Blocks& out_;
  const Wording& words_;
  std::vector<View> candidates_;
  std::string rows_;
  /// The recommended candidate, unless that is the baseline or there is none.
  View remedy_;
};

}  // namespace

void tell_compare(Blocks& out, const Wording& words) { CompareTeller(out, words).tell(); }

}  // namespace evenhand::report
