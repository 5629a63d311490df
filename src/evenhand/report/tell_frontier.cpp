#include <fmt/core.h>

#include <algorithm>

#include "evenhand/report/renderers.hpp"
#include "evenhand/report/sections.hpp"

namespace evenhand::report {
namespace {

class FrontierTeller {
 public:
  FrontierTeller(Blocks& out, const Wording& words)
      : out_(out),
        words_(words),
        points_(words.result["points"].items()),
        baseline_(words.result["baseline"]),
        method_(words.result["method"].text()),
        strength_(words.result["strength"].text()),
        gap_format_(words.gap_format(words.criterion)),
        quality_format_(words.metric_format(words.quality())),
        quality_name_(words.regression ? "RMSE" : "accuracy") {
    parts_.emplace_back("train", "training");
    if (std::ranges::any_of(points_, [](View point) { return !point["validation"].empty(); }))
      parts_.emplace_back("validation", "cross-validated");
    if (words.has_test) parts_.emplace_back("test", "held-out");
  }

  void tell() {
    out_.emplace_back(summary());
    out_.emplace_back(gap_finding(words_, words_.remedied(baseline_), "without a remedy, "));
    add_question(
        out_, words_,
        fmt::format("a model of {} with {} at {}, on {} rows", words_.label, method_,
                    counted(points_.size(), "strength", "strengths"), words_.shown_rows()));
    if (words_.full) add_choices();
    out_.emplace_back(
        Heading{fmt::format("{} and gap against {}", capitalised(quality_name_), strength_)});
    if (words_.full) add_path_charts();
    add_points();
    add_objective();
    add_prices();
    if (words_.full) add_groupings(out_, words_, baseline_, "without a remedy: ");
    add_unknowns(out_, words_, baseline_);
  }

 private:
  View shown(View point) const { return point[words_.has_test ? "test" : "train"]; }
  View quality(View audit) const { return audit["overall"]["metrics"][words_.quality()]; }

  std::string strength_of(std::size_t at) const {
    const View strength = points_[at]["strength"];
    return strength ? significant(strength.number()) : fmt::format("no. {}", at + 1);
  }

  Finding summary() const {
    const auto gap_at = [&](View point) {
      const View value = words_.remedied_gap(shown(point))["value"];
      return value ? value.number() : INFINITY;
    };
    const std::size_t least = std::ranges::min_element(points_, {}, gap_at) - points_.begin();
    const View audit = shown(points_[least]);
    Finding finding{Tone::plain,
                    fmt::format("How {} trades {} for fairness", method_, quality_name_)};
    finding.paragraphs = {
        fmt::format("The {} gap is smallest at {} {}: {} against the baseline's {}, with {} {} "
                    "against {}.",
                    words_.shown_rows(), strength_, strength_of(least),
                    on_one_line(estimate_cell(words_.remedied_gap(audit), gap_format_)),
                    estimate_cell(words_.remedied_gap(baseline_), gap_format_).text, quality_name_,
                    estimate_cell(quality(audit), quality_format_).text,
                    estimate_cell(quality(baseline_), quality_format_).text)};
    for (auto& text : cost_sentences(words_, baseline_, audit, points_[least]["change"]))
      finding.paragraphs.push_back(std::move(text));
    finding.paragraphs.emplace_back(
        "A point picked by these figures looks better than it is; compare picks one by "
        "cross-validation.");
    return finding;
  }

  void add_choices() {
    Choices choices{frontier_chart(words_, words_.shown_rows(), baseline_)};
    for (std::size_t at = 0; at < points_.size(); ++at) {
      const std::string name = strength_ + " " + strength_of(at);
      add_frontier_point(choices.chart, words_, name, Standing::on_path, shown(points_[at]));
      choices.panels.push_back(
          choice_panel(words_, name, points_[at], baseline_, shown(points_[at])));
    }
    add_frontier_point(choices.chart, words_, "baseline", Standing::baseline, baseline_);
    choices.panels.push_back({Heading{"baseline", true},
                              Paragraph{"No remedy. Gains and losses are counted against it."}});
    choices.first = points_.size() / 2;
    out_.emplace_back(Heading{"What each strength buys, and who pays"});
    out_.emplace_back(std::move(choices));
  }

  void add_path_charts() {
    if (!points_[0]["strength"]) return;
    const Chart::Axis along{strength_ == "lambda" ? "\u03bb" : strength_};
    Chart qualities{"path", capitalised(quality_name_), along, {"", !words_.regression}};
    Chart gaps{"path",
               "Gap",
               along,
               {"", false, words_.remedied_gap(baseline_)["tolerance"].number(), "tolerance"}};
    Chart prices{"path", "Price of Fairness", along, {}, {"training"}};
    for (const auto& [key, name] : parts_) {
      // One band is enough to show the noise: that of the rows that a choice should rest on.
      const bool banded = parts_.size() == 1 || key == parts_[1].first;
      for (const View point : points_) {
        const auto add = [&](Chart& chart, View estimate) {
          chart.points.push_back({chart.series.size(),
                                  0,
                                  {point["strength"].number()},
                                  banded ? ranged(estimate) : Ranged{estimate["value"].number()}});
        };
        add(qualities, quality(point[key]));
        add(gaps, words_.remedied_gap(point[key]));
      }
      qualities.series.push_back(name);
      gaps.series.push_back(name);
    }
    for (const View point : points_)
      prices.points.push_back(
          {0, 0, {point["strength"].number()}, {point["price_of_fairness"].number()}});
    Charts charts{{std::move(qualities), std::move(gaps)}};
    if (points_[0]["price_of_fairness"]) charts.charts.push_back(std::move(prices));
    out_.emplace_back(std::move(charts));
  }

  void add_points() {
    Table table{{{strength_, false}}};
    for (const auto& [key, name] : parts_) {
      const std::string rows = key == "validation" && !words_.full ? "CV" : capitalised(name);
      table.columns.insert(table.columns.end(), {{rows + " " + quality_name_}, {rows + " gap"}});
    }
    for (std::size_t at = 0; at < points_.size(); ++at) {
      auto& row = table.rows.emplace_back(1, TableCell{strength_of(at)});
      for (const auto& [key, name] : parts_) {
        const bool intervals = words_.full || key != "train" || parts_.size() == 1;
        row.push_back(estimate_cell(quality(points_[at][key]), quality_format_,
                                    intervals && (words_.full || parts_.size() < 3)));
        row.push_back(estimate_cell(words_.remedied_gap(points_[at][key]), gap_format_, intervals));
      }
    }
    out_.emplace_back(std::move(table));
  }

  void add_objective() {
    struct Term {
      const char* title;
      const char* part;
      const char* key;
    };
    constexpr Term kTerms[] = {{"Training loss", "model", "loss"},
                               {"Training penalty", "model", "penalty"},
                               {"Cross-validated loss", "cross_validated", "loss"},
                               {"Cross-validated penalty", "cross_validated", "penalty"},
                               {"Held-out loss", "held_out", "loss"},
                               {"Held-out penalty", "held_out", "penalty"},
                               {"Price of Fairness", nullptr, "price_of_fairness"}};
    Table table{{{strength_, false}}};
    for (std::size_t at = 0; at < points_.size(); ++at) table.rows.push_back({{strength_of(at)}});
    for (const Term& term : kTerms) {
      const auto of = [&](View point) { return (term.part ? point[term.part] : point)[term.key]; };
      if (std::ranges::none_of(points_,
                               [&](View point) { return of(point) && of(point).number() != 0; }))
        continue;
      table.columns.push_back({term.title});
      for (std::size_t at = 0; at < points_.size(); ++at) {
        const View value = of(points_[at]);
        table.rows[at].push_back(
            value.empty() ? TableCell{(term.part ? significant : decimal)(value.number())}
                          : estimate_cell(value, significant, words_.full));
      }
    }
    if (table.columns.size() > 1)
      out_.emplace_back(Folded{"Loss, penalty and price at each point", {std::move(table)}});
  }

  void add_prices() {
    const View prices = words_.result["price_of_fairness"];
    if (prices.empty()) return;
    Table table{{{"Unfairness left (alpha)", false}, {strength_}}};
    Chart chart{"path", "Price of Fairness", {"Share of the unfairness left (\u03b1)"}};
    for (const View price : prices.items())
      table.rows.push_back({{price["alpha"].text()}, {significant(price["strength"].number())}});
    for (const auto& [key, name] : parts_) {
      table.columns.push_back(
          {key == "train" ? "Price of Fairness" : capitalised(name) + " error ratio"});
      for (std::size_t at = 0; at < prices.size(); ++at) {
        const double price = prices.at(at)[key].number();
        table.rows[at].push_back({decimal(price)});
        chart.points.push_back(
            {chart.series.size(), 0, {prices.at(at)["alpha"].number()}, {price}});
      }
      chart.series.push_back(name);
    }
    out_.emplace_back(Heading{"The price of fairness"});
    if (words_.full) out_.emplace_back(Charts{{std::move(chart)}});
    out_.emplace_back(std::move(table));
    out_.emplace_back(Paragraph{
        "A price of 1.02 means a training objective 2% worse than with no bound. On other rows the "
        "ratio of errors may be below 1.",
        true});
  }

  Blocks& out_;
  const Wording& words_;
  std::vector<View> points_;
  View baseline_;
  std::string method_;
  std::string strength_;
  Format gap_format_;
  Format quality_format_;
  std::string quality_name_;
  /// The key and the name of each set of rows on which the points were judged.
  std::vector<std::pair<std::string, std::string>> parts_;
};

}  // namespace

void tell_frontier(Blocks& out, const Wording& words) { FrontierTeller(out, words).tell(); }

}  // namespace evenhand::report
