#include "evenhand/study/commands/recommendation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "evenhand/base/text.hpp"
#include "evenhand/metrics/change.hpp"
#include "evenhand/metrics/judged.hpp"
#include "evenhand/metrics/narrowing.hpp"
#include "evenhand/remedies/bound.hpp"
#include "evenhand/study/commands/advice_wording.hpp"
#include "evenhand/study/objective.hpp"

namespace evenhand {

namespace {

using Status = Recommendation::Status;

// A method that does not see to a certificate or a floor itself must be seen to do as well.
bool meets_demands(const Candidate& candidate, const StudyData& data) {
  if (candidate.method->meets_demands) return true;
  const BoundOptions& demands = bound_options(data.options);
  if (demands.certify && candidate.chosen.standing != Compliance::surely_within) return false;
  if (data.criterion->rates.empty()) return true;
  const auto below_floor = [&](const Slice& group) {
    const Rate rate = data.criterion->benefit(0);
    return reaches(group.people_in(rate.among), data.options.min_group) &&
           group.counts->rate(rate) < demands.floor;
  };
  return std::ranges::none_of(candidate.validation.audit.groupings[*data.remedy_grouping].groups,
                              below_floor);
}

// A remedy that breaks this limit would look best for that very reason.
bool surely_exceeds_max_fpr(const Candidate& candidate, const StudyData& data) {
  if (!data.options.max_fpr) return false;
  const Estimate rate =
      candidate.validation.audit.overall.find(kFpr.name)->estimate(data.options.confidence);
  return rate.interval.low > *data.options.max_fpr;
}

class Adviser {
 public:
  Adviser(const std::vector<Candidate>& candidates, const Evaluator& evaluator)
      : candidates_(candidates),
        baseline_(candidates[0]),
        data_(evaluator.data()),
        rows_(evaluator.validated()),
        required_(requirements_of(data_)),
        words_(candidates, data_) {}

  Advice advise() const {
    if (baseline_.nearly_constant && !data_.options.capacity) {
      return {.status = Status::none_meets_bound,
              .reason = words_.nearly_constant(),
              .obstacle = Recommendation::Obstacle::baseline_is_constant};
    }
    const bool exceeds = std::ranges::count(baseline_.gaps, Verdict::exceeds, &Gap::verdict) > 0;
    const auto is_thin = [](const Gap& gap) { return gap.too_few_large || !gap.lead; };
    if (!exceeds && std::ranges::any_of(baseline_.gaps, is_thin))
      return {{}, Status::too_little_data, words_.too_few_groups()};
    Advice advice = judge_baseline();
    advice.reason = words_.with_coverage(advice.reason, advice.chosen.value_or(0));
    return advice;
  }

 private:
  // A remedy needs a reason: a gap that is surely there, or a demand that the baseline fails.
  Advice judge_baseline() const {
    const Compliance standing = baseline_.chosen.standing;
    const bool may_stay = meets_demands(baseline_, data_);
    if (may_stay && standing == Compliance::surely_within)
      return {0, Status::no_remedy_needed, words_.within(), true};
    if (may_stay && standing != Compliance::beyond)
      return {0, Status::keep_baseline, words_.seems_within()};
    const Rows real = real_gaps();
    if (may_stay && real.empty()) {
      const Rows remedies = qualified({});
      const auto best = remedies.empty() ? std::nullopt : std::optional(best_of(remedies));
      return {0, Status::too_little_data, words_.not_told_from_none(best), false, best};
    }
    if (candidates_.size() == 1) {
      return {.status = Status::none_meets_bound,
              .reason = words_.no_remedy_applies(),
              .obstacle = Recommendation::Obstacle::no_remedy_applies};
    }
    const Rows remedies = qualified(real);
    if (!remedies.empty()) return choose(remedies);
    const Rows unproven = qualified({});
    if (unproven.empty()) return {{}, Status::none_meets_bound, words_.none_qualifies(usable())};
    const std::size_t best = best_of(unproven);
    return {{}, Status::none_meets_bound, words_.none_surely_narrows(best), false, best};
  }

  // The requirements that the baseline breaks by a gap that is told from 0, allowing for their
  // number. The usual level is halved: a remedy for chance treats people apart for nothing.
  Rows real_gaps() const {
    AuditSettings settings = data_.settings;
    settings.confidence = 1 - (1 - settings.confidence) / (2 * required_.size());
    return rows_where(required_.size(), [&](std::size_t at) {
      if (baseline_.gaps[at].meets_limits()) return false;
      const Gap gap = one_gap(rows_, baseline_.validation.outcomes, required_[at].grouping,
                              *required_[at].criterion, settings, true);
      return gap.widest.estimate.interval.low > 0 || baseline_.gaps[at].verdict == Verdict::exceeds;
    });
  }

  Rows usable() const {
    return rows_where(candidates_.size(), [&](std::size_t at) {
      const Candidate& each = candidates_[at];
      return at > 0 && each.allowed && each.chosen.useful && !each.nearly_constant &&
             meets_demands(each, data_) && !surely_exceeds_max_fpr(each, data_) &&
             std::ranges::all_of(each.gaps,
                                 [](const Gap& gap) { return gap.widest.estimate.defined(); });
    });
  }

  // The useful remedies that meet the limits, and surely narrow the gaps of these requirements.
  Rows qualified(const Rows& to_narrow) const {
    Rows remedies = usable();
    std::erase_if(remedies, [&](std::size_t at) {
      const Candidate& remedy = candidates_[at];
      const auto narrows = [&](std::size_t required) {
        return surely_narrows(rows_, required_[required].grouping, baseline_.gaps[required],
                              baseline_.validation.outcomes, remedy.validation.outcomes,
                              data_.settings);
      };
      return remedy.chosen.standing == Compliance::beyond ||
             !std::ranges::all_of(to_narrow, narrows);
    });
    return remedies;
  }

  // Among unconfirmed remedies the most accurate is mostly the one that corrects least, and whose
  // gap looks small by luck. So a method that aims at the limits comes first there.
  std::size_t safest_of(const Rows& remedies) const {
    return std::ranges::min(remedies, {}, [&](std::size_t at) {
      const Trial& trial = candidates_[at].chosen;
      const bool aims = candidates_[at].method->meets_a_bound();
      const bool is_near_limit = trial.standing == Compliance::within;
      return std::tuple(!is_sure(at), !is_sure(at) && !aims, trial.standing,
                        is_near_limit ? trial.share_of_limits : trial.error);
    });
  }

  // What the baseline is worth, in error, against no model.
  double lead() const { return trivial_error(rows_, data_.options) - baseline_.chosen.error; }

  bool is_sure(std::size_t at) const {
    return candidates_[at].chosen.standing == Compliance::surely_within;
  }

  // Selecting nearly everybody narrows a gap's interval too, so certainty is not worth any price.
  std::size_t best_of(Rows remedies) const {
    constexpr double kWorthOfCertainty = 0.25;
    const std::size_t safest = safest_of(remedies);
    std::erase_if(remedies, [&](std::size_t at) { return is_sure(at); });
    if (remedies.empty()) return safest;
    const std::size_t unsure = safest_of(remedies);
    const double price = candidates_[safest].chosen.error - candidates_[unsure].chosen.error;
    return price > kWorthOfCertainty * lead() ? unsure : safest;
  }

  Advice choose(const Rows& remedies) const {
    // Not having to ask for the group is worth this share of what the baseline is worth.
    constexpr double kWorthOfBlindness = 0.1;
    Rows blind;
    Rows aware;
    for (const auto at : remedies) (candidates_[at].needs_group ? aware : blind).push_back(at);
    Advice advice{best_of(blind.empty() ? aware : blind), Status::remedy};
    Interval price;
    if (!blind.empty() && !aware.empty()) {
      advice.alternative = best_of(aware);
      price = added_error(rows_, candidates_[*advice.alternative].validation.outcomes.decisions,
                          candidates_[*advice.chosen].validation.outcomes.decisions,
                          data_.options.costs, data_.options.confidence);
      if (price.low > kWorthOfBlindness * lead()) std::swap(advice.chosen, advice.alternative);
    }
    advice.confirmed = is_sure(*advice.chosen);
    const std::size_t safest = safest_of(candidates_[*advice.chosen].needs_group ? aware : blind);
    const auto surer = safest == advice.chosen ? std::nullopt : std::optional(safest);
    advice.reason = words_.remedy(*advice.chosen, advice.alternative, price, surer);
    return advice;
  }

  const std::vector<Candidate>& candidates_;
  const Candidate& baseline_;
  const StudyData& data_;
  const Population& rows_;
  std::vector<Requirement> required_;
  AdviceWording words_;
};

}  // namespace

Advice recommend(const std::vector<Candidate>& candidates, const Evaluator& evaluator) {
  Advice advice = Adviser(candidates, evaluator).advise();
  advice.reason = Message("advice", "{}", advice.reason).rests_on_groups();
  return advice;
}

}  // namespace evenhand
