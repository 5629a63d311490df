#include "evenhand/study/commands/recommendation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "evenhand/metrics/change.hpp"
#include "evenhand/metrics/judged.hpp"
#include "evenhand/remedies/bound.hpp"

namespace evenhand {

namespace {

using Status = Recommendation::Status;

std::string interval_text(const Interval& limits) {
  const auto figure = [&](double number) {
    return limits.high > 10 ? fmt::format("{:.4g}", number) : fmt::format("{:.3f}", number);
  };
  return fmt::format("{} ({} to {})", figure(limits.value), figure(limits.low),
                     figure(limits.high));
}

Message verdict_clause(const Gap& gap) {
  if (gap.verdict == Verdict::within) return phrase("its verdict is within");
  if (!gap.caveat.empty()) return phrase("its verdict is inconclusive, as {}", gap.caveat);
  return phrase("its verdict is inconclusive, as these rows cannot rule out a larger gap");
}

// A method that does not see to a certificate or a floor itself must be seen to do as well.
bool meets_demands(const Candidate& candidate, const StudyData& data) {
  if (candidate.method->meets_demands) return true;
  const BoundOptions& demands = bound_options(data.options);
  if (demands.certify && candidate.gap.verdict != Verdict::within) return false;
  if (data.criterion->rates.empty()) return true;
  const auto below_floor = [&](const Slice& group) {
    const Rate rate = data.criterion->benefit(0);
    return reaches(group.people_in(rate.among), data.options.min_group) &&
           group.counts->rate(rate) < demands.floor;
  };
  return std::ranges::none_of(candidate.validation.audit.groupings[*data.remedy_grouping].groups,
                              below_floor);
}

class Adviser {
 public:
  Adviser(const std::vector<Candidate>& candidates, const StudyData& data)
      : candidates_(candidates), data_(data), start_(candidates[0].gap) {}

  Advice advise() const {
    if ((start_.too_few_large || !start_.lead) && start_.verdict != Verdict::exceeds) {
      return {{},
              Status::too_little_data,
              phrase("There is too little data to tell: fewer than two known groups have {} people "
                     "to judge by.",
                     data_.options.min_group)};
    }
    const Rows usable = rows_where(candidates_.size(), [&](auto at) {
      const Candidate& each = candidates_[at];
      return each.allowed && !each.nearly_constant && each.gap.widest.estimate.defined() &&
             meets_demands(each, data_);
    });
    Rows meeting = usable;
    std::erase_if(meeting, [&](auto at) { return !candidates_[at].gap.meets_limits(); });
    Advice advice = meeting.empty() ? explain_none(usable) : choose(std::move(meeting));
    const std::vector<std::string> thin = left_out_of(candidates_[advice.chosen.value_or(0)].gap);
    if (!thin.empty()) {
      advice.reason =
          phrase("{} That covers only the larger groups: {} {} fewer than {} people to judge by.",
                 advice.reason, GroupNames{thin, 4}, thin.size() == 1 ? "has" : "have",
                 data_.options.min_group);
    }
    return advice;
  }

 private:
  std::string_view name_of(std::size_t at) const {
    return at == 0 ? "the baseline" : candidates_[at].method->name;
  }

  // The known groups that a gap does not cover.
  std::vector<std::string> left_out_of(const Gap& gap) const {
    const Grouping& grouping = data_.train.groupings[*data_.remedy_grouping];
    std::vector<std::string> names;
    for (const LeftOut& entry : gap.left_out) {
      if (!grouping.groups[entry.group].unknown) names.push_back(grouping.groups[entry.group].name);
    }
    return names;
  }

  // Whether the ratio has a say: it was given, or some candidate meets the tolerance and not it.
  bool ratio_matters() const {
    return data_.options.ratio.value_or(0) > 0 ||
           std::ranges::any_of(candidates_, [](const Candidate& each) {
             return each.gap.value() <= each.gap.tolerance && !each.gap.meets_limits();
           });
  }

  // `difference` is the word for the limit on differences.
  std::string limits_text(std::string_view difference) const {
    std::string of_ratio = fmt::format("the ratio of {}", start_.ratio_limit);
    if (std::isinf(start_.tolerance)) return of_ratio;
    return fmt::format("the {} of {:.4g}{}", difference, start_.tolerance,
                       ratio_matters() ? " and " + of_ratio : "");
  }

  std::string gap_text(const Gap& gap) const {
    std::string text = interval_text(gap.widest.estimate.interval);
    if (!gap.ratio || !ratio_matters()) return text;
    return fmt::format("{} and ratio of {}", text, interval_text(gap.ratio->interval));
  }

  std::string baseline_text() const {
    if (!start_.ratio || !ratio_matters()) return fmt::format("{:.3g}", start_.value());
    return fmt::format("{:.3g} and {:.3g}", start_.value(), start_.ratio->interval.value);
  }

  Advice explain_none(const Rows& usable) const {
    const BoundOptions& asked = bound_options(data_.options);
    const Message bound = phrase("{}{}{}", limits_text("bound"),
                                 asked.certify ? phrase(" with {@certify}") : Message(),
                                 asked.floor > 0 ? phrase(" above {@floor}") : Message());
    if (usable.empty() && !asked.certify && asked.floor == 0) {
      return {{},
              Status::none_meets_bound,
              phrase("No candidate is of use: each gives nearly everyone the same decision, or has "
                     "no defined gap.")};
    }
    if (usable.empty())
      return {{}, Status::none_meets_bound, phrase("No useful candidate meets {}.", bound)};
    const std::size_t closest =
        std::ranges::min(usable, {}, [&](auto at) { return candidates_[at].gap.value(); });
    const Message nearest =
        phrase("the closest is {}, at {}", name_of(closest), gap_text(candidates_[closest].gap));
    if (start_.verdict == Verdict::inconclusive && !start_.meets_limits()) {
      return {{},
              Status::too_little_data,
              phrase("There is too little data to tell: the baseline's cross-validated gap of {} "
                     "may or may not exceed {}, and no remedy meets that; {}.",
                     gap_text(start_), limits_text("bound"), nearest)};
    }
    return {{},
            Status::none_meets_bound,
            phrase("No useful candidate meets {} in cross-validation; {}.", bound, nearest)};
  }

  Advice choose(Rows meeting) const {
    std::ranges::stable_sort(meeting, {}, [&](auto at) { return candidates_[at].chosen.error; });
    const std::size_t best = meeting.front();
    const auto surely_worse = [&](std::size_t at) {
      return added_error(data_.train, candidates_[best].validation.outcomes.decisions,
                         candidates_[at].validation.outcomes.decisions, data_.options.costs,
                         data_.options.confidence)
                 .low > 0;
    };
    std::erase_if(meeting, surely_worse);
    const std::size_t chosen = std::ranges::min(meeting, {}, [&](std::size_t at) {
      const bool is_remedy = at != 0;
      return std::pair(is_remedy, candidates_[at].needs_group);
    });

    const Gap& gap = candidates_[chosen].gap;
    if (chosen == 0) {
      return {
          0, Status::no_remedy_needed,
          phrase("No remedy is needed{}: the baseline's cross-validated gap of {} meets {}; {}.",
                 gap.verdict == Verdict::within ? Message() : phrase(" on this evidence"),
                 gap_text(gap), limits_text("tolerance"), verdict_clause(gap))};
    }
    Message merit = phrase("is the most accurate candidate that meets");
    if (chosen != best) {
      merit =
          phrase("needs no group to predict, cannot be told apart in accuracy from {}, and meets",
                 name_of(best));
    }
    return {chosen, Status::remedy,
            phrase("{} {} {}, with a cross-validated gap of {} against the "
                   "baseline's {}; {}.",
                   name_of(chosen), merit, limits_text("tolerance"), gap_text(gap), baseline_text(),
                   verdict_clause(gap))};
  }

  const std::vector<Candidate>& candidates_;
  const StudyData& data_;

  /// The baseline's.
  const Gap& start_;
};

}  // namespace

Advice recommend(const std::vector<Candidate>& candidates, const StudyData& data) {
  Advice advice = Adviser(candidates, data).advise();
  advice.reason = Message("advice", "{}", advice.reason).rests_on_groups();
  return advice;
}

}  // namespace evenhand
