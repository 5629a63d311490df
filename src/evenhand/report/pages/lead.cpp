#include "evenhand/report/pages/lead.hpp"

#include <fmt/core.h>

#include "evenhand/base/text.hpp"

namespace evenhand::report {

namespace {

// "half", or "0.62 times".
std::string fraction_text(double ratio) {
  constexpr std::pair<double, const char*> kFractions[] = {
      {0.5, "half"}, {1.0 / 3, "a third"}, {0.25, "a quarter"}, {0.2, "a fifth"}, {0.1, "a tenth"}};
  for (const auto& [fraction, name] : kFractions) {
    if (decimal(ratio) == decimal(fraction)) return name;
  }
  return decimal(ratio) + " times";
}

std::string stratum_text(const GroupingResult& grouping, const GroupId& stratum) {
  const bool says_its_column =
      stratum.values.size() > 1 || stratum.name.starts_with(grouping.control + " ");
  return says_its_column ? stratum.name : grouping.control + " " + stratum.name;
}

Wording for_lead(const Wording& words, const LeadResult& lead) {
  return lead.of_class ? words.for_class(*lead.of_class) : words;
}

const SliceResult& slice_of(const std::vector<GroupResult>& groups, const GroupId& wanted,
                            const LeadResult& lead) {
  const GroupResult& group = find_by_values(groups, wanted);
  for (const SliceResult& each : group.classes) {
    if (each.of_class == lead.of_class) return each;
  }
  return group;
}

std::string comparison_text(const Wording& words, const LeadResult& lead) {
  const std::string& lower = lead.lower.name;
  const std::string& higher = lead.higher.name;
  if (lead.metric == Metric::distribution)
    return fmt::format("predictions run higher among {} than among {}", higher, lower);
  const std::string meaning = words.meaning(lead.metric);
  if (lead.scale == Scale::difference) {
    const bool in_points = metric_format(lead.metric) == percent;
    const std::string size =
        in_points ? fmt::format("{:.1f} points", 100 * lead.value) : words.gap_format()(lead.value);
    return fmt::format("{} is {} lower among {} than among {}", meaning, size, lower, higher);
  }
  if (lead.value == 0)
    return fmt::format("{} is 0 among {}, and not among {}", meaning, lower, higher);
  if (lead.metric != Metric::selection_rate && lead.metric != Metric::non_selection_rate)
    return fmt::format("{} is {} as high among {} as among {}", meaning, fraction_text(lead.value),
                       lower, higher);
  const std::string& decision =
      lead.metric == Metric::selection_rate ? words.positive : words.negative;
  return fmt::format("among {}, {} is predicted {} as often as among {}", lower, decision,
                     fraction_text(lead.value), higher);
}

}  // namespace

bool surely_differ(const LeadResult& lead) {
  return lead.scale == Scale::ratio ? lead.high < 1 : lead.low > 0;
}

std::string limit_name(const GapResult& gap) {
  return gap.lead->scale == Scale::ratio ? "the ratio limit" : "the tolerance";
}

std::string lead_clause(const Wording& words, const GroupingResult& grouping,
                        const GapResult& gap) {
  const LeadResult& lead = *gap.lead;
  const std::string where =
      lead.stratum ? fmt::format("in {}, ", stratum_text(grouping, *lead.stratum)) : "";
  return where + comparison_text(for_lead(words, lead), lead);
}

std::string lead_in_people(const Wording& words, const GroupingResult& grouping,
                           const GapResult& gap) {
  const LeadResult& lead = *gap.lead;
  const std::vector<GroupResult>* groups = &grouping.groups;
  std::string text;
  if (lead.stratum) {
    groups = &find_by_values(grouping.strata, *lead.stratum).groups;
    text = fmt::format("These figures are for {}. ", stratum_text(grouping, *lead.stratum));
  }
  if (lead.metric == Metric::distribution)
    return text + fmt::format("Predictions run higher among {} than among {}.", lead.higher.name,
                              lead.lower.name);
  const auto sentence = [&](const GroupId& group) {
    return for_lead(words, lead).in_people(group.name, slice_of(*groups, group, lead), lead.metric);
  };
  return text + sentence(lead.lower) + " " + sentence(lead.higher);
}

std::string lead_against_limit(const Wording& words, const GroupingResult& grouping,
                               const GapResult& gap) {
  const LeadResult& lead = *gap.lead;
  const bool is_ratio = lead.scale == Scale::ratio;
  const double limit = is_ratio ? gap.ratio_limit : gap.tolerance;
  const Format format = words.gap_format();
  // An end that rounds to the limit needs more digits to bear out the verdict.
  const auto blurs = [&](double end) { return end != limit && format(end) == format(limit); };
  const TableCell figure =
      figure_cell(lead, blurs(lead.low) || blurs(lead.high) ? significant : format);

  // The tables give the widest gap, which need not be the one that decides.
  const bool is_widest = format(lead.value) == format(gap.value);
  std::string text = is_widest ? "The gap is " : "This gap is ";
  if (is_ratio) text = "The ratio is ";
  text += figure.text;
  if (!is_ratio && metric_format(lead.metric) == percent)
    text += fmt::format(", or {:.1f} percentage points", 100 * lead.value);
  if (!figure.detail.empty())
    text += fmt::format(" ({} interval {})", words.confidence, figure.detail);
  text += (is_ratio ? ", against a limit of " : ", against a tolerance of ") + significant(limit);
  if (words.regression && lead.metric != Metric::distribution)
    text += fmt::format(
        " ({} standard deviations)",
        number_text(words.asked.policy.applied_to(grouping.columns, words.criterion_in(grouping))
                        .tolerance));
  return text + fmt::format(": {}.", verdict_name(gap.verdict));
}

std::string lead_without_control(const Wording& words, const GroupingResult& grouping,
                                 const GapResult& gap) {
  const LeadResult& lead = *gap.lead;
  const double lower = value_of(slice_of(grouping.groups, lead.lower, lead), lead.metric);
  const double higher = value_of(slice_of(grouping.groups, lead.higher, lead), lead.metric);
  if (std::isnan(lower) || std::isnan(higher)) return "";
  const Format format = metric_format(lead.metric);
  const bool reversed = lower > higher && surely_differ(lead);
  return fmt::format("Without regard to {}, {}{} is {} among {} and {} among {}.", grouping.control,
                     reversed ? "the gap is reversed: " : "",
                     for_lead(words, lead).meaning(lead.metric), format(lower), lead.lower.name,
                     format(higher), lead.higher.name);
}

}  // namespace evenhand::report
