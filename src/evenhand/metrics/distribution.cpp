#include "evenhand/metrics/distribution.hpp"

#include <algorithm>

#include "evenhand/base/sort.hpp"
#include "evenhand/data/matrix.hpp"

namespace evenhand {
namespace {

constexpr std::string_view kCriterion = "distribution_parity";
constexpr std::size_t kMostDistributions = 1000;

// Column g, entry h: the most by which g's share above any value exceeds h's.
Matrix leads(const Rows& ranked, Values values, const RowWeights& row_weights, Codes groups,
             const std::vector<Amount>& totals) {
  const std::size_t count = totals.size();
  const Buffer<double> sorted = take(values, ranked);
  const Buffer<std::int32_t> owners = take(groups, ranked);
  const Buffer<double> weights = take(row_weights.weight, ranked);
  Matrix lead(count, count);
  Vector above(count);
  Vector shares(count);
  // A lead is at its largest just after the leader's share has risen. In a run of ties, a group is
  // looked at once, after all have risen.
  std::vector<std::size_t> seen_at(count);
  for (std::size_t begin = 0, end = 0; begin < sorted.size(); begin = end) {
    for (; end < sorted.size() && sorted[end] == sorted[begin]; ++end) {
      const std::int32_t group = owners[end];
      above[group] += or_one(weights, end);
      shares[group] = above[group] / totals[group].weight;
    }
    for (const auto group : Codes(owners).subspan(begin, end - begin)) {
      if (std::exchange(seen_at[group], end) == end) continue;
      double* column = lead.column(group).data();
      const double own = shares[group];
      for (std::size_t other = 0; other < count; ++other) {
        const double ahead = own - shares[other];
        column[other] = ahead > column[other] ? ahead : column[other];
      }
    }
  }
  return lead;
}

}  // namespace

Gap distribution_gap(Values values, const Population& population, const Grouping& grouping,
                     bool by_stratum, double tolerance, std::optional<double> confidence) {
  const RowWeights& row_weights = population.row_weights;
  const Codes groups = grouping.codes;
  const Codes strata = by_stratum ? Codes(population.control->codes) : Codes();
  const std::size_t group_count = grouping.size();
  if (group_count > kMostDistributions) {
    return {
        .criterion = kCriterion,
        .widest = {.metric = "distribution",
                   .estimate = {.reason = "distributions are compared for at most 1,000 groups"}},
        .tolerance = tolerance};
  }
  const Rows ranked = order_descending(values);
  const std::vector<Rows> parts =
      rows_by_code(ranked, strata, by_stratum ? population.control->size() : 1);
  std::vector<std::vector<Amount>> totals(parts.size(), std::vector<Amount>(group_count));
  for (std::size_t row = 0; row < values.size(); ++row) {
    totals[strata.empty() ? 0 : strata[row]][groups[row]].add(Amount::of(row_weights, row));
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
      if (strata.empty() ? amounts[group].weight == 0 && population.expects_every_group
                         : amounts[group].weight > 0 && present[part].size() == 1) {
        builder.leave_out(group, "there is nobody to compare");
      }
    }
    const Matrix lead = leads(parts[part], values, row_weights, groups, amounts);
    for (const auto one : present[part]) {
      for (const auto other : present[part]) {
        if (other >= one) break;
        const double sizes = 1 / amounts[one].effective() + 1 / amounts[other].effective();
        const double reach = std::sqrt(log_odds / 2 * sizes);
        const bool ahead = lead.column(one)[other] >= lead.column(other)[one];
        const double distance =
            std::min(1.0, std::max(lead.column(one)[other], lead.column(other)[one]));
        builder.add_pair(
            ahead ? one : other, ahead ? other : one,
            {distance, std::max(-1.0, distance - reach), std::min(1.0, distance + reach)});
      }
    }
  }
  return builder.finish();
}

}  // namespace evenhand
