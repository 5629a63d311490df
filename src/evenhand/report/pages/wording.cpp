#include "evenhand/report/pages/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace evenhand::report {
namespace {

// In these patterns {P} is the positive outcome, {N} the negative one and {L} the label.
struct MetricWords {
  Metric metric;
  Format format;
  std::string_view title;
  std::string_view meaning;
  /// A rate as a clause with its counts, and the counts above and below its line.
  std::string_view clause;
  std::vector<double Counts::*> hits;
  std::vector<double Counts::*> misses;
};

const MetricWords& metric_words(Metric metric) {
  using enum Metric;
  // clang-format off
  static const std::vector<MetricWords> kAll = {
      {share, percent, "Share of all", "the group's share of all the people"},
      {base_rate, percent, "Truly {P} (base rate)",
       "the share whose true outcome is {P}, whatever the model says"},
      {selection_rate, percent, "Predicted {P} (selection rate)", "the share predicted {P}",
       "the model predicted {P} for {hits} of {all}",
       {&Counts::tp, &Counts::fp, &Counts::selected},
       {&Counts::tn, &Counts::fn, &Counts::not_selected}},
      {non_selection_rate, percent, "Predicted {N}", "the share predicted {N}",
       "the model predicted {N} for {hits} of {all}",
       {&Counts::tn, &Counts::fn, &Counts::not_selected},
       {&Counts::tp, &Counts::fp, &Counts::selected}},
      {tpr, percent, "{P} recognised (TPR)",
       "the share of those truly {P} whom the model recognises",
       "the model recognised {hits} of the {all} whose outcome was {P}",
       {&Counts::tp}, {&Counts::fn}},
      {fnr, percent, "{P} missed (FNR)", "the share of those truly {P} whom the model misses"},
      {fpr, percent, "{N} taken for {P} (FPR)",
       "the share of those truly {N} who are wrongly predicted {P}",
       "the model wrongly predicted {P} for {hits} of the {all} whose outcome was {N}",
       {&Counts::fp}, {&Counts::tn}},
      {tnr, percent, "{N} recognised (TNR)",
       "the share of those truly {N} whom the model recognises"},
      {ppv, percent, "Right when it says {P} (PPV)",
       "the share of those predicted {P} who truly are",
       "the model was right about {hits} of the {all} for whom it predicted {P}",
       {&Counts::tp}, {&Counts::fp}},
      {npv, percent, "Right when it says {N} (NPV)",
       "the share of those predicted {N} who truly are"},
      {accuracy, percent, "Accuracy", "the share of decisions that are right",
       "the model was right about {hits} of {all}",
       {&Counts::tp, &Counts::tn}, {&Counts::fp, &Counts::fn}},
      {balanced_accuracy, percent, "Balanced accuracy", "the mean of TPR and TNR"},
      {average_odds, percent, "Average odds", "the mean of TPR and FPR"},
      {error_rate, percent, "Error rate", "the share of decisions that are wrong"},
      {false_discovery_rate, percent, "Wrong when it says {P}",
       "the share of those predicted {P} who truly are not"},
      {squared_error, significant, "Squared error", "the mean squared error"},
      {cost, significant, "Cost per person", "the mean price of a person's error, at the costs given"},
      {f1, decimal, "F1", "the harmonic mean of TPR and PPV"},
      {auc, decimal, "Ranking (AUC)",
       "the chance that someone truly {P} scores above someone truly {N}"},
      {brier, decimal, "Brier score", "the mean squared error of the probabilities"},
      {log_loss, decimal, "Log loss", "the mean surprise at the true outcome"},
      {mean_label, significant, "True mean {L}", "the mean of the true {L}"},
      {mean_prediction, significant, "Mean prediction", "the mean prediction"},
      {mean_error, significant, "Mean error", "the mean of prediction minus truth"},
      {mae, significant, "Absolute error (MAE)", "the mean size of an error"},
      {rmse, significant, "Typical error (RMSE)", "the root of the mean squared error"},
      {distribution, decimal, "Distribution (KS)",
       "the share of predictions above a value, at the value where groups differ most"},
      {none, significant, "Value", "the value"},
  };
  // clang-format on
  return *std::ranges::find(kAll.begin(), kAll.end() - 1, metric, &MetricWords::metric);
}

constexpr std::pair<std::string_view, std::string_view> kDemands[] = {
    {"equal_opportunity", "people who are truly {P} are recognised equally often"},
    {"predictive_equality", "people who are truly {N} are taken for {P} equally often"},
    {"equalized_odds", "both mistakes, missing {P} and taking {N} for {P}, are equally common"},
    {"average_odds", "the mean of the TPR and the FPR is the same"},
    {"demographic_parity", "{P} is predicted equally often"},
    {"predictive_parity", "a prediction of {P} is right equally often"},
    {"accuracy_parity", "decisions are right equally often"},
    {"auc_parity", "scores rank {P} above {N} equally well"},
    {"mean_parity", "predictions have the same mean"},
    {"error_parity", "errors are of the same size"},
    {"distribution_parity", "predictions have the same distribution"},
};

std::string fill_in(std::string_view pattern, const Wording& words, double hits = 0,
                    double all = 0) {
  return fmt::format(fmt::runtime(pattern), fmt::arg("P", words.positive),
                     fmt::arg("N", words.negative), fmt::arg("L", words.asked.label),
                     fmt::arg("hits", headcount(hits)), fmt::arg("all", headcount(all)));
}

double sum_of_counts(const Counts& counts, const std::vector<double Counts::*>& cells) {
  double sum = 0;
  for (const auto cell : cells) {
    if (!std::isnan(counts.*cell)) sum += counts.*cell;
  }
  return sum;
}

}  // namespace

Wording::Wording(const TypedResult& whole, bool is_full)
    : result(whole),
      asked(whole),
      full(is_full),
      regression(asked.task == Task::regression),
      several_criteria(asked.criteria.size() > 1),
      several_gaps(required().size() > 1),
      confidence(significant(100 * asked.confidence) + "%") {
  if (whole.outcomes.size() == 2) {
    negative = whole.outcomes[0].name;
    positive = whole.outcomes[1].name;
  }
  if (asked.task != Task::multiclass) return;
  positive = "a given class";
  negative = "another class";
}

Wording Wording::for_class(const std::string& name) const {
  Wording words = *this;
  words.positive = name;
  words.negative = "not " + name;
  return words;
}

Wording Wording::for_criterion(const std::string& criterion) const {
  Wording words = *this;
  words.asked.criteria = {criterion};
  return words;
}

Wording Wording::for_gap(const RequiredGap& required) const {
  Wording words = for_criterion(required.criterion);
  words.asked.required_groupings = {required.grouping};
  return words;
}

Wording Wording::for_worst_in(const AuditResult& audit) const {
  return for_gap(worst_gap(audit, required()));
}

std::vector<RequiredGap> Wording::required() const {
  return required_gaps(asked.required_groupings, asked.criteria);
}

const std::string& Wording::criterion_in(const GroupingResult& grouping) const {
  return *std::ranges::max_element(asked.criteria, [&](const auto& one, const auto& other) {
    return is_milder(grouping.gaps[one], grouping.gaps[other]);
  });
}

bool Wording::requires_criterion(const std::string& criterion) const {
  return std::ranges::count(asked.criteria, criterion) > 0;
}

std::string Wording::title(Metric metric) const {
  return fill_in(metric_words(metric).title, *this);
}

std::string Wording::meaning(Metric metric) const {
  return fill_in(metric_words(metric).meaning, *this);
}

std::string Wording::demand(std::string_view criterion) const {
  for (const auto& [each, pattern] : kDemands) {
    if (each == criterion) return fill_in(pattern, *this);
  }
  return "";
}

std::string Wording::in_people(const std::string& group, const SliceResult& slice,
                               Metric metric) const {
  const MetricWords& words = metric_words(metric);
  const std::string figure = words.format(value_of(slice, metric));
  if (words.clause.empty() || slice.weighted() || slice.by_person || !slice.counts) {
    return fmt::format("Among {}, {} is {}{}.", group, meaning(metric), figure,
                       slice.weighted() ? " (weighted)" : "");
  }
  const double hits = sum_of_counts(*slice.counts, words.hits);
  const double all = hits + sum_of_counts(*slice.counts, words.misses);
  return fmt::format("Among {}, {} ({}).", group, fill_in(words.clause, *this, hits, all), figure);
}

double value_of(const SliceResult& slice, Metric metric) {
  if (metric == Metric::non_selection_rate) return 1 - slice.metrics[Metric::selection_rate].value;
  return slice.metrics[metric].value;
}

Format metric_format(Metric metric) { return metric_words(metric).format; }

Format Wording::gap_format(std::string_view criterion) const {
  return regression && criterion != "distribution_parity" ? significant : decimal;
}

const GroupingResult& Wording::remedied(const AuditResult& audit) const {
  static const GroupingResult kNone;
  const std::size_t position = worst_gap(audit, required()).grouping;
  return position < audit.groupings.size() ? audit.groupings[position] : kNone;
}

std::string grouping_name(const std::vector<std::string>& columns) {
  return listed(columns) + (columns.size() > 1 ? " together" : "");
}

std::string short_name(Metric metric) {
  constexpr std::pair<Metric, const char*> kNames[] = {{Metric::rmse, "RMSE"},
                                                       {Metric::cost, "cost per person"},
                                                       {Metric::tpr, "recall"},
                                                       {Metric::ppv, "precision"},
                                                       {Metric::fpr, "false positive rate"}};
  for (const auto& [each, name] : kNames) {
    if (each == metric) return name;
  }
  return criterion_name(std::string(metric_name(metric)));
}

std::string criterion_name(std::string name) {
  std::ranges::replace(name, '_', ' ');
  return name;
}

std::string capitalised(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

Tone verdict_tone(const GapResult& gap) {
  if (gap.verdict == Verdict::inconclusive) return Tone::unsure;
  return gap.verdict == Verdict::exceeds ? Tone::bad : Tone::good;
}

TableCell verdict_cell(const GapResult& gap) {
  const bool measured = gap.metric != Metric::none;
  return {std::string(measured ? verdict_name(gap.verdict) : ""), "", verdict_tone(gap)};
}

}  // namespace evenhand::report
