#include "evenhand/metrics/judged.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "evenhand/base/monitor.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/metrics/gap_builder.hpp"

namespace evenhand {

namespace {

// Of the chance of a false alarm, this share goes to testing the small groups. However many there
// are, they then widen the other intervals only a little.
constexpr double kShareForSmallGroups = 0.2;
constexpr double kMostLeftOut = 0.02;
constexpr std::size_t kLimitsWorthThreads = 32;
constexpr std::size_t kMostGroupsInAllPairs = 64;

// A family's known groups that have a value, by falling value.
struct Sorted {
  std::vector<std::size_t> large;
  std::vector<std::size_t> small;
};

Sorted sort_members(const Family& family, const std::vector<Group>& groups, double min_group) {
  Sorted sorted;
  for (std::size_t group = 0; group < family.members.size(); ++group) {
    const Measure* measure = family.members[group].measure;
    if (measure == nullptr || !measure->defined() || groups[group].unknown) continue;
    (reaches(measure->people, min_group) ? sorted.large : sorted.small).push_back(group);
  }
  std::ranges::stable_sort(sorted.large, std::greater(),
                           [&](auto group) { return family.members[group].measure->value; });
  return sorted;
}

// The pairs of one metric, over all strata and classes.
struct Pairs {
  double among_large = 0;
  double with_small = 0;
};

// A tail of 0 stands for no limits.
std::vector<GapBuilder::Side> sides_of(const Family& family, const std::vector<std::size_t>& groups,
                                       double tail) {
  std::vector<GapBuilder::Side> sides(groups.size());
  parallel_for(
      groups.size(),
      [&](std::size_t at) {
        const Measure& measure = *family.members[groups[at]].measure;
        const Interval point{measure.value, measure.value, measure.value};
        sides[at] = {groups[at], tail > 0 ? measure.limits(tail, true) : point};
      },
      tail > 0 && groups.size() > kLimitsWorthThreads);
  return sides;
}

// A pair's limits rise with the value and limits of one side and fall with the other's. So a group
// that another passes on all three, and a third trails on all three, decides nothing. `sides` are
// by falling value. Protected groups are held only against each other, as are the rest.
std::vector<GapBuilder::Side> outermost(const std::vector<GapBuilder::Side>& sides,
                                        const std::vector<Group>& groups) {
  std::vector<bool> kept(sides.size());
  for (const double sign : {1.0, -1.0}) {
    std::vector<GapBuilder::Side> front;
    for (std::size_t step = 0; step < sides.size(); ++step) {
      const std::size_t at = sign > 0 ? step : sides.size() - 1 - step;
      const GapBuilder::Side& side = sides[at];
      const auto is_beyond = [&](const GapBuilder::Side& other) {
        return groups[other.group].is_protected == groups[side.group].is_protected &&
               sign * other.value.low >= sign * side.value.low &&
               sign * other.value.high >= sign * side.value.high;
      };
      // Two, since a group is not compared with itself.
      if (std::ranges::count_if(front, is_beyond) >= 2) continue;
      front.push_back(side);
      kept[at] = true;
    }
  }
  std::vector<GapBuilder::Side> outer;
  for (std::size_t at = 0; at < sides.size(); ++at) {
    if (kept[at]) outer.push_back(sides[at]);
  }
  return outer;
}

void compare_large(GapBuilder& builder, const Family& family, const std::vector<Group>& groups,
                   const Sorted& sorted, double tail) {
  auto sides = sides_of(family, sorted.large, tail);
  if (sides.size() > kMostGroupsInAllPairs) sides = outermost(sides, groups);
  for (std::size_t higher = 0; higher < sides.size(); ++higher) {
    check_cancelled();
    for (std::size_t lower = higher + 1; lower < sides.size(); ++lower)
      builder.add_pair(sides[higher], sides[lower], tail);
  }
}

// Adds the pairs in which a small group is surely beyond a limit, and returns those groups.
std::vector<std::size_t> compare_small(GapBuilder& builder, const Family& family,
                                       const Sorted& sorted, double tail) {
  std::vector<std::size_t> judged;
  if (tail == 0 || sorted.small.empty() || sorted.large.empty()) return judged;
  const auto large = sides_of(family, sorted.large, tail);
  for (const auto& small : sides_of(family, sorted.small, tail)) {
    check_cancelled();
    for (const auto& other : large) {
      if (!builder.surely_breaks(small, other)) continue;
      builder.add_pair(small, other, tail);
      if (judged.empty() || judged.back() != small.group) judged.push_back(small.group);
    }
  }
  return judged;
}

// Names the groups that a family does not cover, and returns the people of those that are known.
double leave_out_rest(GapBuilder& builder, const Family& family, const std::vector<Group>& groups,
                      const Sorted& sorted, const std::vector<std::size_t>& judged_small,
                      double min_group) {
  double people = 0;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const auto [measure, size] = family.members[group];
    if (measure == nullptr) continue;
    if (groups[group].unknown) {
      builder.leave_out(group, std::string(kGroupNotKnown));
    } else if (!measure->defined()) {
      builder.leave_out(group, measure->reason);
      people += size;
    }
  }
  for (const auto group : sorted.small) {
    if (std::ranges::binary_search(judged_small, group)) continue;
    builder.leave_out(group, too_few_to_judge(min_group));
    people += family.members[group].people;
  }
  if (family.stratum && sorted.large.size() == 1 && judged_small.empty()) {
    builder.leave_out(sorted.large[0], "there is no other group to compare with");
    people += family.members[sorted.large[0]].people;
  }
  return people;
}

}  // namespace

std::string too_few_to_judge(double min_group) {
  return fmt::format("there are fewer than {} people to judge by", min_group);
}

void require_coverage(Gap& gap, double left_out, double everybody) {
  if (gap.verdict == Verdict::within && left_out > kMostLeftOut * everybody)
    gap.withhold_verdict("the groups that it leaves out hold over 2% of the people");
}

Gap find_gap(const Criterion& criterion, const std::vector<Family>& families,
             const std::vector<Group>& groups, const Policy& policy,
             std::optional<double> confidence) {
  std::vector<Sorted> sorted;
  std::map<std::string_view, bool> has_large_pair;
  for (const Family& family : families) {
    sorted.push_back(sort_members(family, groups, policy.min_group));
    has_large_pair[family.metric] |= sorted.back().large.size() >= 2;
  }
  bool too_few_large = false;
  std::map<std::string_view, Pairs> pairs;
  for (std::size_t at = 0; at < families.size(); ++at) {
    if (!has_large_pair[families[at].metric]) {
      too_few_large = true;
      sorted[at] = sort_members(families[at], groups, 0);
    }
    pairs[families[at].metric].among_large += pairs_among(sorted[at].large.size());
    pairs[families[at].metric].with_small += sorted[at].large.size() * sorted[at].small.size();
  }

  GapBuilder builder(criterion, policy, groups);
  bool judges_small = too_few_large;
  // For each metric and class, over the strata: the people left out, and all of known group.
  std::map<std::pair<std::string_view, std::size_t>, std::pair<double, double>> coverage;
  for (std::size_t at = 0; at < families.size(); ++at) {
    const Family& family = families[at];
    // The chance of a miss is split evenly between the metrics, and then between each one's pairs.
    const auto [among_large, with_small] = pairs[family.metric];
    const auto tail_for = [&](double count, double share) {
      return confidence ? share * tail_for_pairs(*confidence, pairs.size() * std::max(1.0, count))
                        : 0;
    };
    builder.begin(family);
    compare_large(builder, family, groups, sorted[at],
                  tail_for(among_large, with_small > 0 ? 1 - kShareForSmallGroups : 1));
    const auto judged =
        compare_small(builder, family, sorted[at], tail_for(with_small, kShareForSmallGroups));
    judges_small |= !judged.empty();
    auto& [left_out, everybody] = coverage[{family.metric, family.of_class.value_or(0)}];
    left_out += leave_out_rest(builder, family, groups, sorted[at], judged, policy.min_group);
    for (std::size_t group = 0; group < groups.size(); ++group)
      everybody += groups[group].unknown ? 0 : family.members[group].people;
  }
  Gap gap = builder.finish();
  gap.judges_small = judges_small;
  gap.too_few_large = too_few_large;
  for (const auto& [place, people] : coverage) require_coverage(gap, people.first, people.second);
  return gap;
}

}  // namespace evenhand
