#include "evenhand/study/commands/recommendation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "evenhand/metrics/change.hpp"
#include "evenhand/remedies/bound.hpp"

namespace evenhand {

namespace {

using Status = Recommendation::Status;

std::string gap_text(const Gap& gap) {
  const Interval& limits = gap.widest.estimate.interval;
  const auto figure = [&](double number) {
    return limits.high > 10 ? fmt::format("{:.4g}", number) : fmt::format("{:.3f}", number);
  };
  return fmt::format("{} ({} to {})", figure(limits.value), figure(limits.low),
                     figure(limits.high));
}

Message verdict_clause(const Gap& gap) {
  if (gap.verdict == Verdict::within) return phrase("its verdict is within");
  return phrase("its verdict is inconclusive, as these rows cannot rule out a larger gap");
}

// A method that does not see to a certificate or a floor itself must be seen to do as well.
bool meets_demands(const Candidate& candidate, const StudyData& data) {
  if (candidate.method->meets_demands) return true;
  const BoundOptions& demands = bound_options(data.options);
  if (demands.certify && candidate.gap.verdict != Verdict::within) return false;
  if (data.criterion->rates.empty()) return true;
  const auto below_floor = [&](const Slice& group) {
    return is_large_enough(*group.counts, data.options) &&
           group.counts->rate(data.criterion->benefit(0)) < demands.floor;
  };
  return std::ranges::none_of(candidate.validation.audit.groupings[*data.remedy_grouping].groups,
                              below_floor);
}

class Adviser {
 public:
  Adviser(const std::vector<Candidate>& candidates, const StudyData& data,
          const JudgedGroups& judged)
      : candidates_(candidates), data_(data), judged_(judged), start_(candidates[0].gap) {}

  Advice advise() const {
    const bool has_thin = !judged_.thin_groups().empty();
    if (!judged_.has_two_groups() && start_.verdict != Verdict::exceeds) {
      return {{},
              Status::too_little_data,
              phrase("There is too little data to tell: {}.",
                     has_thin ? too_thin() : phrase("there is only one group"))};
    }
    const Rows usable = rows_where(candidates_.size(), [&](auto at) {
      const Candidate& each = candidates_[at];
      return each.allowed && !each.nearly_constant && each.gap.widest.estimate.defined() &&
             meets_demands(each, data_);
    });
    Rows meeting = usable;
    std::erase_if(meeting, [&](auto at) { return !candidates_[at].gap.meets_tolerance(); });
    Advice advice = meeting.empty() ? explain_none(usable) : choose(std::move(meeting));
    if (judged_.has_two_groups() && has_thin) {
      advice.reason =
          phrase("{} These gaps cover only the larger groups: {}.", advice.reason, too_thin());
    }
    return advice;
  }

 private:
  std::string_view name_of(std::size_t at) const {
    return at == 0 ? "the baseline" : candidates_[at].method->name;
  }

  Message too_thin() const {
    const auto& thin = judged_.thin_groups();
    return phrase("{} {} fewer than {} people to judge by", GroupNames{thin, 4},
                  thin.size() == 1 ? "has" : "have", bound_options(data_.options).min_group);
  }

  Advice explain_none(const Rows& usable) const {
    const BoundOptions& asked = bound_options(data_.options);
    const Message bound = phrase("{:.4g}{}{}", start_.tolerance,
                                 asked.certify ? phrase(" with {@certify}") : Message(),
                                 asked.floor > 0 ? phrase(" above {@floor}") : Message());
    if (usable.empty() && !asked.certify && asked.floor == 0) {
      return {{},
              Status::none_meets_bound,
              phrase("No candidate is of use: each gives nearly everyone the same decision, or has "
                     "no defined gap.")};
    }
    if (usable.empty())
      return {{},
              Status::none_meets_bound,
              phrase("No useful candidate meets the bound of {}.", bound)};
    const std::size_t closest =
        std::ranges::min(usable, {}, [&](auto at) { return candidates_[at].gap.value(); });
    const Message nearest =
        phrase("the closest is {}, at {}", name_of(closest), gap_text(candidates_[closest].gap));
    if (start_.verdict == Verdict::inconclusive && start_.value() > start_.tolerance) {
      return {{},
              Status::too_little_data,
              phrase("There is too little data to tell: the baseline's cross-validated gap of {} "
                     "may or may not exceed {:.4g}, and no remedy meets that bound; {}.",
                     gap_text(start_), start_.tolerance, nearest)};
    }
    return {{},
            Status::none_meets_bound,
            phrase("No useful candidate meets the bound of {} in cross-validation; {}.", bound,
                   nearest)};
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
      return {0, Status::no_remedy_needed,
              phrase("No remedy is needed{}: the baseline's cross-validated gap of {} meets the "
                     "tolerance of {:.4g}; {}.",
                     gap.verdict == Verdict::within ? Message() : phrase(" on this evidence"),
                     gap_text(gap), start_.tolerance, verdict_clause(gap))};
    }
    Message merit = phrase("is the most accurate candidate that meets");
    if (chosen != best) {
      merit =
          phrase("needs no group to predict, cannot be told apart in accuracy from {}, and meets",
                 name_of(best));
    }
    return {chosen, Status::remedy,
            phrase("{} {} the tolerance of {:.4g}, with a cross-validated gap of {} against the "
                   "baseline's {:.3g}; {}.",
                   name_of(chosen), merit, start_.tolerance, gap_text(gap), start_.value(),
                   verdict_clause(gap))};
  }

  const std::vector<Candidate>& candidates_;
  const StudyData& data_;
  const JudgedGroups& judged_;
  /// The baseline's.
  const Gap& start_;
};

}  // namespace

Advice recommend(const std::vector<Candidate>& candidates, const StudyData& data,
                 const JudgedGroups& judged) {
  Advice advice = Adviser(candidates, data, judged).advise();
  advice.reason = Message("advice", "{}", advice.reason).rests_on_groups();
  return advice;
}

}  // namespace evenhand
