#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "evenhand/metrics/judged.hpp"
#include "evenhand/report/pages/lead.hpp"
#include "evenhand/report/pages/sections.hpp"
#include "evenhand/report/render/renderers.hpp"

namespace evenhand::report {

namespace {

std::string what_would_settle(const GroupingResult& grouping, const GapResult& gap) {
  if (gap.reason) return capitalised(*gap.reason) + ".";
  if (gap.within_as_shown)
    return "The groups shown are within it, but cannot speak for those that are hidden.";
  if (std::isnan(gap.rows_needed) && gap.high - gap.low > 2 * gap.tolerance)
    return "It is too uncertain to say how many more rows would settle it.";
  if (std::isnan(gap.rows_needed))
    return "It lies so near the limit that more rows may not settle it.";
  return fmt::format("About {} {} like these would settle it, four times in five.",
                     headcount(gap.rows_needed), grouping.groups[0].by_person ? "people" : "rows");
}

// "the gap by sex", with whatever narrows the question.
std::string gap_name(const Wording& words, const GroupingResult& grouping) {
  std::vector<std::string> protected_groups;
  for (const GroupResult& group : grouping.groups) {
    if (group.is_protected) protected_groups.push_back(group.name);
  }
  std::string name = "the gap " + gap_scope(words, grouping);
  if (!protected_groups.empty()) name += " against " + listed(protected_groups, 2);
  if (!grouping.control.empty()) name += fmt::format(", within each {},", grouping.control);
  return name;
}

std::string gap_headline(const Wording& words, const GroupingResult& grouping,
                         const GapResult& gap) {
  const std::string name = gap_name(words, grouping);
  if (!gap.lead) return name + " cannot be measured";
  if (gap.reason) return fmt::format("{} is inconclusive: {}", name, *gap.reason);
  std::string limit = limit_name(gap);
  // A ratio that is typed covers one decision, and the reader must know if it is the negative one.
  if (gap.verdict == Verdict::within && gap.lead->metric == Metric::non_selection_rate)
    limit += " for " + words.meaning(gap.lead->metric);
  if (gap.verdict == Verdict::exceeds)
    return fmt::format("{} exceeds {}: {}", name, limit, lead_clause(words, grouping, gap));
  if (gap.within_as_shown)
    return fmt::format("{} is within {} for the groups that can be shown", name, limit);
  if (gap.verdict == Verdict::within) {
    std::vector<std::string> left_out;
    for (const LeftOutGroup& group : gap.left_out) left_out.push_back(group.name);
    if (left_out.empty()) return fmt::format("{} is within {}", name, limit);
    return fmt::format("{} is within {}, but does not {}cover {}", name, limit,
                       grouping.control.empty() ? "" : "wholly ", listed(left_out, 3));
  }
  if (!surely_differ(*gap.lead))
    return fmt::format("these rows cannot tell whether {} is too large", name);
  return fmt::format("{} may or may not exceed {}: {}", name, limit,
                     lead_clause(words, grouping, gap));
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

std::string gap_scope(const Wording& words, const GroupingResult& grouping) {
  std::string by = "by " + grouping_name(grouping);
  if (!words.several_criteria) return by;
  return fmt::format("in {} {}", criterion_name(words.criterion_in(grouping)), by);
}

Finding gap_finding(const Wording& all, const GroupingResult& grouping, const std::string& lead) {
  const Wording words = all.for_criterion(all.criterion_in(grouping));
  const GapResult& gap = words.gap(grouping);
  Finding finding{verdict_tone(gap), capitalised(lead + gap_headline(words, grouping, gap))};
  if (gap.lead) {
    finding.paragraphs = {lead_in_people(words, grouping, gap),
                          lead_against_limit(words, grouping, gap)};
    if (gap.verdict == Verdict::inconclusive)
      finding.paragraphs.back() += " " + what_would_settle(grouping, gap);
    if (std::ranges::any_of(grouping.groups, &GroupResult::is_protected))
      finding.paragraphs.back() +=
          gap.value > 0 ? " Only a difference to a protected group's disadvantage counts."
                        : " That is in the protected group's favour, so it counts as no gap.";
  } else {
    finding.paragraphs = {
        fmt::format("It is undefined, and so inconclusive: {}.",
                    gap.reason.value_or("the result does not say which groups decide it"))};
  }

  GroupsByReason left_out;
  for (const LeftOutGroup& group : gap.left_out) left_out[group.reason].push_back(group.name);
  for (const auto& [reason, names] : left_out) {
    const std::string who = listed(names, kNamesInASentence);
    finding.paragraphs.push_back(
        grouping.control.empty() || reason == kGroupNotKnown
            ? fmt::format("Left out of the gap: {}, where {}.", who, reason)
            : fmt::format("In strata where {}, the gap leaves out {}.", reason, who));
  }
  if (gap.lead && grouping.unknown > 0) {
    double everybody = 0;
    for (const GroupResult& group : grouping.groups) everybody += group.people;
    finding.paragraphs.push_back(fmt::format("For {} of the {} people, the group is not known.",
                                             headcount(grouping.unknown), headcount(everybody)));
  }
  if (gap.lead && !grouping.control.empty()) {
    if (std::string text = lead_without_control(words, grouping, gap); !text.empty())
      finding.paragraphs.push_back(std::move(text));
  }
  return finding;
}

void add_findings(Blocks& out, const Wording& words, const AuditResult& audit,
                  const std::string& lead) {
  for (const Verdict verdict : {Verdict::exceeds, Verdict::inconclusive, Verdict::within}) {
    for (const GroupingResult& grouping : audit.groupings) {
      for (const std::string& criterion : words.asked.criteria) {
        if (grouping.gaps[criterion].verdict == verdict)
          out.emplace_back(gap_finding(words.for_criterion(criterion), grouping, lead));
      }
    }
  }
}

void add_required_findings(Blocks& out, const Wording& words, const AuditResult& audit,
                           const std::string& lead) {
  std::vector<RequiredGap> required = words.required();
  std::ranges::stable_sort(required, [&](const auto& one, const auto& other) {
    return is_milder(gap_in(audit, other), gap_in(audit, one));
  });
  for (const RequiredGap& each : required) {
    const Wording one = words.for_gap(each);
    out.emplace_back(gap_finding(one, one.remedied(audit), lead));
  }
}

void add_question(Blocks& out, const Wording& words, const std::string& subject) {
  std::string text = fmt::format("Checked: {}.", subject);
  if (!words.asked.groups.empty()) {
    if (words.several_criteria) text += " Every criterion must hold.";
    for (const std::string& criterion : words.asked.criteria) {
      const std::string name = criterion_name(criterion);
      text +=
          fmt::format(" {} asks that {} in every group.",
                      words.several_criteria ? capitalised(name) : "The criterion, " + name + ",",
                      words.demand(criterion));
    }
  }
  // A report's reader did not type the command, and needs the question before the answer.
  out.insert(words.full ? out.begin() : out.end(), Paragraph{text});
}

void add_unknowns(Blocks& out, const Wording& words, const AuditResult& audit) {
  List list;
  for (const GroupingResult& grouping : audit.groupings) {
    for (const std::string& criterion : words.asked.criteria) {
      const GapResult& gap = grouping.gaps[criterion];
      if (!words.full || !gap.defined() || gap.verdict != Verdict::inconclusive) continue;
      list.items.push_back(fmt::format("Whether the gap {} is within the limits. {}",
                                       gap_scope(words.for_criterion(criterion), grouping),
                                       what_would_settle(grouping, gap)));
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
