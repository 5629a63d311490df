#include "evenhand/study/recommendation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "evenhand/base/text.hpp"
#include "evenhand/metrics/change.hpp"
#include "evenhand/remedies/bound.hpp"

namespace evenhand {
namespace {

std::string gap_phrase(const Gap& gap) {
  const Interval& limits = gap.widest.estimate.interval;
  const auto figure = [&](double number) {
    return limits.high > 10 ? fmt::format("{:.4g}", number) : fmt::format("{:.3f}", number);
  };
  return fmt::format("{} ({} to {})", figure(limits.value), figure(limits.low),
                     figure(limits.high));
}

std::string verdict_clause(const Gap& gap) {
  return gap.verdict == Verdict::within
             ? "its verdict is within"
             : "its verdict is inconclusive, as these rows cannot rule out a larger gap";
}

// `thresholds` sees to `--certify` and `--floor` itself; any other method must be seen to do as
// well.
bool meets_other_demands(const Contender& contender, std::size_t grouping,
                         const MethodOptions& options) {
  if (contender.method->takes("floor")) return true;
  if (options.certify && contender.gap.verdict != Verdict::within) return false;
  const Criterion& criterion = find_criterion(options.criterion);
  return criterion.rates.empty() ||
         std::ranges::none_of(contender.validation.audit.groupings[grouping].groups,
                              [&](const Slice& group) {
                                return is_large_enough(*group.counts, options) &&
                                       group.counts->rate(criterion.benefit(0)) < options.floor;
                              });
}

class Adviser {
 public:
  Adviser(const std::vector<Contender>& contenders, const Study& study, const Panel& panel,
          const MethodOptions& options)
      : contenders_(contenders),
        study_(study),
        panel_(panel),
        options_(options),
        start_(contenders[0].gap) {}

  Recommendation advise() const {
    if (!panel_.has_two_groups() && start_.verdict != Verdict::exceeds) {
      return {{},
              "too_little_data",
              fmt::format("There is too little data to tell: {}.",
                          panel_.thin_groups().empty() ? "there is only one group" : too_thin())};
    }
    const Rows usable = rows_where(contenders_.size(), [&](auto at) {
      const Contender& each = contenders_[at];
      return each.allowed && !each.nearly_constant && each.gap.widest.estimate.defined() &&
             meets_other_demands(each, *study_.remedy_grouping(), options_);
    });
    Rows meeting = usable;
    std::erase_if(meeting, [&](auto at) { return !contenders_[at].gap.meets_tolerance(); });
    Recommendation advice = meeting.empty() ? explain_none(usable) : choose(std::move(meeting));
    if (panel_.has_two_groups() && !panel_.thin_groups().empty()) {
      advice.reason += fmt::format(" These gaps cover only the larger groups: {}.", too_thin());
    }
    return advice;
  }

 private:
  std::string name_of(std::size_t at) const {
    return std::string(at == 0 ? "the baseline" : contenders_[at].method->name);
  }
  std::string tolerance() const { return fmt::format("{:.4g}", start_.tolerance); }
  std::string too_thin() const {
    const auto& thin = panel_.thin_groups();
    return fmt::format("{} {} fewer than {} people to judge by", quote_all(thin, 4),
                       thin.size() == 1 ? "has" : "have", options_.min_group);
  }

  Recommendation explain_none(const Rows& usable) const {
    const std::string demands = fmt::format("{}{}", options_.certify ? " with --certify" : "",
                                            options_.floor > 0 ? " above --floor" : "");
    if (usable.empty()) {
      return {{},
              "none_meets_bound",
              demands.empty() ? "No candidate is of use: each gives nearly everyone the same "
                                "decision, or has no defined gap."
                              : fmt::format("No useful candidate meets the bound of {}{}.",
                                            tolerance(), demands)};
    }
    const std::size_t closest =
        std::ranges::min(usable, {}, [&](auto at) { return contenders_[at].gap.value(); });
    const std::string nearest = fmt::format("the closest is {}, at {}", name_of(closest),
                                            gap_phrase(contenders_[closest].gap));
    if (start_.verdict == Verdict::inconclusive && start_.value() > start_.tolerance) {
      return {{},
              "too_little_data",
              fmt::format("There is too little data to tell: the baseline's cross-validated gap of "
                          "{} may or may not exceed {}, and no remedy meets that bound; {}.",
                          gap_phrase(start_), tolerance(), nearest)};
    }
    return {{},
            "none_meets_bound",
            fmt::format("No useful candidate meets the bound of {}{} in cross-validation; {}.",
                        tolerance(), demands, nearest)};
  }

  Recommendation choose(Rows meeting) const {
    std::ranges::stable_sort(meeting, {}, [&](auto at) { return contenders_[at].error; });
    const std::size_t best = meeting.front();
    std::erase_if(meeting, [&](auto at) {
      return added_error(study_.train_subjects(), contenders_[best].validation.outcomes.decisions,
                         contenders_[at].validation.outcomes.decisions, options_.costs,
                         options_.confidence)
                 .low > 0;
    });
    const std::size_t chosen = std::ranges::min(meeting, {}, [&](auto at) {
      return at == 0 ? 0 : contenders_[at].needs_group ? 2 : 1;
    });
    const Gap& gap = contenders_[chosen].gap;
    if (chosen == 0) {
      return {0, "no_remedy_needed",
              fmt::format("No remedy is needed{}: the baseline's cross-validated gap of {} meets "
                          "the tolerance of {}; {}.",
                          gap.verdict == Verdict::within ? "" : " on this evidence",
                          gap_phrase(gap), tolerance(), verdict_clause(gap))};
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
                        name_of(chosen), merit, tolerance(), gap_phrase(gap), start_.value(),
                        verdict_clause(gap))};
  }

  const std::vector<Contender>& contenders_;
  const Study& study_;
  const Panel& panel_;
  const MethodOptions& options_;
  const Gap& start_;
};

}  // namespace

Recommendation recommend(const std::vector<Contender>& contenders, const Study& study,
                         const Panel& panel, const MethodOptions& options) {
  return Adviser(contenders, study, panel, options).advise();
}

}  // namespace evenhand
