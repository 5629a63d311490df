#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "evenhand/base/text.hpp"
#include "evenhand/report/pages/sections.hpp"
#include "evenhand/report/render/renderers.hpp"

namespace evenhand::report {

namespace {

// One set of rows on which the points were judged.
enum class JudgedOn { train, validation, test };

std::string rows_name(JudgedOn rows) {
  constexpr const char* kNames[] = {"training", "cross-validated", "held-out"};
  return kNames[static_cast<int>(rows)];
}

// Empty if a fold refused the point.
const AuditResult& audit_on(JudgedOn rows, const PointResult& point) {
  static const AuditResult kNone;
  if (rows == JudgedOn::train) return point.train;
  const auto& audit = rows == JudgedOn::test ? point.test : point.validation;
  return audit ? *audit : kNone;
}

double price_on(JudgedOn rows, const PriceResult& price) {
  if (rows == JudgedOn::train) return price.train;
  return rows == JudgedOn::test ? price.test : price.validation.value_or(kNoFigure);
}

class FrontierPage {
 public:
  FrontierPage(Blocks& out, const Wording& words, const FrontierResult& result)
      : out_(out),
        words_(words),
        result_(result),
        points_(result.points),
        quality_format_(metric_format(words.quality())) {
    if (std::ranges::any_of(points_,
                            [](const auto& point) { return point.validation.has_value(); }))
      judged_on_.push_back(JudgedOn::validation);
    if (words.asked.has_test) judged_on_.push_back(JudgedOn::test);
  }

  void add() {
    out_.emplace_back(summary());
    add_required_findings(out_, words_, result_.baseline, "without a remedy, ");
    add_question(
        out_, words_,
        fmt::format("a model of {} with {} at {}, on {} rows", words_.asked.label, result_.method,
                    counted(points_.size(), "strength", "strengths"), words_.shown_rows()));
    add_features(out_, words_);
    add_learners(out_, words_);
    if (words_.full) add_choices();
    out_.emplace_back(
        Heading{fmt::format("{} and {} against {}", capitalised(words_.quality_name()),
                            gap_word(words_), result_.strength)});
    if (words_.full) add_path_charts();
    add_points();
    if (is_boosted(*words_.result.study)) {
      out_.emplace_back(
          Paragraph{"Trees flatter their own training rows, so those figures are no guide. A bound "
                    "is met on cross-fitted scores; --folds 5 shows cross-validated figures.",
                    true});
    }
    NamedAudits audits = {{{"baseline"}, &result_.baseline}};
    for (std::size_t at = 0; at < points_.size(); ++at)
      audits.push_back({{strength_text(at)}, &against_baseline(points_[at]).after});
    add_objective(out_, words_, result_.strength, audits);
    add_required_gaps(out_, words_, result_.strength, audits);
    add_terms();
    add_prices();
    if (words_.full) add_groupings(out_, words_, result_.baseline, "without a remedy: ");
    add_unknowns(out_, words_, result_.baseline);
  }

 private:
  BeforeAndAfter against_baseline(const PointResult& point) const {
    return {result_.baseline, point.test ? *point.test : point.train, point.change};
  }

  std::string strength_text(std::size_t at) const {
    const double strength = points_[at].strength;
    return std::isnan(strength) ? fmt::format("no. {}", at + 1) : significant(strength);
  }

  std::string gap_text(const AuditResult& audit, bool with_interval) const {
    const std::string figure = on_one_line(worst_gap_cell(words_, audit, with_interval));
    return words_.several_gaps ? figure + " " + gap_scope(words_, words_.remedied(audit)) : figure;
  }

  Finding summary() const {
    const auto gap_at = [&](const PointResult& point) {
      const AuditResult& audit = against_baseline(point).after;
      const GapResult& gap = words_.remedied_gap(audit);
      if (!words_.several_gaps) return gap.defined() ? gap.value : INFINITY;
      double furthest = 0;
      for (const RequiredGap& required : words_.required())
        furthest = std::max(furthest, share_of_limit(gap_in(audit, required)));
      return furthest;
    };
    const std::size_t least = std::ranges::min_element(points_, {}, gap_at) - points_.begin();
    const BeforeAndAfter best = against_baseline(points_[least]);
    Finding finding{Tone::plain, fmt::format("How {} trades {} for fairness", result_.method,
                                             words_.quality_name())};
    finding.paragraphs = {fmt::format(
        "The {} {} is smallest at {} {}: {} against the baseline's {}, with {} {} against {}.",
        words_.shown_rows(), gap_word(words_), result_.strength, strength_text(least),
        gap_text(best.after, true), gap_text(best.before, false), words_.quality_name(),
        figure_cell(words_.quality_of(best.after), quality_format_).text,
        figure_cell(words_.quality_of(best.before), quality_format_).text)};
    for (auto& text : cost_sentences(words_, best)) finding.paragraphs.push_back(std::move(text));
    finding.paragraphs.emplace_back(
        "A point picked by these figures looks better than it is; compare picks one by "
        "cross-validation.");
    return finding;
  }

  void add_choices() {
    Choices choices{frontier_chart(words_, words_.shown_rows(), result_.baseline)};
    for (std::size_t at = 0; at < points_.size(); ++at) {
      const std::string name = result_.strength + " " + strength_text(at);
      const BeforeAndAfter remedy = against_baseline(points_[at]);
      add_frontier_point(choices.chart, words_, name, Standing::on_path, remedy.after);
      choices.panels.push_back(choice_panel(words_, name, points_[at], remedy));
    }
    add_frontier_point(choices.chart, words_, "baseline", Standing::baseline, result_.baseline);
    choices.panels.push_back({Heading{"baseline", true},
                              Paragraph{"No remedy. Gains and losses are counted against it."}});
    choices.first = points_.size() / 2;
    out_.emplace_back(Heading{"What each strength buys, and who pays"});
    out_.emplace_back(std::move(choices));
  }

  void add_path_charts() {
    if (std::isnan(points_[0].strength)) return;
    const Chart::Axis along{result_.strength == "lambda" ? "\u03bb" : result_.strength};
    Chart qualities{
        "path", capitalised(words_.quality_name()), along, {"", words_.quality_is_rate()}};
    Chart gaps{"path",
               capitalised(gap_word(words_)),
               along,
               {"", false, common_tolerance(words_, result_.baseline), "tolerance"}};
    for (const JudgedOn rows : judged_on_) {
      // One band is enough to show the noise: that of the rows that a choice should rest on.
      const bool banded = judged_on_.size() == 1 || rows == judged_on_[1];
      for (const PointResult& point : points_) {
        const auto plot = [&](Chart& chart, const Figure& figure) {
          chart.points.push_back({chart.series.size(),
                                  0,
                                  {point.strength},
                                  banded ? ranged(figure) : Ranged{figure.value}});
        };
        plot(qualities, words_.quality_of(audit_on(rows, point)));
        plot(gaps, words_.remedied_gap(audit_on(rows, point)));
      }
      qualities.series.push_back(rows_name(rows));
      gaps.series.push_back(rows_name(rows));
    }
    Chart prices{"path", "Price of Fairness", along, {}, {"training"}};
    for (const PointResult& point : points_)
      prices.points.push_back({0, 0, {point.strength}, {point.price_of_fairness}});
    Charts charts{{std::move(qualities), std::move(gaps)}};
    if (!std::isnan(points_[0].price_of_fairness)) charts.charts.push_back(std::move(prices));
    out_.emplace_back(std::move(charts));
  }

  // One column that names the points.
  Table strength_table() const {
    Table table{{{result_.strength, false}}};
    for (std::size_t at = 0; at < points_.size(); ++at) table.rows.push_back({{strength_text(at)}});
    return table;
  }

  void add_points() {
    Table table = strength_table();
    for (const JudgedOn rows : judged_on_) {
      const std::string name =
          rows == JudgedOn::validation && !words_.full ? "CV" : capitalised(rows_name(rows));
      table.columns.insert(table.columns.end(),
                           {{name + " " + words_.quality_name()}, {name + " " + gap_word(words_)}});
      if (words_.several_gaps) table.columns.push_back({"Which", false, rows != judged_on_.back()});
      // A terminal has room for only the intervals that matter most.
      const bool gap_interval = words_.full || rows != JudgedOn::train || judged_on_.size() == 1;
      const bool quality_interval = gap_interval && (words_.full || judged_on_.size() < 3);
      for (std::size_t at = 0; at < points_.size(); ++at) {
        const AuditResult& audit = audit_on(rows, points_[at]);
        table.rows[at].push_back(
            figure_cell(words_.quality_of(audit), quality_format_, quality_interval));
        table.rows[at].push_back(worst_gap_cell(words_, audit, gap_interval));
        if (words_.several_gaps) table.rows[at].push_back({worst_gap_name(words_, audit)});
      }
    }
    out_.emplace_back(std::move(table));
  }

  void add_terms() {
    Table table = strength_table();
    const auto add_term = [&](const char* title, Format format,
                              const std::function<Figure(const PointResult&)>& term_of) {
      const auto says_something = [&](const PointResult& point) {
        return term_of(point).defined() && term_of(point).value != 0;
      };
      // A term that was cross-validated has an interval, even if it is 0.
      const auto has_interval = [&](const PointResult& point) {
        return !std::isnan(term_of(point).low);
      };
      if (std::ranges::none_of(points_, says_something) &&
          std::ranges::none_of(points_, has_interval))
        return;
      table.columns.push_back({title});
      for (std::size_t at = 0; at < points_.size(); ++at)
        table.rows[at].push_back(figure_cell(term_of(points_[at]), format, words_.full));
    };
    using Point = const PointResult&;
    add_term("Training loss", significant, [](Point point) { return Figure{point.model.loss}; });
    add_term("Training penalty", significant,
             [](Point point) { return Figure{point.model.penalty}; });
    add_term("Cross-validated loss", significant, [](Point point) {
      return point.cross_validated ? point.cross_validated->loss : Figure();
    });
    add_term("Cross-validated penalty", significant, [](Point point) {
      return point.cross_validated ? point.cross_validated->penalty.value_or(Figure()) : Figure();
    });
    add_term("Held-out loss", significant,
             [](Point point) { return Figure{point.held_out ? point.held_out->loss : kNoFigure}; });
    add_term("Held-out penalty", significant, [](Point point) {
      return Figure{point.held_out ? point.held_out->penalty.value_or(kNoFigure) : kNoFigure};
    });
    add_term("Price of Fairness", decimal,
             [](Point point) { return Figure{point.price_of_fairness}; });
    if (table.columns.size() > 1)
      out_.emplace_back(Folded{"Loss, penalty and price at each point", {std::move(table)}});
  }

  void add_prices() {
    const std::vector<PriceResult>& prices = result_.prices;
    if (prices.empty()) return;
    Table table{{{"Unfairness left (alpha)", false}, {result_.strength}}};
    Chart chart{"path", "Price of Fairness", {"Share of the unfairness left (\u03b1)"}};
    for (const PriceResult& price : prices)
      table.rows.push_back({{number_text(price.alpha)}, {significant(price.strength)}});
    for (const JudgedOn rows : judged_on_) {
      table.columns.push_back({rows == JudgedOn::train
                                   ? "Price of Fairness"
                                   : capitalised(rows_name(rows)) + " error ratio"});
      for (std::size_t at = 0; at < prices.size(); ++at) {
        const double price = price_on(rows, prices[at]);
        table.rows[at].push_back({decimal(price)});
        chart.points.push_back({chart.series.size(), 0, {prices[at].alpha}, {price}});
      }
      chart.series.push_back(rows_name(rows));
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
  const FrontierResult& result_;
  const std::vector<PointResult>& points_;
  Format quality_format_;
  std::vector<JudgedOn> judged_on_ = {JudgedOn::train};
};

}  // namespace

void add_page(Blocks& out, const Wording& words, const FrontierResult& result) {
  FrontierPage(out, words, result).add();
}

}  // namespace evenhand::report
