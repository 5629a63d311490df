#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "evenhand/report/renderers.hpp"
#include "evenhand/report/sections.hpp"

namespace evenhand::report {
namespace {

// The two groups at the ends of a gap, each in a sentence.
std::string ends_of_gap(const Wording& words, View grouping, View gap) {
  const std::string metric = gap["metric"].text();
  if (metric == "distribution") {
    return fmt::format("Predictions run highest among {} and lowest among {}.",
                       gap["highest"]["name"].text(), gap["lowest"]["name"].text());
  }
  const View stratum = find_by_values(grouping["strata"], gap["stratum"]);
  std::string text =
      stratum ? fmt::format("The gap is widest within {}.", stratum["name"].text()) : std::string();
  for (const char* end : {"lowest", "highest"}) {
    const View group = find_by_values((stratum ? stratum : grouping)["groups"], gap[end]);
    View slice = group;
    for (const View each : group["classes"].items()) {
      if (each["value"].same_as(gap["class"])) slice = each;
    }
    if (!text.empty()) text += ' ';
    text += (gap["class"] ? words.for_class(gap["class"].text()) : words)
                .in_people(group, slice, metric);
  }
  return text;
}

std::string what_would_settle(View gap) {
  if (gap["within_as_shown"])
    return "The groups shown are within it, but cannot speak for those that are hidden.";
  if (gap["rows_needed"]) {
    return fmt::format("About {} rows like these would settle it.",
                       headcount(gap["rows_needed"].number()));
  }
  return gap["left_out"] ? "It cannot be called within while a group is left out."
                         : "It lies so near the tolerance that more rows may not settle it.";
}

std::string size_of_gap(const Wording& words, View gap) {
  const Format format = words.gap_format(words.criterion);
  // A limit that rounds to the tolerance needs more digits to bear out the verdict.
  const auto blurs = [&](const char* limit) {
    return gap[limit].number() > gap["tolerance"].number() &&
           format(gap[limit].number()) == format(gap["tolerance"].number());
  };
  const TableCell figure = estimate_cell(gap, blurs("low") || blurs("high") ? significant : format);
  const std::string in_deviations =
      words.regression && !gap["metric"].is("distribution")
          ? fmt::format(" ({} standard deviations)", words.result["options"]["tolerance"].text())
          : "";
  const bool in_points = words.metric_format(gap["metric"].text()) == percent;
  return fmt::format(
      "The gap is {}{}{}, against a tolerance of {}: {}.{}", figure.text,
      in_points ? fmt::format(", or {:.1f} percentage points", 100 * gap["value"].number()) : "",
      figure.detail.empty() ? ""
                            : fmt::format(" ({} interval {})", words.confidence, figure.detail),
      significant(gap["tolerance"].number()) + in_deviations, gap["verdict"].text(),
      verdict_tone(gap) == Tone::unsure ? " " + what_would_settle(gap) : "");
}

// "a and b: the reason", for each reason.
std::vector<std::string> by_reason(const std::map<std::string, std::vector<std::string>>& names,
                                   std::string_view pattern) {
  std::vector<std::string> sentences;
  sentences.reserve(names.size());
  for (const auto& [reason, groups] : names)
    sentences.push_back(fmt::format(fmt::runtime(pattern), listed(groups, 4), reason));
  return sentences;
}

}  // namespace

Finding gap_finding(const Wording& words, View grouping, const std::string& lead) {
  const View gap = grouping["gaps"][words.criterion];
  const Tone tone = verdict_tone(gap);
  const std::string by =
      grouping_name(grouping) +
      (grouping["control"] ? fmt::format(", within each {},", grouping["control"].text()) : "");
  const char* pattern =
      !gap["value"]        ? "the gap by {} cannot be measured"
      : tone == Tone::bad  ? "the gap by {} exceeds the tolerance"
      : tone == Tone::good ? "the gap by {} is within the tolerance"
      : gap["within_as_shown"]
          ? "the gap by {} is within the tolerance for the groups that can be shown"
      : gap["low"].number() > 0 ? "there is a gap by {} that may or may not exceed the tolerance"
                                : "these rows cannot tell whether the gap by {} is too large";
  Finding finding{tone, capitalised(lead + fmt::format(fmt::runtime(pattern), by))};
  if (gap["value"]) {
    finding.paragraphs = {ends_of_gap(words, grouping, gap), size_of_gap(words, gap)};
  } else {
    finding.paragraphs = {
        fmt::format("It is undefined, and so inconclusive: {}.", gap["reason"].text())};
  }
  std::map<std::string, std::vector<std::string>> left_out;
  for (const View group : gap["left_out"].items())
    left_out[group["reason"].text()].push_back(group["name"].text());
  for (auto& text : by_reason(left_out, "Left out of the gap: {}, where {}."))
    finding.paragraphs.push_back(std::move(text));
  if (const View pooled = grouping["pooled_gaps"][words.criterion]; pooled["value"]) {
    finding.paragraphs.push_back(
        fmt::format("Without regard to {}, the gap is {}.", grouping["control"].text(),
                    on_one_line(estimate_cell(pooled, words.gap_format(words.criterion)))));
  }
  return finding;
}

void add_findings(Blocks& out, const Wording& words, View audit, const std::string& lead) {
  for (const Tone tone : {Tone::bad, Tone::unsure, Tone::good}) {
    for (const View grouping : audit["groupings"].items()) {
      if (verdict_tone(grouping["gaps"][words.criterion]) == tone)
        out.emplace_back(gap_finding(words, grouping, lead));
    }
  }
}

void add_question(Blocks& out, const Wording& words, const std::string& subject) {
  std::string text = fmt::format("Checked: {}.", subject);
  if (words.result["options"]["group"]) {
    text += fmt::format(" The criterion, {}, asks that {} in every group.",
                        criterion_name(words.criterion), words.demand(words.criterion));
  }
  // A report's reader did not type the command, and needs the question before the answer.
  out.insert(words.full ? out.begin() : out.end(), Paragraph{text});
}

void add_unknowns(Blocks& out, const Wording& words, View audit) {
  List list;
  for (const View grouping : audit["groupings"].items()) {
    const View gap = grouping["gaps"][words.criterion];
    if (words.full && gap["value"] && verdict_tone(gap) == Tone::unsure) {
      list.items.push_back(fmt::format("Whether the gap by {} is within the tolerance. {}",
                                       grouping_name(grouping), what_would_settle(gap)));
    }
    std::map<std::string, std::vector<std::string>> undefined;
    for (const View group : grouping["groups"].items()) {
      std::vector<View> slices = group["classes"].items();
      slices.push_back(group);
      for (const View slice : slices) {
        for (const auto& [metric, estimate] : slice["metrics"].entries()) {
          const bool shown =
              words.full || metric == "tpr" || metric == "fpr" || gap["metric"].is(metric);
          if (!estimate["reason"] || !shown) continue;
          auto& names = undefined[estimate["reason"].text()];
          if (names.empty() || names.back() != group["name"].text())
            names.push_back(group["name"].text());
        }
      }
    }
    for (auto& text : by_reason(undefined, "Some figures are undefined for {}: {}."))
      list.items.push_back(std::move(text));
  }
  if (list.items.empty()) return;
  out.emplace_back(Heading{"What cannot be known yet"});
  out.emplace_back(std::move(list));
}

}  // namespace evenhand::report
