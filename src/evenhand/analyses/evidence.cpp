#include "evenhand/analyses/evidence.hpp"

#include <algorithm>
#include <utility>

#include "evenhand/analyses/signal.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/base/random.hpp"
#include "evenhand/results/from_audit.hpp"

namespace evenhand {

namespace {

// More rows than this would not change which columns stand out.
constexpr std::size_t kRowsExamined = 60'000;
// Fine enough to lose next to nothing of an AUC, and coarse enough that each bin has a rate.
constexpr std::size_t kEvidenceBins = 32;
// A smaller set leaves too few in each half.
constexpr double kSmallestTarget = 10;

}  // namespace

Evidence::Evidence(const Cohort& whole, const std::vector<std::string>& features, Names value_names,
                   double level, std::uint32_t seed)
    : binned(features.size()), names(std::move(value_names)), confidence(level) {
  Rows rows = numpy_permutation(whole.rows, seed);
  // One row of each person, so that intervals and counts are of people.
  const Buffer<std::int32_t> persons = number_people(whole.ids);
  std::vector<char> taken(persons.size());
  std::erase_if(rows, [&](auto row) {
    return !persons.empty() && std::exchange(taken[persons[row]], 1) != 0;
  });
  rows.resize(std::min(rows.size(), kRowsExamined));
  std::ranges::sort(rows);
  cohort = whole.take(rows);
  halves = split_rows(rows.size(), 0.5, seed, {});
  parallel_for(binned.size(), [&](std::size_t at) {
    binned[at] = bin_column(cohort.input(features[at]), kEvidenceBins);
  });
}

std::vector<Evidence::Target> Evidence::largest_targets(Codes codes, std::size_t count) const {
  const std::vector<Confusion> sizes =
      tally_decisions(codes.size(), codes, count, {}, {}, cohort.row_weights);
  const auto people_in = [&](std::size_t code) { return sizes[code].in(kEveryone).people; };
  Rows order = rows_where(count, [&](auto code) { return people_in(code) >= kSmallestTarget; });
  std::ranges::stable_sort(order, std::greater(), people_in);
  if (order.size() <= 2 && !order.empty()) order.erase(order.begin());
  order.resize(std::min(order.size(), kMostTargets));
  std::vector<Target> targets;
  for (const auto code : order) {
    Buffer<double> members(codes.size());
    for (std::size_t row = 0; row < codes.size(); ++row)
      members[row] = std::cmp_equal(codes[row], code) ? 1 : 0;
    targets.push_back({code, std::move(members)});
  }
  return targets;
}

std::vector<Measure> Evidence::single_aucs(const Target& target) const {
  std::vector<Measure> aucs(binned.size());
  parallel_for(aucs.size(), [&](std::size_t at) {
    aucs[at] = held_out_auc(binned[at], target.members, cohort.row_weights, halves);
  });
  return aucs;
}

Figure Evidence::figure(const Measure& measure) const {
  return figure_of(measure.estimate(confidence));
}

}  // namespace evenhand
