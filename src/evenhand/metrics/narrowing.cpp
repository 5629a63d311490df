#include "evenhand/metrics/narrowing.hpp"

#include <cmath>

#include "evenhand/base/random.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {
namespace {

// The rows of the two groups in the comparison's stratum. More of a group would add only time.
Rows compared_rows(const Population& population, const Grouping& grouping, const Comparison& lead) {
  constexpr std::size_t kMostOfAGroup = 20'000;
  Rows rows;
  for (const std::size_t group : {lead.higher, lead.lower}) {
    const Rows own = rows_where(population.rows, [&](std::size_t row) {
      return std::cmp_equal(grouping.codes[row], group) &&
             (!lead.stratum || std::cmp_equal(population.control->codes[row], *lead.stratum));
    });
    append(rows, take(own, spread_sample(own.size(), kMostOfAGroup)));
  }
  return rows;
}

}  // namespace

bool surely_narrows(const Population& population, std::size_t grouping, const Gap& gap,
                    const Outcomes& before, const Outcomes& after, const AuditSettings& settings) {
  constexpr std::size_t kBlocks = 30;
  if (!gap.lead) return false;
  const Comparison& lead = *gap.lead;
  const Criterion& criterion = find_criterion(gap.criterion);
  const Rows rows = compared_rows(population, population.groupings[grouping], lead);

  const auto narrowing_in = [&](const Rows& kept) {
    Population part = population.take(kept);
    part.persons.clear();  // they bear on intervals alone
    const auto distance = [&](const Outcomes& whole) {
      const Outcomes outcomes{take(whole.decisions, kept), take(whole.scores, kept)};
      if (criterion.metrics.empty())
        return one_gap(part, outcomes, grouping, criterion, settings, false).value();
      const Grouping& groups = part.groupings[grouping];
      const std::vector<Slice> slices = Slicer(part, outcomes).slices(groups.codes, groups.size());
      const auto value_of = [&](std::size_t group) {
        const double value = slices[group].find(lead.metric)->value;
        return lead.of_complement ? 1 - value : value;
      };
      if (lead.scale == Scale::difference) return value_of(lead.higher) - value_of(lead.lower);
      return 1 - value_of(lead.lower) / value_of(lead.higher);
    };
    return distance(before) - distance(after);
  };

  const double whole = narrowing_in(rows);
  MeanTally pseudo_values;
  for (std::size_t block = 0; block < kBlocks; ++block) {
    Rows kept = rows;
    std::erase_if(kept, [&](std::size_t row) {
      return hash_number(population.persons.empty() ? row : population.persons[row],
                         settings.seed) %
                 kBlocks ==
             block;
    });
    pseudo_values.add(kBlocks * whole - (kBlocks - 1) * narrowing_in(kept), {1, 1, 1});
  }
  const Interval limits = mean_measure("", pseudo_values).estimate(settings.confidence).interval;
  return whole > limits.value - limits.low;
}

}  // namespace evenhand
