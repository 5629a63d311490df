#include <fmt/core.h>

#include <map>

#include "evenhand/report/pages/sections.hpp"
#include "evenhand/report/render/renderers.hpp"

namespace evenhand::report {

namespace {

// The two groups at the ends of a gap, each in a sentence.
std::string ends_of_gap(const Wording& words, const GroupingResult& grouping,
                        const GapResult& gap) {
  if (gap.metric == Metric::distribution) {
    return fmt::format("Predictions run highest among {} and lowest among {}.", gap.highest.name,
                       gap.lowest.name);
  }
  const std::vector<GroupResult>* groups = &grouping.groups;
  std::string text;
  if (gap.stratum) {
    groups = &find_by_values(grouping.strata, *gap.stratum).groups;
    text = fmt::format("The gap is widest within {}. ", gap.stratum->name);
  }
  const Wording in_class = gap.of_class ? words.for_class(*gap.of_class) : words;
  const auto sentence = [&](const GroupId& end) {
    const GroupResult& group = find_by_values(*groups, end);
    const SliceResult* slice = &group;
    for (const SliceResult& each : group.classes) {
      if (each.of_class == gap.of_class) slice = &each;
    }
    return in_class.in_people(group.name, *slice, gap.metric);
  };
  return text + sentence(gap.lowest) + " " + sentence(gap.highest);
}

std::string what_would_settle(const GapResult& gap) {
  if (gap.within_as_shown)
    return "The groups shown are within it, but cannot speak for those that are hidden.";
  if (!std::isnan(gap.rows_needed))
    return fmt::format("About {} rows like these would settle it.", headcount(gap.rows_needed));
  if (!gap.left_out.empty()) return "It cannot be called within while a group is left out.";
  return "It lies so near the tolerance that more rows may not settle it.";
}

std::string size_of_gap(const Wording& words, const GapResult& gap) {
  const Format format = words.gap_format();
  // A limit that rounds to the tolerance needs more digits to bear out the verdict.
  const auto blurs = [&](double limit) {
    return limit > gap.tolerance && format(limit) == format(gap.tolerance);
  };
  const TableCell figure =
      figure_cell(gap, blurs(gap.low) || blurs(gap.high) ? significant : format);

  std::string text = "The gap is " + figure.text;
  if (metric_format(gap.metric) == percent)
    text += fmt::format(", or {:.1f} percentage points", 100 * gap.value);
  if (!figure.detail.empty())
    text += fmt::format(" ({} interval {})", words.confidence, figure.detail);
  text += ", against a tolerance of " + significant(gap.tolerance);
  if (words.regression && gap.metric != Metric::distribution)
    text += fmt::format(" ({} standard deviations)", words.asked.tolerance);
  text += fmt::format(": {}.", verdict_name(gap.verdict));
  if (gap.verdict == Verdict::inconclusive) text += " " + what_would_settle(gap);
  return text;
}

// `by` names the groups.
std::string gap_headline(const GapResult& gap, const std::string& by) {
  if (!gap.defined()) return fmt::format("the gap by {} cannot be measured", by);
  if (gap.verdict == Verdict::exceeds)
    return fmt::format("the gap by {} exceeds the tolerance", by);
  if (gap.verdict == Verdict::within)
    return fmt::format("the gap by {} is within the tolerance", by);
  if (gap.within_as_shown)
    return fmt::format("the gap by {} is within the tolerance for the groups that can be shown",
                       by);
  if (gap.low > 0)
    return fmt::format("there is a gap by {} that may or may not exceed the tolerance", by);
  return fmt::format("these rows cannot tell whether the gap by {} is too large", by);
}

// The names of groups, by the reason that applies to them.
using GroupsByReason = std::map<std::string, std::vector<std::string>>;
constexpr std::size_t kNamesInASentence = 4;

GroupsByReason undefined_figures(const Wording& words, const GroupingResult& grouping) {
  const Metric judged = words.gap(grouping).metric;
  GroupsByReason undefined;
  for (const GroupResult& group : grouping.groups) {
    const auto look_into = [&](const SliceResult& slice) {
      for (const auto& [metric, figure] : slice.metrics) {
        const bool shown =
            words.full || metric == Metric::tpr || metric == Metric::fpr || metric == judged;
        if (!figure.reason || !shown) continue;
        auto& names = undefined[*figure.reason];
        if (names.empty() || names.back() != group.name) names.push_back(group.name);
      }
    };
    for (const SliceResult& each : group.classes) look_into(each);
    look_into(group);
  }
  return undefined;
}

}  // namespace

Finding gap_finding(const Wording& words, const GroupingResult& grouping, const std::string& lead) {
  const GapResult& gap = words.gap(grouping);
  std::string by = grouping_name(grouping);
  if (!grouping.control.empty()) by += fmt::format(", within each {},", grouping.control);
  Finding finding{verdict_tone(gap), capitalised(lead + gap_headline(gap, by))};
  if (gap.defined()) {
    finding.paragraphs = {ends_of_gap(words, grouping, gap), size_of_gap(words, gap)};
  } else {
    finding.paragraphs = {
        fmt::format("It is undefined, and so inconclusive: {}.", gap.reason.value_or(""))};
  }

  GroupsByReason left_out;
  for (const LeftOutGroup& group : gap.left_out) left_out[group.reason].push_back(group.name);
  for (const auto& [reason, names] : left_out) {
    finding.paragraphs.push_back(fmt::format("Left out of the gap: {}, where {}.",
                                             listed(names, kNamesInASentence), reason));
  }
  if (const GapResult& pooled = grouping.pooled_gaps[words.asked.criterion]; pooled.defined()) {
    finding.paragraphs.push_back(fmt::format("Without regard to {}, the gap is {}.",
                                             grouping.control,
                                             on_one_line(figure_cell(pooled, words.gap_format()))));
  }
  return finding;
}

void add_findings(Blocks& out, const Wording& words, const AuditResult& audit,
                  const std::string& lead) {
  for (const Verdict verdict : {Verdict::exceeds, Verdict::inconclusive, Verdict::within}) {
    for (const GroupingResult& grouping : audit.groupings) {
      if (words.gap(grouping).verdict == verdict)
        out.emplace_back(gap_finding(words, grouping, lead));
    }
  }
}

void add_question(Blocks& out, const Wording& words, const std::string& subject) {
  std::string text = fmt::format("Checked: {}.", subject);
  if (!words.asked.groups.empty()) {
    text += fmt::format(" The criterion, {}, asks that {} in every group.",
                        criterion_name(words.asked.criterion), words.demand(words.asked.criterion));
  }
  // A report's reader did not type the command, and needs the question before the answer.
  out.insert(words.full ? out.begin() : out.end(), Paragraph{text});
}

void add_unknowns(Blocks& out, const Wording& words, const AuditResult& audit) {
  List list;
  for (const GroupingResult& grouping : audit.groupings) {
    const GapResult& gap = words.gap(grouping);
    if (words.full && gap.defined() && gap.verdict == Verdict::inconclusive) {
      list.items.push_back(fmt::format("Whether the gap by {} is within the tolerance. {}",
                                       grouping_name(grouping), what_would_settle(gap)));
    }
    for (const auto& [reason, names] : undefined_figures(words, grouping)) {
      list.items.push_back(fmt::format("Some figures are undefined for {}: {}.",
                                       listed(names, kNamesInASentence), reason));
    }
  }
  if (list.items.empty()) return;
  out.emplace_back(Heading{"What cannot be known yet"});
  out.emplace_back(std::move(list));
}

}  // namespace evenhand::report
