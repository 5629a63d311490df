#include "evenhand/metrics/impact.hpp"

#include <algorithm>

#include "evenhand/base/parallel.hpp"
#include "evenhand/metrics/gap.hpp"
#include "evenhand/stats/tests.hpp"

namespace evenhand {
namespace {

double equal_rates_p_value(const Confusion& one, const Confusion& other, const Rate& rate) {
  const auto whole = [](const Amount& amount) {
    return amount.weight == amount.people && amount.squares == amount.people &&
           amount.people == std::floor(amount.people) && amount.people < 1e9;
  };
  const Amount hits = one.in(rate.hits);
  const Amount misses = one.in(rate.complement().hits);
  const Amount other_hits = other.in(rate.hits);
  const Amount other_misses = other.in(rate.complement().hits);
  if (whole(hits) && whole(misses) && whole(other_hits) && whole(other_misses)) {
    return fisher_exact(hits.people, hits.people + misses.people, other_hits.people,
                        other_hits.people + other_misses.people);
  }
  return 2 * normal_tail(
                 std::abs(two_rate_z(one.rate(rate), effective_size(hits, misses), other.rate(rate),
                                     effective_size(other_hits, other_misses))));
}

}  // namespace

Impact find_impact(const std::vector<Confusion>& counts, const Rate& rate,
                   std::optional<std::size_t> reference, double confidence) {
  Impact impact;
  for (const Confusion& group : counts) impact.groups.push_back({rate_measure(rate, group, "")});
  std::vector<GroupImpact>& groups = impact.groups;
  const Rows present =
      rows_where(groups.size(), [&](auto group) { return groups[group].rate.defined(); });
  impact.reference = reference.value_or(
      std::ranges::max(present, {}, [&](auto group) { return groups[group].rate.value; }));

  const double comparisons =
      std::max(1.0, reference ? present.size() - 1.0 : pairs_among(present.size()));
  const bool threaded = present.size() > 32;
  std::vector<Interval> limits(groups.size());
  parallel_for(
      present.size(),
      [&](std::size_t at) {
        limits[present[at]] =
            groups[present[at]].rate.limits(tail_for_pairs(confidence, comparisons), true);
      },
      threaded);

  const Measure& base = groups[impact.reference].rate;
  parallel_for(
      groups.size(),
      [&](std::size_t group) {
        GroupImpact& entry = groups[group];
        if (!entry.rate.defined() || !(base.value > 0)) {
          entry.ratio.reason = !entry.rate.defined() ? entry.rate.reason
                               : reference ? "nobody in the reference group got this decision"
                                           : "nobody in any group got this decision";
          return;
        }
        const bool is_reference = group == impact.reference;
        Interval& result = entry.ratio.interval = {entry.rate.value / base.value, 1, 1};
        std::size_t rival = impact.reference;
        if (!reference) {
          double clearest = kInfinity;
          for (const auto other : present) {
            if (other == group) continue;
            const Interval against = ratio(limits[group], limits[other]);
            if (against.value < 1 && against.high < clearest) {
              clearest = against.high;
              rival = other;
            }
            result = {result.value, std::min(result.low, against.low),
                      std::min(result.high, against.high)};
          }
        } else if (!is_reference) {
          result = ratio(limits[group], limits[impact.reference]);
        }
        if (is_reference) return;
        entry.p_value =
            std::min(1.0, comparisons * equal_rates_p_value(counts[group], counts[rival], rate));
      },
      threaded);
  return impact;
}

}  // namespace evenhand
