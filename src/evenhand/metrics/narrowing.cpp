#include "evenhand/metrics/narrowing.hpp"

#include <array>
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

  // How far the gap is moved toward 0, and how far it stops short of being reversed in full.
  const auto margins_in = [&](const Rows& kept) {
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
    const double was = distance(before);
    const double is = distance(after);
    return std::array{was - is, was + is};
  };

  const auto whole = margins_in(rows);
  std::array<MeanTally, 2> pseudo_values;
  for (std::size_t block = 0; block < kBlocks; ++block) {
    Rows kept = rows;
    std::erase_if(kept, [&](std::size_t row) {
      return hash_number(population.persons.empty() ? row : population.persons[row],
                         settings.seed) %
                 kBlocks ==
             block;
    });
    const auto part = margins_in(kept);
    for (std::size_t at = 0; at < part.size(); ++at)
      pseudo_values[at].add(kBlocks * whole[at] - (kBlocks - 1) * part[at], {1, 1, 1});
  }
  const auto is_positive = [&](std::size_t at, double confidence) {
    const Interval limits = mean_measure("", pseudo_values[at]).estimate(confidence).interval;
    return whole[at] > limits.value - limits.low;
  };
  // The second margin holds the gap's own noise twice. Asked at full confidence, it would refuse
  // most remedies that work.
  constexpr double kConfidenceOfNoReversal = 0.8;
  return is_positive(0, settings.confidence) && is_positive(1, kConfidenceOfNoReversal);
}

}  // namespace evenhand
