#include "evenhand/metrics/distribution.hpp"

#include <algorithm>

#include "evenhand/base/sort.hpp"
#include "evenhand/data/matrix.hpp"
#include "evenhand/metrics/gap_builder.hpp"
#include "evenhand/metrics/judged.hpp"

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

// By stratum and group. A person's rows are taken to be alike, and so count as one.
std::vector<std::vector<Amount>> person_totals(const Population& population, Codes strata,
                                               std::size_t count, const Grouping& grouping) {
  Buffer<std::int32_t> codes = grouping.codes;
  for (std::size_t row = 0; row < strata.size(); ++row) codes[row] += strata[row] * grouping.size();
  const std::vector<Amount> all = PersonCells(population.persons, codes)
                                      .amounts(population.row_weights, count * grouping.size());
  std::vector<std::vector<Amount>> totals;
  for (auto from = all.begin(); from != all.end(); from += grouping.size())
    totals.emplace_back(from, from + grouping.size());
  return totals;
}

}  // namespace

Gap distribution_gap(Values values, const Population& population, const Grouping& grouping,
                     bool by_stratum, const Policy& policy, std::optional<double> confidence) {
  const RowWeights& row_weights = population.row_weights;
  const Codes groups = grouping.codes;
  const Codes strata = by_stratum ? Codes(population.control->codes) : Codes();
  const std::size_t group_count = grouping.size();
  if (group_count > kMostDistributions) {
    return {.criterion = kCriterion,
            .widest = {{"distribution"},
                       {.reason = "distributions are compared for at most 1,000 groups"}},
            .tolerance = policy.tolerance};
  }
  const Rows ranked = order_descending(values);
  const std::vector<Rows> parts =
      rows_by_code(ranked, strata, by_stratum ? population.control->size() : 1);
  std::vector<std::vector<Amount>> totals(parts.size(), std::vector<Amount>(group_count));
  for (std::size_t row = 0; row < values.size(); ++row) {
    totals[strata.empty() ? 0 : strata[row]][groups[row]].add(Amount::of(row_weights, row));
  }
  const std::vector<std::vector<Amount>> units =
      population.persons.empty() ? totals
                                 : person_totals(population, strata, parts.size(), grouping);

  // A distance is too noisy for a small group to be surely beyond a limit, so those are left out.
  std::vector<Rows> judged;
  double pairs = 0;
  const auto choose_groups = [&](double min_group) {
    judged.clear();
    for (const auto& amounts : units) {
      judged.push_back(rows_where(group_count, [&](auto group) {
        return amounts[group].weight > 0 && !grouping.groups[group].unknown &&
               reaches(amounts[group].people, min_group);
      }));
      pairs += pairs_among(judged.back().size());
    }
  };
  choose_groups(policy.min_group);
  const bool too_few_large = pairs == 0;
  if (too_few_large) choose_groups(0);
  const double tail = confidence ? tail_for_pairs(*confidence, std::max(1.0, pairs)) : 0;
  const double log_odds = confidence ? -std::log(tail) : 0;

  GapBuilder builder(find_criterion(kCriterion), policy, grouping.groups);
  double left_out = 0;
  double everybody = 0;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    builder.begin({"distribution", {}, strata.empty() ? std::nullopt : std::optional(part)});
    const std::vector<Amount>& amounts = units[part];
    for (std::size_t group = 0; group < group_count; ++group) {
      const double people = amounts[group].people;
      const bool is_judged = std::ranges::binary_search(judged[part], group);
      everybody += grouping.groups[group].unknown ? 0 : people;
      if (people == 0 || (is_judged && judged[part].size() > 1)) continue;
      if (grouping.groups[group].unknown) {
        builder.leave_out(group, std::string(kGroupNotKnown));
        continue;
      }
      builder.leave_out(
          group, is_judged ? "there is nobody to compare" : too_few_to_judge(policy.min_group));
      left_out += people;
    }
    const Matrix lead = leads(parts[part], values, row_weights, groups, totals[part]);
    for (const auto one : judged[part]) {
      for (const auto other : judged[part]) {
        if (other >= one) break;
        const double sizes = 1 / amounts[one].effective() + 1 / amounts[other].effective();
        const double reach = std::sqrt(log_odds / 2 * sizes);
        const bool ahead = lead.column(one)[other] >= lead.column(other)[one];
        const double distance =
            std::min(1.0, std::max(lead.column(one)[other], lead.column(other)[one]));
        builder.add_distance(
            ahead ? one : other, ahead ? other : one,
            {distance, std::max(0.0, distance - reach), std::min(1.0, distance + reach)}, tail);
      }
    }
  }
  Gap gap = builder.finish();
  gap.judges_small = gap.too_few_large = too_few_large;
  require_coverage(gap, left_out, everybody);
  return gap;
}

}  // namespace evenhand
