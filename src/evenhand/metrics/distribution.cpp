#include "evenhand/metrics/distribution.hpp"

#include <algorithm>

#include "evenhand/base/sort.hpp"
#include "evenhand/data/matrix.hpp"

namespace evenhand {
namespace {

constexpr std::string_view kCriterion = "distribution_parity";
constexpr std::size_t kMostDistributions = 1000;

// Column g, entry h: the most by which g's share above any value exceeds h's.
Matrix leads(const Rows& ranked, Values values, const Mass& mass, Codes groups,
             const std::vector<Amount>& totals) {
  const std::size_t count = totals.size();
  Matrix lead(count, count);
  Vector above(count);
  Vector shares(count);
  std::vector<std::int32_t> moved;
  for (std::size_t at = 0; at < ranked.size();) {
    moved.clear();
    for (const double value = values[ranked[at]]; at < ranked.size() && values[ranked[at]] == value;
         ++at) {
      const std::int32_t group = groups[ranked[at]];
      if (std::ranges::find(moved, group) == moved.end()) moved.push_back(group);
      above[group] += or_one(mass.weight, ranked[at]);
      shares[group] = std::min(1.0, above[group] / totals[group].weight);
    }
    for (const auto group : moved) {
      const std::span<double> column = lead.column(group);
      for (std::size_t other = 0; other < count; ++other) {
        column[other] = std::max(column[other], shares[group] - shares[other]);
      }
    }
  }
  return lead;
}

}  // namespace

Gap distribution_gap(Values values, const Mass& mass, Codes groups, std::size_t group_count,
                     Codes strata, std::size_t stratum_count, double tolerance,
                     std::optional<double> confidence) {
  if (group_count > kMostDistributions) {
    return {
        .criterion = kCriterion,
        .widest = {.metric = "distribution",
                   .estimate = {.reason = "distributions are compared for at most 1,000 groups"}},
        .tolerance = tolerance};
  }
  const Rows ranked = order_descending(values);
  const std::vector<Rows> parts = rows_by_code(ranked, strata, strata.empty() ? 1 : stratum_count);
  std::vector<std::vector<Amount>> totals(parts.size(), std::vector<Amount>(group_count));
  for (std::size_t row = 0; row < values.size(); ++row) {
    totals[strata.empty() ? 0 : strata[row]][groups[row]].add(Amount::of(mass, row));
  }
  std::vector<Rows> present;
  double pairs = 0;
  for (const auto& amounts : totals) {
    present.push_back(
        rows_where(group_count, [&](auto group) { return amounts[group].weight > 0; }));
    pairs += pairs_among(present.back().size());
  }
  const double log_odds =
      confidence ? -std::log(tail_for_pairs(*confidence, std::max(1.0, pairs))) : 0;

  GapBuilder builder(kCriterion, tolerance);
  for (std::size_t part = 0; part < parts.size(); ++part) {
    builder.begin({"distribution", {}, strata.empty() ? std::nullopt : std::optional(part)});
    const std::vector<Amount>& amounts = totals[part];
    for (std::size_t group = 0; group < group_count; ++group) {
      if (strata.empty() ? amounts[group].weight == 0
                         : amounts[group].weight > 0 && present[part].size() == 1) {
        builder.leave_out(group, "there is nobody to compare");
      }
    }
    const Matrix lead = leads(parts[part], values, mass, groups, amounts);
    for (const auto one : present[part]) {
      for (const auto other : present[part]) {
        if (other >= one) break;
        const double sizes = 1 / amounts[one].effective() + 1 / amounts[other].effective();
        const double reach = std::sqrt(log_odds / 2 * sizes);
        const bool ahead = lead.column(one)[other] >= lead.column(other)[one];
        const double distance = std::max(lead.column(one)[other], lead.column(other)[one]);
        builder.add_pair(
            ahead ? one : other, ahead ? other : one,
            {distance, std::max(-1.0, distance - reach), std::min(1.0, distance + reach)});
      }
    }
  }
  return builder.finish();
}

}  // namespace evenhand
