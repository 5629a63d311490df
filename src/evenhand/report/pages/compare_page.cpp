#include <fmt/core.h>

#include <algorithm>

#include "evenhand/base/text.hpp"
#include "evenhand/report/pages/sections.hpp"
#include "evenhand/report/render/renderers.hpp"

namespace evenhand::report {

namespace {

// On the held-out rows, or else cross-validated.
const AuditResult& shown_audit(const CandidateResult& candidate) {
  return candidate.test ? *candidate.test : candidate.validation;
}

double lambda_in(const OptionValues& options) {
  return plain_number(options["lambda"].text()).value_or(kNoFigure);
}

// For a method that has a penalty.
void add_tuning_path(Blocks& out, const Wording& words, const CandidateResult& candidate) {
  const Chart::Axis lambda{"\u03bb", false, lambda_in(candidate.options), "chosen"};
  // A trial's error is at the prices for which the methods were fitted.
  const bool is_rate = words.quality_is_rate() && !words.asked.seeks_recall;
  std::string error = words.regression ? "Squared error" : "Cost per person";
  if (words.asked.seeks_recall) error = "Missed per person";
  if (is_rate)
    error = words.quality() == Metric::balanced_accuracy ? "Balanced accuracy" : "Accuracy";
  const double tolerance = common_tolerance(words, candidate.validation);
  Charts charts{
      {{"path", error + ", cross-validated", lambda, {"", is_rate}, {error}},
       {"path", "Gap, cross-validated", lambda, {"", false, tolerance, "tolerance"}, {"Gap"}},
       {"path", "Price of Fairness", lambda, {}, {"Price of Fairness"}}}};
  Table table{{{"\u03bb", false}, {error}, {"Gap"}, {"Price of Fairness"}}};
  for (const TuningResult& trial : candidate.tuning) {
    const double strength = lambda_in(trial.options);
    const double values[] = {is_rate ? 1 - trial.error : trial.error, trial.gap,
                             trial.price_of_fairness.value_or(kNoFigure)};
    for (std::size_t at = 0; at < charts.charts.size(); ++at)
      charts.charts[at].points.push_back({0, 0, {strength}, {values[at]}});
    table.rows.push_back({{significant(strength)},
                          {is_rate ? percent(values[0]) : significant(values[0])},
                          {words.gap_format()(values[1])},
                          {decimal(values[2])}});
  }
  std::erase_if(charts.charts, [](const Chart& chart) {
    return std::ranges::all_of(chart.points, [](auto& point) { return std::isnan(point.y.value); });
  });
  out.emplace_back(Heading{"The price of fairness"});
  out.emplace_back(Paragraph{fmt::format(
      "The {} method weighs a fairness penalty by \u03bb. A Price of Fairness of 1.02 means that "
      "the training objective is 2% worse than with no penalty.",
      candidate.method)});
  out.emplace_back(std::move(charts));
  out.emplace_back(Folded{"The figures", {std::move(table)}});
}

class ComparePage {
 public:
  ComparePage(Blocks& out, const Wording& words, const CompareResult& result)
      : out_(out),
        words_(words),
        result_(result),
        baseline_(shown_audit(result.candidates.at(0))),
        rows_(words.asked.has_test ? "held-out" : "cross-validated") {
    for (const CandidateResult& candidate : result.candidates) {
      if (is_recommended(candidate) && !candidate.is_baseline()) remedy_ = &candidate;
    }
  }

  void add() {
    const AuditResult& outcome = remedy_ != nullptr ? shown_audit(*remedy_) : baseline_;
    out_.emplace_back(recommendation());
    if (remedy_ != nullptr)
      out_.emplace_back(change_highlights(words_, against_baseline(*remedy_)));
    add_gap_findings(outcome);
    add_question(out_, words_,
                 fmt::format("a model of {} and {}, on {} rows", words_.asked.label,
                             counted(result_.candidates.size() - 1, "remedy", "remedies"), rows_));
    add_features(out_, words_);
    if (words_.full) add_choices();
    add_figures();
    add_objective(out_, words_, "Method", named_audits());
    add_costs();
    add_skipped();
    add_learners(out_, words_);
    add_required_gaps(out_, words_, "Method", named_audits());
    for (const std::size_t grouping : words_.asked.required_groupings) add_other_criteria(grouping);
    if (words_.full) {
      add_detail();
    } else {
      add_brief_detail();
    }
    add_unknowns(out_, words_, outcome);
  }

 private:
  BeforeAndAfter against_baseline(const CandidateResult& candidate) const {
    return {baseline_, shown_audit(candidate), candidate.change};
  }

  bool is_recommended(const CandidateResult& candidate) const {
    return candidate.method == result_.recommendation.method;
  }

  TableCell name_cell(const CandidateResult& candidate) const {
    if (!is_recommended(candidate)) return {candidate.method};
    if (words_.full) return {candidate.method, std::string(choice_word()), Tone::chosen};
    return {candidate.method + " *", "", Tone::chosen};
  }

  // "0.083", or nothing if a report withholds it.
  std::string baseline_figure(double Figure::* part) const {
    const bool one_gap = words_.result.study->required_groupings.size() <= 1 &&
                         words_.result.options["criterion"].texts.size() <= 1;
    const double figure = words_.remedied_gap(result_.candidates[0].validation).*part;
    return one_gap && std::isfinite(figure) ? words_.gap_format()(figure) : "";
  }

  Finding without_remedy() const {
    using enum Recommendation::Status;
    const Recommendation& advice = result_.recommendation;
    const auto finding = [&](Tone tone, std::string headline) {
      return Finding{tone, std::move(headline), {advice.reason.text()}};
    };
    const std::string gap = baseline_figure(&Figure::value);
    const std::string most = baseline_figure(&Figure::high);
    if (advice.held_out_exceeds)
      return finding(Tone::bad,
                     "The baseline exceeds the limits on the held-out rows, though "
                     "cross-validation called for no remedy");
    if (advice.obstacle == Recommendation::Obstacle::baseline_is_constant)
      return finding(Tone::unsure, "No recommendation: the model treats nearly everyone alike");
    if (advice.obstacle == Recommendation::Obstacle::no_remedy_applies)
      return finding(Tone::bad, "The gap is beyond the limits, and no remedy applies");
    if (advice.status == no_remedy_needed)
      return finding(Tone::good, "No remedy is needed: keep the baseline");
    if (advice.status == none_meets_bound && advice.alternative)
      return finding(Tone::bad, "There is a gap, but too little data to show that a remedy helps");
    if (advice.status == none_meets_bound) return finding(Tone::bad, "No remedy meets the limits");
    if (advice.status == keep_baseline) {
      return finding(Tone::unsure,
                     "Keep the baseline for now: its gap seems within the limits, but may be " +
                         (most.empty() ? "beyond them" : "as large as " + most));
    }
    if (!advice.method || most.empty())
      return finding(Tone::unsure, "Too little data to recommend a remedy");
    return finding(Tone::unsure, fmt::format("Too little data to recommend a remedy: the gap is "
                                             "{}, and may be anything from none to {}",
                                             gap, most));
  }

  Finding recommendation() const {
    if (remedy_ == nullptr) return without_remedy();
    const Recommendation& advice = result_.recommendation;
    Finding finding{Tone::chosen,
                    (advice.confirmed ? "Recommended: " : "Worth trying: ") + remedy_->method,
                    {remedy_->summary + use_of_group(words_, *remedy_)}};
    if (advice.held_out_exceeds)
      finding = {Tone::bad, "The held-out rows exceed the limits even with " + remedy_->method,
                 finding.paragraphs};
    if (remedy_->needs_group) finding.title += ", which needs each person's group";
    if (remedy_->change.levels_down) finding.title += "; it levels down";
    if (const std::string& usual = result_.candidates[0].learner; remedy_->learner != usual) {
      finding.paragraphs[0] += fmt::format(" It is {}, where the baseline is {}.",
                                           learner_phrase(remedy_->learner), learner_phrase(usual));
    }
    if (const std::string bar = adjustment_text(remedy_->model); !bar.empty())
      finding.paragraphs[0] += " " + bar;
    for (auto& text : cost_sentences(words_, against_baseline(*remedy_)))
      finding.paragraphs.push_back(std::move(text));
    finding.paragraphs.push_back("Why: " + advice.reason.text());
    const GapResult& gap = words_.remedied_gap(shown_audit(*remedy_));
    const bool breaks_ratio = gap.ratio && gap.ratio->value < gap.ratio_limit;
    if (words_.asked.has_test && (gap.value > gap.tolerance || breaks_ratio)) {
      const bool by_ratio = !(gap.value > gap.tolerance);
      finding.paragraphs.push_back(fmt::format(
          "The held-out rows, which played no part in the choice, do not confirm it: their {} is "
          "{}.",
          by_ratio ? "ratio" : "gap",
          on_one_line(figure_cell(by_ratio ? *gap.ratio : Figure(gap), words_.gap_format()))));
    }
    return finding;
  }

  std::string_view choice_word() const {
    const Recommendation& advice = result_.recommendation;
    if (advice.confirmed) return "recommended";
    return remedy_ != nullptr && !advice.held_out_exceeds ? "worth trying" : "chosen";
  }

  // `outcome` is the audit of the recommended remedy, or else of the baseline.
  void add_gap_findings(const AuditResult& outcome) {
    add_required_findings(out_, words_, baseline_, "without a remedy, ");
    if (remedy_ != nullptr)
      add_required_findings(out_, words_, outcome, "with " + remedy_->method + ", ");
    // A remedy for one grouping may leave another's gap, or open it.
    for (std::size_t at = 0; at < outcome.groupings.size(); ++at) {
      const GroupingResult& grouping = outcome.groupings[at];
      if (std::ranges::count(words_.asked.required_groupings, at) > 0 ||
          words_.gap(grouping).verdict != Verdict::exceeds)
        continue;
      out_.emplace_back(
          gap_finding(words_, grouping, remedy_ != nullptr ? "with the remedy, " : "also, "));
    }
  }

  NamedAudits named_audits() const {
    NamedAudits audits;
    for (const CandidateResult& candidate : result_.candidates)
      audits.emplace_back(name_cell(candidate), &shown_audit(candidate));
    return audits;
  }

  void add_choices() {
    Choices choices{frontier_chart(words_, rows_, baseline_)};
    for (const CandidateResult& candidate : result_.candidates) {
      Standing standing = Standing::other;
      if (is_recommended(candidate)) {
        standing = Standing::recommended;
        choices.first = choices.panels.size();
      }
      if (candidate.is_baseline()) standing = Standing::baseline;
      add_frontier_point(choices.chart, words_, candidate.method, standing, shown_audit(candidate));
      choices.panels.push_back(
          choice_panel(words_, candidate.method, candidate, against_baseline(candidate)));
    }
    out_.emplace_back(Heading{"What each remedy buys, and who pays"});
    if (words_.asked.has_test) {
      out_.emplace_back(
          Paragraph{"The recommendation was made without these rows, so by chance another point "
                    "may look better here.",
                    true});
    }
    out_.emplace_back(std::move(choices));
  }

  void add_figures() {
    const std::string quality = words_.quality_name();
    const Format quality_format = metric_format(words_.quality());
    Table table{{{"Method", false},
                 {capitalised(rows_) + " " + quality},
                 {capitalised(rows_) + " " + gap_word(words_)},
                 {"Verdict", false}}};
    if (words_.several_gaps) table.columns.push_back({"Which", false});
    if (words_.asked.has_test) {
      const std::string validated = words_.full ? "Cross-validated " : "CV ";
      table.columns.insert(table.columns.end(),
                           {{validated + quality}, {validated + gap_word(words_)}});
      if (words_.several_gaps) table.columns.push_back({"Which", false});
    }
    for (const CandidateResult& candidate : result_.candidates) {
      const AuditResult& audit = shown_audit(candidate);
      auto& row = table.rows.emplace_back();
      row = {name_cell(candidate), figure_cell(words_.quality_of(audit), quality_format),
             worst_gap_cell(words_, audit), verdict_cell(words_.remedied_gap(audit))};
      if (words_.several_gaps) row.push_back({worst_gap_name(words_, audit)});
      if (!words_.asked.has_test) continue;

      row.push_back(
          figure_cell(words_.quality_of(candidate.validation), quality_format, words_.full));
      if (words_.several_gaps) {
        row.push_back(worst_gap_cell(words_, candidate.validation, words_.full));
        row.push_back({worst_gap_name(words_, candidate.validation)});
        continue;
      }
      const Figure gap = candidate.judged_gap.value_or(words_.remedied_gap(candidate.validation));
      row.push_back(figure_cell(gap, words_.gap_format(), words_.full));
    }
    out_.emplace_back(Heading{"All candidates"});
    out_.emplace_back(std::move(table));
    const bool starred = !words_.full && result_.recommendation.method;
    out_.emplace_back(Paragraph{
        fmt::format("{}The choice rests on cross-validation (CV) alone. Ranges are {} intervals.",
                    starred ? "* " + capitalised(std::string(choice_word())) + ". " : "",
                    words_.confidence),
        true});
  }

  void add_costs() {
    Table table{{{"Method", false},
                 cost_column(words_),
                 {"Gain / lose"},
                 {"Needs the group", false},
                 {"Caution", false}}};
    const bool learners_differ = std::ranges::any_of(result_.candidates, [&](const auto& each) {
      return each.learner != result_.candidates[0].learner;
    });
    if (learners_differ) table.columns.push_back({"Learner", false});
    if (words_.full) table.columns.push_back({"Setting", false});
    for (const CandidateResult& candidate : result_.candidates) {
      const bool is_remedy = !candidate.is_baseline();
      std::vector<std::string> cautions;
      if (is_remedy && candidate.change.levels_down) cautions.emplace_back("levels down");
      if (candidate.nearly_constant) cautions.emplace_back("treats nearly all alike");
      table.rows.push_back(
          {name_cell(candidate),
           is_remedy ? cost_cell(candidate.change) : TableCell(),
           is_remedy ? gain_and_loss_cell(candidate.change) : TableCell(),
           {candidate.needs_group ? "yes" : "no"},
           {join(cautions, ", "), "", cautions.empty() ? Tone::plain : Tone::unsure}});
      if (learners_differ) table.rows.back().push_back({candidate.learner});
      if (words_.full) table.rows.back().push_back({setting_text(candidate)});
    }
    out_.emplace_back(Heading{"Their cost against the baseline", true});
    out_.emplace_back(std::move(table));
  }

  void add_skipped() {
    List list;
    for (const auto& [method, reason] : result_.skipped)
      list.items.push_back(fmt::format("{} was not tried. {}", method, reason.text()));
    if (!list.items.empty()) out_.emplace_back(std::move(list));
  }

  void add_other_criteria(std::size_t position) {
    Table table{{{"Method", false}}};
    for (const CandidateResult& candidate : result_.candidates)
      table.rows.push_back({name_cell(candidate)});
    for (const auto& [name, gap] : baseline_.groupings.at(position).gaps) {
      // Only some candidates have their scores audited.
      if (words_.requires_criterion(name) || gap.metric == Metric::auc) continue;
      table.columns.push_back({capitalised(criterion_name(name))});
      for (std::size_t at = 0; at < table.rows.size(); ++at) {
        const GroupingResult& grouping = shown_audit(result_.candidates[at]).groupings.at(position);
        table.rows[at].push_back(
            figure_cell(grouping.gaps[name], words_.gap_format(name), words_.full));
      }
    }
    if (table.columns.size() == 1) return;
    std::string heading = "Their gaps on the other criteria";
    if (words_.asked.required_groupings.size() > 1)
      heading += ", by " + grouping_name(baseline_.groupings[position]);
    out_.emplace_back(Heading{heading, true});
    out_.emplace_back(std::move(table));
  }

  void add_brief_detail() {
    for (const std::size_t position : words_.asked.required_groupings) {
      const GroupingResult& remedied = baseline_.groupings.at(position);
      out_.emplace_back(Heading{"Without a remedy, by " + grouping_name(remedied)});
      add_rates(out_, words_, baseline_, remedied);
    }
    if (remedy_ == nullptr) return;
    out_.emplace_back(Heading{"Who gains and who loses with " + remedy_->method});
    add_gains_and_losses(out_, words_, against_baseline(*remedy_));
    if (baseline_.groupings.size() == 1) return;
    Table table{{{"Gap by", false}, {"Baseline"}, {remedy_->method}, {"Verdict", false}}};
    for (std::size_t at = 0; at < baseline_.groupings.size(); ++at) {
      const GroupingResult& grouping = baseline_.groupings[at];
      for (const std::string& criterion : words_.asked.criteria) {
        const GapResult& gap = gap_in(shown_audit(*remedy_), {at, criterion});
        const Format format = words_.gap_format(criterion);
        table.rows.push_back(
            {{grouping_name(grouping), words_.several_criteria ? criterion_name(criterion) : ""},
             figure_cell(grouping.gaps[criterion], format),
             figure_cell(gap, format),
             verdict_cell(gap)});
      }
    }
    out_.emplace_back(std::move(table));
  }

  void add_detail() {
    for (const CandidateResult& candidate : result_.candidates) {
      const bool priced = !candidate.tuning.empty() &&
                          std::isfinite(candidate.tuning[0].price_of_fairness.value_or(kNoFigure));
      if (priced) add_tuning_path(out_, words_, candidate);
    }
    add_groupings(out_, words_, baseline_, "without a remedy: ");
    if (remedy_ != nullptr)
      add_groupings(out_, words_, shown_audit(*remedy_), "with " + remedy_->method + ": ");
    if (!result_.recommendation.method) return;
    out_.emplace_back(Heading{"The chosen model"});
    add_model(out_, words_, (remedy_ != nullptr ? *remedy_ : result_.candidates[0]).model);
  }

  Blocks& out_;
  const Wording& words_;
  const CompareResult& result_;
  const AuditResult& baseline_;
  std::string rows_;
  /// The recommended candidate, unless that is the baseline or there is none.
  const CandidateResult* remedy_ = nullptr;
};

}  // namespace

void add_page(Blocks& out, const Wording& words, const CompareResult& result) {
  ComparePage(out, words, result).add();
}

}  // namespace evenhand::report
