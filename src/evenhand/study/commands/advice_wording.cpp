#include "evenhand/study/commands/advice_wording.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "evenhand/base/text.hpp"
#include "evenhand/remedies/bound.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {
namespace {

std::string figure_text(double number, double largest) {
  return largest > 10 ? fmt::format("{:.4g}", number) : fmt::format("{:.3f}", number);
}

std::string interval_text(const Interval& limits) {
  return fmt::format("{} ({} to {})", figure_text(limits.value, limits.high),
                     figure_text(limits.low, limits.high), figure_text(limits.high, limits.high));
}

Message doubt_about(const Gap& gap) {
  if (!gap.caveat.empty()) return phrase("{}", gap.caveat);
  return phrase("these rows cannot rule out a gap beyond it");
}

}  // namespace

AdviceWording::AdviceWording(const std::vector<Candidate>& candidates, const StudyData& data)
    : candidates_(candidates), data_(data), required_(requirements_of(data)) {}

std::size_t AdviceWording::worst_of(std::size_t candidate) const {
  const std::vector<Gap>& gaps = candidates_[candidate].gaps;
  const auto badness = [](const Gap& gap) {
    return std::tuple(gap.verdict == Verdict::exceeds, gap.verdict != Verdict::within,
                      gap.share_of_limits());
  };
  return std::ranges::max_element(gaps, {}, badness) - gaps.begin();
}

// It was given, or some candidate meets the tolerance and not the ratio.
bool AdviceWording::ratio_matters(std::size_t required) const {
  return data_.options.ratio.value_or(0) > 0 || !data_.options.own_ratios.empty() ||
         std::ranges::any_of(candidates_, [&](const Candidate& each) {
           const Gap& gap = each.gaps[required];
           return gap.value() <= gap.tolerance && !gap.meets_limits();
         });
}

std::string AdviceWording::limits_text(std::size_t required) const {
  const Gap& gap = candidates_[0].gaps[required];
  std::string of_ratio = fmt::format("the ratio of {}", gap.ratio_limit);
  if (std::isinf(gap.tolerance)) return of_ratio;
  return fmt::format("the tolerance of {:.4g}{}", gap.tolerance,
                     gap.ratio_limit > 0 && ratio_matters(required) ? " and " + of_ratio : "");
}

std::string AdviceWording::gap_text(std::size_t candidate, std::size_t required) const {
  const Gap& gap = candidates_[candidate].gaps[required];
  std::string text = "gap of " + interval_text(gap.widest.estimate.interval);
  if (gap.ratio && ratio_matters(required))
    text += " and ratio of " + interval_text(gap.ratio->interval);
  if (required_.size() == 1) return text;
  std::string criterion(gap.criterion);
  std::ranges::replace(criterion, '_', ' ');
  return fmt::format("{} in {} by {}", text, criterion,
                     join(data_.train.groupings[required_[required].grouping].columns, " and "));
}

std::string AdviceWording::price_text(const Interval& price) const {
  const MethodOptions& options = data_.options;
  const auto in_points = [&](double factor, std::string_view unit) {
    return fmt::format("{:.1f} points ({:.1f} to {:.1f}) of {}", 100 * factor * price.value,
                       100 * factor * price.low, 100 * factor * price.high, unit);
  };
  if (data_.train.task == Task::regression) return interval_text(price) + " in squared error";
  if (options.objective == "balanced_accuracy") return in_points(1, "balanced accuracy");
  if (options.objective == "recall")
    return in_points(1 / moments(data_.train.labels, data_.train.row_weights.weight).mean,
                     "recall");
  return options.costs == Costs() ? in_points(1, "accuracy") : interval_text(price) + " a person";
}

Message AdviceWording::nearly_constant() const {
  if (data_.options.costs != Costs()) {
    return phrase(
        "At these prices of errors the baseline does best by giving nearly everyone the same "
        "decision, so its gap says nothing. Check the prices, or limit who is chosen with "
        "{@capacity} or {@max-fpr}.");
  }

  return phrase(
      "The baseline gives nearly everyone the same decision, which is the most accurate thing to "
      "do where one outcome is rare, so its gap says nothing. Say how people are really chosen, "
      "with "
      "{@capacity}, {@costs} or {@objective}.");
}

Message AdviceWording::too_few_groups() const {
  return phrase(
      "There is too little data to tell: fewer than two known groups have {} people to judge by.",
      data_.options.min_group);
}

Message AdviceWording::within() const {
  return phrase("The baseline's cross-validated {} is surely within {}{}.",
                gap_text(0, worst_of(0)), limits_text(worst_of(0)),
                required_.size() > 1 ? ", and so are its other gaps" : "");
}

Message AdviceWording::seems_within() const {
  const std::size_t worst = worst_of(0);
  return phrase(
      "The baseline's cross-validated {} is within {}, but {}. No remedy is called for on this "
      "evidence; check again with more people.",
      gap_text(0, worst), limits_text(worst), doubt_about(candidates_[0].gaps[worst]));
}

Message AdviceWording::not_told_from_none(std::optional<std::size_t> best_remedy) const {
  const std::size_t worst = worst_of(0);
  Message remedy = phrase("No useful remedy meets the limits either.");
  if (candidates_.size() == 1) remedy = no_remedy_applies();
  if (best_remedy) {
    remedy = phrase(
        "A remedy could be fitting noise. If one is needed all the same, the best is {}, with a "
        "{}.",
        candidates_[*best_remedy].method->name, gap_text(*best_remedy, worst));
  }
  return phrase(
      "The baseline's cross-validated {} is beyond {}, but with so few people that could be "
      "chance. "
      "That does not show the baseline to be fair. {}",
      gap_text(0, worst), limits_text(worst), remedy);
}

Message AdviceWording::no_remedy_applies() const {
  if (!data_.dataset.traits().trains && data_.dataset.features.empty()) {
    return phrase(
        "No remedy applies to scores alone. With features in the table, {@method} constrained "
        "needs no group; without {@group-blind}, {@method} thresholds needs no features.");
  }
  return phrase("No remedy applies; the reasons are listed below.");
}

Message AdviceWording::none_qualifies(const Rows& usable) const {
  const BoundOptions& asked = bound_options(data_.options);
  const std::size_t worst = worst_of(0);
  const Message start =
      phrase("The baseline has a cross-validated {}. No useful remedy brings it within {}{}{}",
             gap_text(0, worst), limits_text(worst),
             asked.certify ? phrase(" with {@certify}") : Message(),
             asked.floor > 0 ? phrase(" above {@floor}") : Message());
  if (usable.empty()) return phrase("{}.", start);
  const std::size_t closest =
      std::ranges::min(usable, {}, [&](auto at) { return candidates_[at].chosen.share_of_limits; });
  return phrase("{}; the closest useful one is {}, with a {}.", start,
                candidates_[closest].method->name, gap_text(closest, worst_of(closest)));
}

Message AdviceWording::none_surely_narrows(std::size_t best) const {
  const std::size_t worst = worst_of(0);
  return phrase(
      "The baseline has a cross-validated {}, which is beyond {}. These rows are too few to show "
      "that any remedy narrows it without turning it round. The most promising is {}, with a {}.",
      gap_text(0, worst), limits_text(worst), candidates_[best].method->name,
      gap_text(best, worst));
}

Message AdviceWording::remedy(std::size_t chosen, std::optional<std::size_t> other_kind,
                              const Interval& price, std::optional<std::size_t> surer) const {
  const Candidate& remedy = candidates_[chosen];
  const std::size_t worst = worst_of(chosen);
  const Message certainty = remedy.chosen.standing == Compliance::surely_within
                                ? phrase("That is surely within {}", limits_text(worst))
                                : phrase("That is within {}, but {}", limits_text(worst),
                                         doubt_about(remedy.gaps[worst]));
  Message beside;
  if (other_kind && remedy.needs_group) {
    beside = phrase(" The best remedy that needs no group is {}, which would cost {} more.",
                    candidates_[*other_kind].method->name, price_text(price));
  } else if (other_kind) {
    beside = phrase(" It needs no group, which costs {} against {}, the best remedy that does.",
                    price_text(price), candidates_[*other_kind].method->name);
  }
  if (surer) {
    beside = phrase("{} The remedy {} is surely within the limits, but at a far higher cost.",
                    beside, candidates_[*surer].method->name);
  }
  return phrase("In cross-validation the baseline has a {}, and {} a {}{}. {}.{}",
                gap_text(0, worst_of(0)), remedy.method->name, gap_text(chosen, worst),
                required_.size() > 1 ? ", which is its worst" : "", certainty, beside);
}

Message AdviceWording::with_coverage(const Message& reason, std::size_t candidate) const {
  std::vector<std::string> thin;
  for (std::size_t at = 0; at < required_.size(); ++at) {
    for (const LeftOut& entry : candidates_[candidate].gaps[at].left_out) {
      const Group& group = data_.train.groupings[required_[at].grouping].groups[entry.group];
      if (!group.unknown && std::ranges::count(thin, group.name) == 0) thin.push_back(group.name);
    }
  }
  if (thin.empty()) return reason;
  const auto counts_small = [&](std::size_t at) {
    return std::ranges::any_of(candidates_[at].gaps, &Gap::judges_small);
  };
  const bool differs = counts_small(0) && !counts_small(candidate);
  return phrase("{} {} covers only the larger groups: {} {} fewer than {} people to judge by.",
                reason,
                differs ? "The baseline's gap counts a small group that is surely treated "
                          "differently, while the remedy's"
                        : "That",
                GroupNames{thin, 4}, thin.size() == 1 ? "has" : "have", data_.options.min_group);
}

}  // namespace evenhand
