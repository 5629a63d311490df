#include "evenhand/models/trees/feature_bins.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "evenhand/base/parallel.hpp"
#include "evenhand/base/random.hpp"
#include "evenhand/base/sort.hpp"
#include "evenhand/base/text.hpp"

namespace evenhand {

namespace {

constexpr std::size_t kCellsWorthThreads = 50'000;

// The number with the fewest digits that is above `low` and at most `high`, near their middle.
double roundest_between(double low, double high) {
  constexpr int kMostDecimals = 15;
  if (low < 0 && high >= 0) return 0;
  const double middle = low / 2 + high / 2;
  for (int decimals = 0; decimals <= kMostDecimals; ++decimals) {
    for (const double near : {middle, high}) {
      const double round = plain_number(fmt::format("{:.{}e}", near, decimals)).value_or(low);
      if (round > low && round <= high) return round;
    }
  }
  return high;
}

// The size at which bins close. A value with more rows fills only one bin, so the bins that it
// leaves go to the other values.
double rows_per_bin(const std::vector<std::size_t>& counts, double bins) {
  constexpr int kRefinements = 10;
  double size = kInfinity;
  for (int step = 0; step < kRefinements; ++step) {
    double rows = 0;
    for (const double count : counts) rows += std::min(count, size);
    size = rows / bins;
  }
  return size;
}

Vector choose_cuts(const Buffer<double>& values, Rows sample, const Privacy& privacy, double bins) {
  std::erase_if(sample, [&](auto row) { return std::isnan(values[row]); });
  const Rows falling = take(sample, order_descending(take(values, sample)));
  std::vector<std::size_t> counts;
  for (std::size_t at = 0; at < falling.size(); ++at) {
    if (at == 0 || values[falling[at]] != values[falling[at - 1]]) counts.push_back(0);
    ++counts.back();
  }
  const double size = rows_per_bin(counts, bins);

  Vector cuts;
  Headcount people(privacy);
  std::size_t bin_start = 0;
  std::size_t at = 0;
  for (const std::size_t count : counts) {
    const bool is_full = at - bin_start >= size || count >= size;
    if (at > 0 && is_full && people.enough()) {
      cuts.push_back(roundest_between(values[falling[at]], values[falling[at - 1]]));
      people = Headcount(privacy);
      bin_start = at;
    }
    for (const std::size_t end = at + count; at < end; ++at) people.add(falling[at]);
  }
  if (!people.enough() && !cuts.empty()) cuts.pop_back();
  std::ranges::reverse(cuts);
  return cuts;
}

std::vector<FeatureBins> uncut_bins(const Schema& schema) {
  std::vector<FeatureBins> bins;
  for (const Feature& feature : schema.features()) bins.push_back({{}, feature.levels.size()});
  return bins;
}

}  // namespace

void FeatureBins::rule_out(const Tree::Fork& fork, LeafSet* entries, std::size_t stride) const {
  const ForkQuestion& question = fork.question;
  const auto answer = [&](std::size_t bin, bool yes) {
    entries[bin * stride] &= yes ? ~fork.right : ~fork.left;
  };
  answer(missing(), question.if_missing);
  if (levels == 0) {
    const std::size_t last_below = std::ranges::lower_bound(cuts, question.below) - cuts.begin();
    for (std::size_t bin = 0; bin < missing(); ++bin) answer(bin, bin <= last_below);
    return;
  }
  std::size_t bin = 0;
  for (const std::size_t level : question.levels) {
    while (bin < level) answer(bin++, false);
    answer(bin++, true);
  }
  while (bin < levels) answer(bin++, false);
}

std::vector<FeatureBins> bins_for_trees(std::span<const Tree> trees, const Schema& schema) {
  std::vector<FeatureBins> bins = uncut_bins(schema);
  for (const Tree& tree : trees) {
    for (const auto& [question, left, right] : tree.forks) {
      if (std::isfinite(question.below)) bins[question.feature].cuts.push_back(question.below);
    }
  }
  for (auto& [cuts, levels] : bins) {
    sort_ascending(cuts);
    cuts.erase(std::ranges::unique(cuts).begin(), cuts.end());
  }
  return bins;
}

std::vector<FeatureBins> bins_for_training(const FeatureTable& table, std::size_t real_rows,
                                           const Privacy& privacy, double wanted) {
  constexpr std::size_t kRowsSorted = 100'000;
  const Rows sample = spread_sample(real_rows, kRowsSorted);
  std::vector<FeatureBins> bins = uncut_bins(*table.schema());
  parallel_for(bins.size(), [&](std::size_t at) {
    if (table.features()[at].numeric)
      bins[at].cuts = choose_cuts(table.numbers(at), sample, privacy, wanted);
  });
  return bins;
}

BinnedRows::BinnedRows(const FeatureTable& table, std::vector<FeatureBins> feature_bins)
    : rows(table.rows()), bins(std::move(feature_bins)), columns(bins.size()) {
  parallel_for(
      bins.size(),
      [&](std::size_t at) {
        const auto missing = static_cast<std::int32_t>(bins[at].missing());
        Buffer<std::int32_t>& column = columns[at];
        if (!table.features()[at].numeric) {
          column = table.categories(at);
          std::ranges::replace(column, -1, missing);
          return;
        }
        column.resize(rows);
        std::ranges::transform(table.numbers(at), column.begin(), [&](double value) {
          return std::isnan(value) ? missing
                                   : static_cast<std::int32_t>(count_up_to(bins[at].cuts, value));
        });
      },
      rows * bins.size() > kCellsWorthThreads);
}

}  // namespace evenhand
