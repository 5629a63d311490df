#include "evenhand/models/linear/thin_terms.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace evenhand {
namespace {

// A thin level gets 0, and the others a mean of 0. The ridge makes all of them add up to 0, so
// without that shift the missing ones could be worked out.
void withhold_levels(std::span<double> coefficients, double& intercept, Codes levels,
                     const Privacy& privacy) {
  std::vector<Headcount> counts(coefficients.size(), Headcount(privacy));
  for (std::size_t row = 0; row < levels.size(); ++row) {
    if (levels[row] >= 0) counts[levels[row]].add(row);
  }
  if (std::ranges::none_of(counts, &Headcount::too_few)) return;
  const Rows kept = rows_where(counts.size(), [&](auto level) { return counts[level].enough(); });
  double mean = 0;
  for (const auto level : kept) mean += coefficients[level] / kept.size();
  for (std::size_t level = 0; level < counts.size(); ++level)
    coefficients[level] = counts[level].enough() ? coefficients[level] - mean : 0;
  intercept += mean;
}

// If too few differ from the median, everybody is scored as having it.
void withhold_number(double& coefficient, double& intercept, const Buffer<double>& values,
                     const Privacy& privacy, bool in_any_case) {
  Buffer<double> sorted = values;
  const auto middle = sorted.begin() + sorted.size() / 2;
  std::ranges::nth_element(sorted, middle);
  if (in_any_case ||
      too_few_where(privacy, values.size(), [&](auto row) { return values[row] != *middle; }))
    intercept += *middle * std::exchange(coefficient, 0);
}

}  // namespace

std::shared_ptr<const Scorer> without_thin_terms(LinearScorer scorer, const FeatureTable& table,
                                                 const Privacy& privacy, const Rows& barred) {
  Vector& all = scorer.blocks[0];
  for (std::size_t at = 0; at < table.features().size(); ++at) {
    const Feature& feature = table.features()[at];
    const auto own =
        std::span(all).subspan(scorer.encoder->column_of(at), scorer.encoder->width_of(at));
    if (!feature.numeric) {
      withhold_levels(own, all.back(), table.categories(at), privacy);
      continue;
    }
    Buffer<double> values = table.numbers(at);
    Buffer<double> missing(values.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
      missing[row] = std::isnan(values[row]) ? 1 : 0;
      values[row] = ((std::isnan(values[row]) ? feature.median : values[row]) - feature.center) /
                    feature.scale;
    }
    withhold_number(own[0], all.back(), values, privacy, std::ranges::count(barred, at) > 0);
    if (own.size() > 1) withhold_number(own[1], all.back(), missing, privacy, false);
  }
  return std::make_shared<const LinearScorer>(std::move(scorer));
}

}  // namespace evenhand
