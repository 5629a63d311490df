#include "evenhand/data/learn_schema.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/parallel.hpp"
#include "evenhand/data/matrix.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {

namespace {

void learn_numbers(Feature& feature, Values values, const RowWeights& row_weights,
                   const Privacy& privacy) {
  const double middle = median(values, row_weights.weight, row_weights.people);
  if (std::isnan(middle)) return;
  const auto lacks = [&](std::size_t row) { return std::isnan(values[row]); };
  const auto has = [&](std::size_t row) { return !lacks(row); };
  const auto differs = [&](std::size_t row) { return has(row) && values[row] != middle; };
  feature.withheld =
      too_few_where(privacy, values.size(), has) || too_few_where(privacy, values.size(), differs);
  if (feature.withheld) return;
  feature.median = middle;
  Buffer<double> filled;
  if (std::isnan(dot(values, values))) {
    filled.assign(values.begin(), values.end());
    for (std::size_t row = 0; row < filled.size(); ++row) {
      if (!std::isnan(filled[row])) continue;
      filled[row] = middle;
      feature.missing_share += or_one(row_weights.weight, row);
    }
    feature.missing_share /= total_weight(row_weights.weight, filled.size());
    if (too_few_where(privacy, values.size(), lacks)) feature.missing_share = 0;
    values = filled;
  }
  const Moments spread = moments(values, row_weights.weight);
  feature.center = spread.mean;
  // A column that varies only in its last digits is constant, and must not be blown up.
  constexpr double kRelativeNoise = 1e-14;
  constexpr double kLeastDeviation = 1e-300;  // its reciprocal is still finite
  if (spread.deviation > kRelativeNoise * std::abs(spread.mean) &&
      spread.deviation > kLeastDeviation) {
    feature.scale = spread.deviation;
  }
}

void learn_levels(Feature& feature, const Column& column, const Rows& rows,
                  const RowWeights& row_weights, const Privacy& privacy) {
  std::vector<double> weights(column.levels.size());
  std::vector<Headcount> counts(weights.size(), Headcount(privacy));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    weights[column.codes[rows[i]]] += or_one(row_weights.weight, i);
    counts[column.codes[rows[i]]].add(i);
  }
  const double total = total_weight(row_weights.weight, rows.size());
  double rare_weight = 0;
  for (std::size_t code = 0; code < weights.size(); ++code) {
    if (counts[code].too_few()) {
      rare_weight += weights[code];
    } else if (weights[code] > 0) {
      feature.levels.push_back(column.levels[code]);
      feature.shares.push_back(weights[code] / total);
    }
  }
  feature.hides_rare = rare_weight > 0;
  if (!feature.hides_rare) return;
  if (too_few_where(privacy, rows.size(),
                    [&](std::size_t i) { return counts[column.codes[rows[i]]].too_few(); })) {
    // They count as the commonest value. What the shares lacked of 1 would be theirs.
    *std::ranges::max_element(feature.shares) += rare_weight / total;
    return;
  }
  feature.levels.push_back(kRareLevel);
  feature.shares.push_back(rare_weight / total);
}

}  // namespace

Feature learn_feature(const Column& column, const Rows& rows, const RowWeights& row_weights,
                      const Privacy& privacy) {
  Feature feature{
      .name = column.name, .numeric = column.numeric, .durations = column.style.durations};
  if (column.numeric && rows.size() == column.size()) {
    learn_numbers(feature, column.numbers, row_weights, privacy);
  } else if (column.numeric) {
    learn_numbers(feature, take(column.numbers, rows), row_weights, privacy);
  } else {
    learn_levels(feature, column, rows, row_weights, privacy);
  }
  return feature;
}

std::shared_ptr<const Schema> learn_schema(const std::vector<Column>& inputs,
                                           const std::vector<std::string>& names, const Rows& rows,
                                           const RowWeights& row_weights, const Privacy& privacy) {
  constexpr std::size_t kRowsWorthThreads = 5000;
  std::vector<Feature> features(names.size());
  parallel_for(
      features.size(),
      [&](std::size_t at) {
        const Column& column = *std::ranges::find(inputs, names[at], &Column::name);
        features[at] = learn_feature(column, rows, row_weights, privacy);
      },
      rows.size() > kRowsWorthThreads);
  return std::make_shared<const Schema>(std::move(features));
}

bool looks_like_identifier(const Feature& feature, double people) {
  const double values = feature.levels.size();
  return (values > kMostPlainCategories && 2 * values > people) ||
         (values > 1000 && 10 * values > people);
}

}  // namespace evenhand
