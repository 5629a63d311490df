#include "evenhand/metrics/gap_builder.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace evenhand {

namespace {

Interval complement_of(const Interval& rate) {
  return {1 - rate.value, 1 - rate.high, 1 - rate.low};
}

double snapped(double value, double limit) {
  return std::abs(value - limit) <= kRoundoff ? limit : value;
}

}  // namespace

std::string_view verdict_name(Verdict verdict) {
  if (verdict == Verdict::within) return "within";
  return verdict == Verdict::exceeds ? "exceeds" : "inconclusive";
}

bool Gap::meets_limits() const {
  return value() <= tolerance && (!ratio || ratio->interval.value >= ratio_limit - kRoundoff);
}

double Gap::share_of_limits() const {
  if (std::isnan(value())) return kInfinity;
  const double share = value() == 0 ? 0 : value() / tolerance;
  if (!ratio || ratio_limit == 0 || !(ratio->interval.value < 1)) return share;
  return std::max(share, (1 - ratio->interval.value) / (1 - ratio_limit));
}

void Gap::withhold_verdict(std::string reason) {
  verdict = Verdict::inconclusive;
  caveat = std::move(reason);
  growth_needed = kMissing;
}

GapBuilder::GapBuilder(const Criterion& criterion, const Policy& policy,
                       const std::vector<Group>& groups)
    : criterion_(criterion),
      policy_(policy),
      groups_(groups),
      protects_(std::ranges::any_of(groups, &Group::is_protected)),
      limits_(policy, criterion, ""),
      gap_{.criterion = criterion.name,
           .tolerance = limits_.difference,
           .ratio_limit = limits_.ratio} {}

void GapBuilder::begin(const Place& place) {
  limits_ = Limits(policy_, criterion_, place.metric);
  gap_.parts.push_back({place, {.reason = "fewer than two groups have a value"}});
}

GapBuilder::Directions GapBuilder::directions(std::size_t higher, std::size_t lower) const {
  if (!protects_) return {true, true};
  const bool high = groups_[higher].is_protected;
  const bool low = groups_[lower].is_protected;
  if (!limits_.lower_is_worse) return {high || low, high || low};
  return *limits_.lower_is_worse ? Directions{low, high} : Directions{high, low};
}

GapBuilder::Weighed GapBuilder::weigh_difference(std::size_t higher, std::size_t lower,
                                                 Interval difference, Directions counted) const {
  const double value = difference.value = snapped(difference.value, limits_.difference);
  difference = {value, std::min(value, difference.low), std::max(value, difference.high)};
  Interval badness = difference;
  if (!counted.forward) {
    badness = {-value, -difference.high, -difference.low};
  } else if (counted.backward) {
    badness.high = std::max(difference.high, -difference.low);
  }
  return {{gap_.parts.back(), Scale::difference, false, higher, lower, difference},
          badness,
          limits_.difference,
          badness.high <= limits_.difference};
}

GapBuilder::Weighed GapBuilder::weigh_ratio(const Side& higher, const Side& lower,
                                            bool of_complement, const Weighed& apart,
                                            Directions counted) const {
  Interval share = ratio(lower.value, higher.value);
  // Two rates of 0 are equal.
  share.value = higher.value.value > 0 ? snapped(share.value, limits_.ratio) : 1;
  share = {share.value, std::min(share.value, share.low), std::max(share.value, share.high)};
  Interval least = share;
  if (!counted.forward) {
    least = {1 / share.value, 1 / share.high, 1 / share.low};
  } else if (counted.backward) {
    least.low = std::min(share.low, 1 / share.high);
  }
  const bool negligible = least.value >= limits_.ratio && apart.badness.high < limits_.negligible;
  return {{gap_.parts.back(), Scale::ratio, of_complement, higher.group, lower.group, share},
          complement_of(least),
          1 - limits_.ratio,
          least.low >= limits_.ratio || negligible};
}

template <class Visit>
void GapBuilder::weigh_pair(const Side& one, const Side& other, const Visit& visit) const {
  const bool in_order = one.value.value >= other.value.value;
  const Side& higher = in_order ? one : other;
  const Side& lower = in_order ? other : one;
  const Directions counted = directions(higher.group, lower.group);
  if (!counted.forward && !counted.backward) return;
  const Weighed apart =
      weigh_difference(higher.group, lower.group, difference(higher.value, lower.value), counted);
  visit(apart, higher.value);
  if (limits_.of_rate) visit(weigh_ratio(higher, lower, false, apart, counted), higher.value);
  if (!limits_.of_complement) return;
  const Side now_higher{lower.group, complement_of(lower.value)};
  const Side now_lower{higher.group, complement_of(higher.value)};
  visit(weigh_ratio(now_higher, now_lower, true, apart, counted), now_higher.value);
}

bool GapBuilder::surely_breaks(const Side& one, const Side& other) const {
  bool breaks = false;
  weigh_pair(one, other, [&](const Weighed& weighed, const Interval&) {
    breaks |= weighed.badness.low > weighed.limit;
  });
  return breaks;
}

void GapBuilder::add_pair(const Side& one, const Side& other, double tail) {
  // Whether a pair is settled depends on its tightest limit alone.
  double tightest = kInfinity;
  Interval apart;
  bool passes = true;
  weigh_pair(one, other, [&](const Weighed& weighed, const Interval& higher) {
    record(weighed);
    passes = passes && weighed.passes;
    if (weighed.comparison.scale == Scale::difference) {
      apart = weighed.comparison.estimate;
      tightest = weighed.limit;
    } else {
      // The ratio is at its limit where the difference is this share of the higher rate.
      tightest = std::min(tightest, std::max(weighed.limit * higher.value, limits_.negligible));
    }
  });
  if (!passes) settling_.add(apart, tightest, tail);
}

void GapBuilder::add_distance(std::size_t higher, std::size_t lower, const Interval& difference,
                              double tail) {
  const Directions counted = directions(higher, lower);
  if (!counted.forward) return;
  const Weighed weighed = weigh_difference(higher, lower, difference, counted);
  record(weighed);
  if (!weighed.passes) settling_.add(difference, weighed.limit, tail);
}

void GapBuilder::record(const Weighed& weighed) {
  const Interval& badness = weighed.badness;
  const auto widen = [&](Interval& widest) {
    widest = {std::max(widest.value, badness.value), std::max(widest.low, badness.low),
              std::max(widest.high, badness.high)};
  };
  Leads& leads = by_scale_[static_cast<int>(weighed.comparison.scale)];
  widen(leads.widest);
  const auto keep_highest = [&](std::optional<Weighed>& best, double Interval::* end) {
    if (!best || badness.*end > best->badness.*end) best = weighed;
  };
  if (badness.low > weighed.limit) keep_highest(leads.surest_breach, &Interval::low);
  if (!weighed.passes) keep_highest(leads.surest_doubt, &Interval::low);
  keep_highest(leads.highest_limit, &Interval::high);
  if (weighed.comparison.scale == Scale::ratio) return;

  Spread& part = gap_.parts.back();
  const bool first = !part.estimate.defined();
  if (first) part.estimate = {{0, 0, 0}};
  if (first || badness.value > part.estimate.interval.value) {
    part.highest = weighed.comparison.higher;
    part.lowest = weighed.comparison.lower;
  }
  widen(part.estimate.interval);
}

void GapBuilder::leave_out(std::size_t group, const std::string& reason) {
  gap_.left_out.push_back({group, reason});
}

// Of two scales that would both decide, the difference leads: it is the plainer to read.
void GapBuilder::decide() {
  const auto lead_by = [&](std::optional<Weighed> Leads::* kind) {
    for (const Leads& leads : by_scale_) {
      const std::optional<Weighed>& found = leads.*kind;
      if (!found || std::isinf(found->limit)) continue;
      gap_.lead = found->comparison;
      return true;
    }
    return false;
  };
  if (lead_by(&Leads::surest_breach)) {
    gap_.verdict = Verdict::exceeds;
  } else if (lead_by(&Leads::surest_doubt)) {
    // A ratio that is surely not 1, and nearer to breaking its limit, tells more than a difference.
    const auto& apart = by_scale_[0].surest_doubt;
    const auto& share = by_scale_[1].surest_doubt;
    if (apart && share && share->badness.low > 0 &&
        share->badness.low * apart->limit > apart->badness.low * share->limit)
      gap_.lead = share->comparison;
    gap_.growth_needed = settling_.growth_needed();
  } else {
    lead_by(&Leads::highest_limit);
    gap_.verdict = Verdict::within;
  }
}

Gap GapBuilder::finish() {
  std::ranges::stable_sort(gap_.left_out, {}, &LeftOut::group);
  gap_.left_out.erase(std::ranges::unique(gap_.left_out, {}, &LeftOut::group).begin(),
                      gap_.left_out.end());
  std::set<std::string_view> compared;
  for (const Spread& part : gap_.parts) {
    if (!part.estimate.defined()) continue;
    if (compared.empty() || part.estimate.interval.value > gap_.value()) gap_.widest = part;
    compared.insert(part.metric);
  }
  const auto lacking =
      std::ranges::find_if(gap_.parts, [&](auto& part) { return !compared.contains(part.metric); });
  if (lacking != gap_.parts.end()) {
    gap_.widest = {{lacking->metric}, lacking->estimate};
    if (protects_) {
      gap_.widest.estimate.reason = "no protected group is large enough to compare with another";
    } else if (!gap_.left_out.empty()) {
      gap_.widest.estimate.reason += ": in another, " + gap_.left_out[0].reason;
    }
    return gap_;
  }
  const auto& [differences, ratios] = by_scale_;
  gap_.widest.estimate.interval = differences.widest;
  if (ratios.highest_limit) gap_.ratio = {complement_of(ratios.widest)};
  decide();
  return gap_;
}

}  // namespace evenhand
