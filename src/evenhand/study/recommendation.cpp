#include "evenhand/study/recommendation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "evenhand/base/text.hpp"
#include "evenhand/metrics/change.hpp"

namespace evenhand {
namespace {

std::string gap_phrase(const Gap& gap) {
  const auto [value, low, high] = gap.widest.estimate.interval;
  const auto figure = [&](double number) {
    return gap.tolerance > 1 || high > 10 ? fmt::format("{:.4g}", number)
                                          : fmt::format("{:.3f}", number);
  };
  return fmt::format("{} ({} to {})", figure(value), figure(low), figure(high));
}

std::string verdict_clause(const Gap& gap) {
  return gap.verdict == Verdict::within
             ? "its verdict is within"
             : "its verdict is inconclusive, as these rows cannot rule out a larger gap";
}

// The groups with fewer than `--min-group` people in a denominator of the criterion.
std::vector<std::string> thin_groups(const GroupingAudit& audit, const Grouping& grouping,
                                     const MethodOptions& options) {
  std::vector<std::string> names;
  for (std::size_t at = 0; at < audit.groups.size(); ++at) {
    const Slice& group = audit.groups[at];
    double people = group.amount.people;
    for (const Rate& rate : find_criterion(options.criterion).rates) {
      if (rate.among != kSelected) people = std::min(people, group.counts->in(rate.among).people);
    }
    if (group.amount.people > 0 && people < options.min_group - 0.5)
      names.push_back(grouping.groups[at].name);
  }
  return names;
}

}  // namespace

Recommendation recommend(const std::vector<Contender>& contenders, const Subjects& subjects,
                         std::size_t grouping, const MethodOptions& options) {
  const auto gap_of = [&](std::size_t at) -> const Gap& {
    return *contenders[at].validation.audit.groupings[grouping].find(options.criterion);
  };
  const auto name_of = [&](std::size_t at) {
    return at == 0 ? "the baseline" : contenders[at].method->name;
  };
  const Gap& start = gap_of(0);
  const GroupingAudit& baseline = contenders[0].validation.audit.groupings[grouping];
  const std::vector<std::string> thin =
      thin_groups(baseline, subjects.groupings[grouping], options);
  const std::string too_thin =
      fmt::format("{} {} fewer than {} people to judge by", quote_all(thin, 4),
                  thin.size() == 1 ? "has" : "have", options.min_group);
  const std::size_t present = std::ranges::count_if(
      baseline.groups, [](const Slice& group) { return group.amount.people > 0; });
  if (present - thin.size() < 2 && start.verdict != Verdict::exceeds) {
    return {{},
            "too_little_data",
            fmt::format("There is too little data to tell: {}.",
                        thin.empty() ? "there is only one group" : too_thin)};
  }

  const Rows usable = rows_where(contenders.size(), [&](auto at) {
    return contenders[at].allowed && !contenders[at].nearly_constant &&
           gap_of(at).widest.estimate.defined();
  });
  Rows meeting = usable;
  std::erase_if(meeting, [&](auto at) { return !gap_of(at).meets_tolerance(); });
  std::ranges::stable_sort(meeting, {}, [&](auto at) { return contenders[at].error; });
  const std::string tolerance = fmt::format("{:.4g}", start.tolerance);
  if (usable.empty()) {
    return {{},
            "none_meets_bound",
            "No candidate is of use: each gives nearly everyone the same decision, or has no "
            "defined gap."};
  }
  if (meeting.empty()) {
    const std::size_t closest =
        std::ranges::min(usable, {}, [&](auto at) { return gap_of(at).value(); });
    const std::string nearest =
        fmt::format("the closest is {}, at {}{}", name_of(closest), gap_phrase(gap_of(closest)),
                    thin.empty() ? "" : ", and " + too_thin);
    if (start.verdict == Verdict::inconclusive && start.value() > start.tolerance) {
      return {{},
              "too_little_data",
              fmt::format("There is too little data to tell: the baseline's cross-validated gap of "
                          "{} may or may not exceed {}, and no remedy meets that bound; {}.",
                          gap_phrase(start), tolerance, nearest)};
    }
    return {{},
            "none_meets_bound",
            fmt::format("No useful candidate meets the bound of {} in cross-validation; {}.",
                        tolerance, nearest)};
  }

  const std::size_t best = meeting.front();
  std::erase_if(meeting, [&](auto at) {
    return added_error(subjects, contenders[best].validation.outcomes.decisions,
                       contenders[at].validation.outcomes.decisions, options.costs,
                       options.confidence)
               .low > 0;
  });
  const std::size_t chosen = std::ranges::min(meeting, {}, [&](auto at) {
    return at == 0 ? 0 : contenders[at].needs_group ? 2 : 1;
  });
  const Gap& gap = gap_of(chosen);
  if (chosen == 0) {
    return {0, "no_remedy_needed",
            fmt::format("No remedy is needed{}: the baseline's cross-validated gap of {} meets the "
                        "tolerance of {}; {}.",
                        gap.verdict == Verdict::within ? "" : " on this evidence", gap_phrase(gap),
                        tolerance, verdict_clause(gap))};
  }
  const std::string merit =
      chosen == best
          ? "is the most accurate candidate that meets"
          : fmt::format(
                "needs no group to predict, cannot be told apart in accuracy from {}, and meets",
                name_of(best));
  return {chosen, "remedy",
          fmt::format("{} {} the tolerance of {}, with a cross-validated gap of {} against the "
                      "baseline's {:.3g}; {}.",
                      name_of(chosen), merit, tolerance, gap_phrase(gap), start.value(),
                      verdict_clause(gap))};
}

}  // namespace evenhand
