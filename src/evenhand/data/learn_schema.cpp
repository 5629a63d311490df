#include "evenhand/data/learn_schema.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/parallel.hpp"
#include "evenhand/data/matrix.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {

namespace {

void learn_numbers(Feature& feature, Values values, const RowWeights& row_weights) {
  const double middle = median(values, row_weights.weight, row_weights.people);
  if (std::isnan(middle)) return;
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
                  const RowWeights& row_weights) {
  std::vector<double> weights(column.levels.size());
  for (std::size_t i = 0; i < rows.size(); ++i)
    weights[column.codes[rows[i]]] += or_one(row_weights.weight, i);
  const double total = total_weight(row_weights.weight, rows.size());
  for (std::size_t code = 0; code < weights.size(); ++code) {
    if (weights[code] == 0) continue;
    feature.levels.push_back(column.levels[code]);
    feature.shares.push_back(weights[code] / total);
  }
}

}  // namespace

Feature learn_feature(const Column& column, const Rows& rows, const RowWeights& row_weights) {
  Feature feature{column.name, column.numeric};
  if (column.numeric && rows.size() == column.size()) {
    learn_numbers(feature, column.numbers, row_weights);
  } else if (column.numeric) {
    learn_numbers(feature, take(column.numbers, rows), row_weights);
  } else {
    learn_levels(feature, column, rows, row_weights);
  }
  return feature;
}

std::shared_ptr<const Schema> learn_schema(const std::vector<Column>& inputs,
                                           const std::vector<std::string>& names, const Rows& rows,
                                           const RowWeights& row_weights) {
  constexpr std::size_t kRowsWorthThreads = 5000;
  std::vector<Feature> features(names.size());
  parallel_for(
      features.size(),
      [&](std::size_t at) {
        const Column& column = *std::ranges::find(inputs, names[at], &Column::name);
        features[at] = learn_feature(column, rows, row_weights);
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
