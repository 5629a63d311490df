#pragma once

#include "evenhand/report/pages/figures.hpp"
#include "evenhand/results/question.hpp"
#include "evenhand/results/required_gaps.hpp"

namespace evenhand::report {

/// "recall" for the TPR, and the like, for the metrics of everybody together.
std::string short_name(Metric metric);

/// One result, and the words for its rates and criteria in its label's own values.
class Wording {
 public:
  /// `full` is for a report; otherwise the account is short enough for a terminal.
  Wording(const TypedResult& whole, bool is_full);

  /// The same words for one class of several, against the rest.
  Wording for_class(const std::string& name) const;

  /// The same words for just one of the criteria, or for one of them in one grouping.
  Wording for_criterion(const std::string& criterion) const;
  Wording for_gap(const RequiredGap& required) const;
  /// For the worst in this audit, so that another audit can be read for the same gap.
  Wording for_worst_in(const AuditResult& audit) const;
  std::vector<RequiredGap> required() const;

  /// A column's title: "Graduate recognised (TPR)".
  std::string title(Metric metric) const;
  /// A phrase for a sentence: "the share of those truly Graduate who are recognised".
  std::string meaning(Metric metric) const;
  /// What a criterion asks for, as a clause.
  std::string demand(std::string_view criterion) const;
  /// One group's figure as a sentence, with its counts where they are people.
  std::string in_people(const std::string& group, const SliceResult& slice, Metric metric) const;

  Format gap_format(std::string_view criterion) const;
  /// The criterion whose gap is the worst in this grouping, and that gap.
  const std::string& criterion_in(const GroupingResult& grouping) const;
  const GapResult& gap(const GroupingResult& grouping) const {
    return grouping.gaps[criterion_in(grouping)];
  }
  /// For the first criterion.
  Format gap_format() const { return gap_format(asked.criteria[0]); }
  bool requires_criterion(const std::string& criterion) const;

  /// The metric that was made best.
  Metric quality() const { return asked.objective; }
  /// For a sentence: "accuracy", "cost per person".
  std::string quality_name() const { return short_name(quality()); }
  bool quality_is_rate() const { return quality() != Metric::rmse && quality() != Metric::cost; }
  const Figure& quality_of(const AuditResult& audit) const {
    return audit.overall.metrics[quality()];
  }

  /// In an audit made while training, the worst of the gaps that a remedy must keep within their
  /// limits, and its grouping. Both are empty if there is none.
  const GroupingResult& remedied(const AuditResult& audit) const;
  const GapResult& remedied_gap(const AuditResult& audit) const { return gap(remedied(audit)); }
  /// "or more", or where a low score is positive "or less".
  std::string past_threshold() const { return asked.lower_is_positive ? "or less" : "or more"; }
  /// The rows on which a trained model is shown: "held-out" or "training".
  std::string shown_rows() const { return asked.has_test ? "held-out" : "training"; }

  template <class Answer>
  bool is() const {
    return std::holds_alternative<Answer>(result.answer);
  }

  const TypedResult& result;
  Question asked;
  bool full;
  bool regression;
  /// Whether the run has several criteria, and several required gaps, even in words for just one.
  bool several_criteria;
  bool several_gaps;
  std::string positive;
  std::string negative;
  /// "95%".
  std::string confidence;
};

Format metric_format(Metric metric);
/// Also for the rate of the negative decision, which slices do not list.
double value_of(const SliceResult& slice, Metric metric);

/// "Gender", or "Gender and Age together".
std::string grouping_name(const std::vector<std::string>& columns);
inline std::string grouping_name(const GroupingResult& grouping) {
  return grouping_name(grouping.columns);
}
/// "equal opportunity".
std::string criterion_name(std::string name);
std::string capitalised(std::string text);

Tone verdict_tone(const GapResult& gap);
TableCell verdict_cell(const GapResult& gap);

/// The group or stratum in `list` that has the same values as `wanted`; an empty one if none has.
template <class Entry>
const Entry& find_by_values(const std::vector<Entry>& list, const GroupId& wanted) {
  static const Entry kNobody{};
  for (const Entry& each : list) {
    if (each.values == wanted.values) return each;
  }
  return kNobody;
}

}  // namespace evenhand::report
