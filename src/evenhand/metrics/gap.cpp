#include "evenhand/metrics/gap.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "evenhand/base/monitor.hpp"
#include "evenhand/base/parallel.hpp"

namespace evenhand {
namespace {

std::vector<std::size_t> defined_members(const Family& family) {
  std::vector<std::size_t> groups;
  for (std::size_t group = 0; group < family.members.size(); ++group) {
    if (family.members[group] != nullptr && family.members[group]->defined())
      groups.push_back(group);
  }
  return groups;
}

void add_family(GapBuilder& builder, const Family& family, std::optional<double> tail) {
  builder.begin({family.metric, family.of_class, family.stratum});
  std::vector<std::size_t> groups = defined_members(family);
  for (std::size_t group = 0; group < family.members.size(); ++group) {
    const Measure* member = family.members[group];
    if (member != nullptr && !member->defined()) builder.leave_out(group, member->reason);
  }
  if (groups.size() == 1 && family.stratum) {
    builder.leave_out(groups[0], "in one stratum there is no group to compare it with");
  }
  if (groups.size() < 2) return;
  std::ranges::stable_sort(groups, std::greater(),
                           [&](auto group) { return family.members[group]->value; });
  if (!tail) {
    const double spread =
        family.members[groups.front()]->value - family.members[groups.back()]->value;
    builder.add_pair(groups.front(), groups.back(), {spread, spread, spread});
    return;
  }
  std::vector<Interval> limits(groups.size());
  parallel_for(
      groups.size(),
      [&](std::size_t at) { limits[at] = family.members[groups[at]]->limits(*tail, true); },
      groups.size() > 32);
  for (std::size_t higher = 0; higher < groups.size(); ++higher) {
    check_cancelled();
    for (std::size_t lower = higher + 1; lower < groups.size(); ++lower) {
      builder.add_pair(groups[higher], groups[lower], difference(limits[higher], limits[lower]));
    }
  }
}

}  // namespace

std::string_view verdict_name(Verdict verdict) {
  if (verdict == Verdict::within) return "within";
  return verdict == Verdict::exceeds ? "exceeds" : "inconclusive";
}

GapBuilder::GapBuilder(std::string_view criterion, double tolerance)
    : gap_{.criterion = criterion, .tolerance = tolerance} {}

void GapBuilder::begin(Spread part) {
  part.estimate.reason = "fewer than two groups have a value";
  gap_.parts.push_back(std::move(part));
}

void GapBuilder::add_pair(std::size_t higher, std::size_t lower, const Interval& difference) {
  Spread& part = gap_.parts.back();
  Interval& spread = part.estimate.interval;
  if (!part.estimate.defined()) part.estimate = {{-1, 0, 0}};
  const double tolerance = gap_.tolerance;
  const double value =
      std::abs(difference.value - tolerance) <= kRoundoff ? tolerance : difference.value;
  if (value > spread.value) {
    spread.value = value;
    part.highest = higher;
    part.lowest = lower;
  }
  spread.low = std::max(spread.low, std::min(value, difference.low));
  spread.high = std::max({spread.high, value, difference.high, -difference.low});

  // Limits close in on the value as the root of the number of people.
  const double above = difference.high - value;
  const double below = value - difference.low;
  if (value > tolerance) {
    growth_for_one_ = std::min(growth_for_one_, below / (value - tolerance));
  } else {
    growth_for_all_ =
        std::max({growth_for_all_, above / (tolerance - value), below / (tolerance + value)});
  }
}

void GapBuilder::leave_out(std::size_t group, const std::string& reason) {
  gap_.left_out.push_back({group, reason});
}

Gap GapBuilder::finish() {
  std::ranges::stable_sort(gap_.left_out, {}, &LeftOut::group);
  gap_.left_out.erase(std::ranges::unique(gap_.left_out, {}, &LeftOut::group).begin(),
                      gap_.left_out.end());

  std::set<std::string_view> compared;
  Interval all{-1, 0, 0};
  for (const Spread& part : gap_.parts) {
    if (!part.estimate.defined()) continue;
    compared.insert(part.metric);
    const Interval& spread = part.estimate.interval;
    if (spread.value > all.value) gap_.widest = part;
    all = {std::max(all.value, spread.value), std::max(all.low, spread.low),
           std::max(all.high, spread.high)};
  }
  const auto lacking =
      std::ranges::find_if(gap_.parts, [&](auto& part) { return !compared.contains(part.metric); });
  if (lacking != gap_.parts.end()) {
    gap_.widest = *lacking;
    if (!gap_.left_out.empty())
      gap_.widest.estimate.reason += ": in another, " + gap_.left_out[0].reason;
    return gap_;
  }

  gap_.widest.estimate.interval = all;
  if (all.low > gap_.tolerance) {
    gap_.verdict = Verdict::exceeds;
  } else if (all.high <= gap_.tolerance && gap_.left_out.empty()) {
    gap_.verdict = Verdict::within;
  } else if (all.value > gap_.tolerance || gap_.left_out.empty()) {
    const double growth = all.value > gap_.tolerance ? growth_for_one_ : growth_for_all_;
    if (std::isfinite(growth)) gap_.growth_needed = growth * growth;
  }
  return gap_;
}

Gap find_gap(std::string_view criterion, const std::vector<Family>& families, double tolerance,
             std::optional<double> confidence) {
  std::map<std::string_view, double> pairs;
  for (const Family& family : families)
    pairs[family.metric] += pairs_among(defined_members(family).size());
  GapBuilder builder(criterion, tolerance);
  for (const Family& family : families) {
    // The chance of a miss is split evenly between the metrics, and then between each one's pairs.
    const double shares = pairs.size() * std::max(1.0, pairs[family.metric]);
    add_family(builder, family,
               confidence ? std::optional(tail_for_pairs(*confidence, shares)) : std::nullopt);
  }
  return builder.finish();
}

}  // namespace evenhand
