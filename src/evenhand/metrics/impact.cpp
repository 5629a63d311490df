#include "evenhand/metrics/impact.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/parallel.hpp"
#include "evenhand/metrics/judged.hpp"
#include "evenhand/stats/tests.hpp"

namespace evenhand {

namespace {

constexpr std::size_t kRatiosWorthThreads = 32;

double equal_rates_p_value(const Slice& one, const Slice& other, const Rate& rate) {
  const auto whole = [](const Amount& amount) {
    return amount.weight == amount.people && amount.squares == amount.people &&
           amount.people == std::floor(amount.people) && amount.people < 1e9;
  };
  const Amount hits = one.counts->in(rate.hits);
  const Amount misses = one.counts->in(rate.complement().hits);
  const Amount other_hits = other.counts->in(rate.hits);
  const Amount other_misses = other.counts->in(rate.complement().hits);
  if (!one.persons && whole(hits) && whole(misses) && whole(other_hits) && whole(other_misses)) {
    return fisher_exact(hits.people, hits.people + misses.people, other_hits.people,
                        other_hits.people + other_misses.people);
  }
  const double z = two_rate_z(
      one.counts->rate(rate), effective_size(rate, *one.counts, one.persons.get()),
      other.counts->rate(rate), effective_size(rate, *other.counts, other.persons.get()));
  return 2 * normal_tail(std::abs(z));
}

// The ratio to the highest of `rivals`, and the one of them that is most clearly higher.
std::pair<Interval, std::size_t> against_highest(std::size_t group, std::size_t highest,
                                                 const Rows& rivals,
                                                 const std::vector<Interval>& limits) {
  Interval result{limits[group].value / limits[highest].value, kInfinity, kInfinity};
  std::size_t rival = highest;
  double clearest = kInfinity;
  for (const auto other : rivals) {
    const Interval against =
        other == group ? Interval{1, 1, 1} : ratio(limits[group], limits[other]);
    if (against.value < 1 && against.high < clearest) {
      clearest = against.high;
      rival = other;
    }
    result = {result.value, std::min(result.low, against.low), std::min(result.high, against.high)};
  }
  return {result, rival};
}

}  // namespace

Impact find_impact(const std::vector<const Slice*>& slices, const std::vector<Group>& groups,
                   const Rate& rate, std::optional<std::size_t> reference, double min_group,
                   bool judge_small, double confidence) {
  Impact impact;
  std::vector<GroupImpact>& entries = impact.groups;
  for (const Slice* slice : slices)
    entries.push_back({rate_measure(rate, *slice->counts, "", slice->persons.get())});
  const Rows present =
      rows_where(entries.size(), [&](auto group) { return entries[group].rate.defined(); });
  const auto known_of_size = [&](double least) {
    return rows_where(entries.size(), [&](auto group) {
      const Measure& own = entries[group].rate;
      return own.defined() && !groups[group].unknown && reaches(own.people, least);
    });
  };
  Rows judged = known_of_size(min_group);
  if (judged.size() < 2 && judge_small) judged = known_of_size(0);
  if (judged.empty() && !reference) {
    for (GroupImpact& entry : entries) entry.ratio.reason = "no group can serve as the reference";
    return impact;
  }
  for (const auto group : judged) entries[group].judged = true;
  impact.reference = reference ? *reference : std::ranges::max(judged, {}, [&](auto group) {
    return entries[group].rate.value;
  });

  // Each group that is not judged is compared too, if only with the reference.
  const double others = present.size() - judged.size();
  const double comparisons =
      std::max(1.0, reference ? present.size() - 1.0 : pairs_among(judged.size()) + others);
  const bool threaded = present.size() > kRatiosWorthThreads;
  std::vector<Interval> limits(entries.size());
  parallel_for(
      present.size(),
      [&](std::size_t at) {
        limits[present[at]] =
            entries[present[at]].rate.limits(tail_for_pairs(confidence, comparisons), true);
      },
      threaded);

  const double base = entries[impact.reference].rate.value;
  const Rows rivals = reference ? Rows(1, impact.reference) : judged;
  parallel_for(
      entries.size(),
      [&](std::size_t group) {
        GroupImpact& entry = entries[group];
        if (!entry.rate.defined()) {
          entry.ratio.reason = entry.rate.reason;
          return;
        }
        if (!(base > 0)) {
          entry.ratio.reason = reference ? "nobody in the reference group got this decision"
                                         : "nobody in any group got this decision";
          return;
        }
        const auto [interval, rival] = against_highest(group, impact.reference, rivals, limits);
        entry.ratio.interval = interval;
        entry.judged |= !groups[group].unknown && interval.high < kFourFifths;
        if (group == impact.reference) return;
        entry.p_value =
            std::min(1.0, comparisons * equal_rates_p_value(*slices[group], *slices[rival], rate));
      },
      threaded);
  return impact;
}

Impact lowest_over_strata(const std::vector<const Impact*>& strata) {
  const auto rank_of = [](const GroupImpact& entry) {
    return std::tuple(!entry.ratio.defined(), !entry.judged, entry.ratio.interval.value);
  };
  Impact lowest = *strata[0];
  for (std::size_t group = 0; group < lowest.groups.size(); ++group) {
    const auto worst = std::ranges::min_element(
        strata, {}, [&](const Impact* each) { return rank_of(each->groups[group]); });
    lowest.groups[group] = (*worst)->groups[group];
    lowest.groups[group].stratum = worst - strata.begin();
  }
  lowest.reference =
      strata[*std::ranges::min_element(lowest.groups, {}, rank_of)->stratum]->reference;
  return lowest;
}

}  // namespace evenhand
