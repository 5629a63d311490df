#include "evenhand/data/encoder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/limits.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {
namespace {

void learn_numbers(Feature& feature, Values values, const Mass& mass) {
  const double middle = median(values, mass.weight, mass.people);
  if (std::isnan(middle)) return;
  feature.median = middle;
  Buffer<double> filled;
  if (std::isnan(dot(values, values))) {
    filled.assign(values.begin(), values.end());
    for (std::size_t row = 0; row < filled.size(); ++row) {
      if (!std::isnan(filled[row])) continue;
      filled[row] = middle;
      feature.missing_share += or_one(mass.weight, row);
    }
    feature.missing_share /= total_weight(mass.weight, filled.size());
    values = filled;
  }
  const Moments spread = moments(values, mass.weight);
  feature.center = spread.mean;
  // A column that varies only in its last digits is constant, and must not be blown up.
  if (spread.deviation > 1e-14 * std::abs(spread.mean) && spread.deviation > 1e-300) {
    feature.scale = spread.deviation;
  }
}

void learn_levels(Feature& feature, const Column& column, const Rows& rows, const Mass& mass) {
  std::vector<double> weights(column.levels.size());
  for (std::size_t i = 0; i < rows.size(); ++i)
    weights[column.codes[rows[i]]] += or_one(mass.weight, i);
  const double total = total_weight(mass.weight, rows.size());
  for (std::size_t code = 0; code < weights.size(); ++code) {
    if (weights[code] == 0) continue;
    feature.levels.push_back(column.levels[code]);
    feature.shares.push_back(weights[code] / total);
  }
}

}  // namespace

Feature learn_feature(const Column& column, const Rows& rows, const Mass& mass) {
  Feature feature{column.name, column.numeric};
  if (column.numeric && rows.size() == column.size()) {
    learn_numbers(feature, column.numbers, mass);
  } else if (column.numeric) {
    learn_numbers(feature, take(column.numbers, rows), mass);
  } else {
    learn_levels(feature, column, rows, mass);
  }
  return feature;
}

bool looks_like_identifier(const Feature& feature, double people) {
  const double values = feature.levels.size();
  return (values > 20 && 2 * values > people) || (values > 1000 && 10 * values > people);
}

Encoder::Encoder(std::vector<Feature> features)
    : features_(std::move(features)),
      first_columns_(features_.size()),
      level_positions_(features_.size()) {
  for (std::size_t at = 0; at < features_.size(); ++at) {
    const Feature& feature = features_[at];
    if (feature.numeric) continue;
    if (feature.levels.size() > limits::kCategories) {
      throw InputError(fmt::format(
          "Feature {} has {} categories; the limit is {}. Leave it out "
          "with --ignore, or merge its rare values.",
          quote(feature.name), count_text(feature.levels.size()), count_text(limits::kCategories)));
    }
    categorical_.push_back(at);
    for (std::size_t level = 0; level < feature.levels.size(); ++level) {
      level_positions_[at].emplace(feature.levels[level].key, level);
    }
  }
  std::ranges::stable_sort(categorical_, std::greater(),
                           [&](auto at) { return features_[at].width(); });
  std::size_t column = 0;
  for (const std::size_t at : categorical_) {
    first_columns_[at] = column;
    column += layout_.category_sizes.emplace_back(features_[at].width());
  }
  for (std::size_t at = 0; at < features_.size(); ++at) {
    if (!features_[at].numeric) continue;
    first_columns_[at] = column;
    column += features_[at].width();
    layout_.dense += features_[at].width();
  }
  if (column > limits::kEncodedColumns) {
    throw InputError(fmt::format(
        "The features make {} columns once encoded; the limit is {}. Leave some out with --ignore.",
        count_text(column), count_text(limits::kEncodedColumns)));
  }
}

std::vector<std::int32_t> Encoder::match_levels(std::size_t feature, const Column& column) const {
  const auto& positions = level_positions_[feature];
  const auto position_of = [&](const std::string& key) {
    const auto found = positions.find(key);
    return found == positions.end() ? -1 : found->second;
  };
  std::vector<std::int32_t> matched;
  matched.reserve(column.levels.size());
  for (const Level& level : column.levels) {
    const std::int32_t position = position_of(level.key);
    matched.push_back(position < 0 && means_missing(level.text) ? position_of("") : position);
  }
  return matched;
}

Design Encoder::encode(const std::vector<Column>& inputs, const Rows& rows) const {
  std::unordered_map<std::string_view, const Column*> by_name;
  for (const Column& column : inputs) by_name.emplace(column.name, &column);

  struct DenseColumn {
    const Feature* feature;
    const double* numbers;
    bool marks_missing;
  };
  std::vector<DenseColumn> dense;
  for (const Feature& feature : features_) {
    for (std::size_t j = 0; feature.numeric && j < feature.width(); ++j) {
      dense.push_back({&feature, by_name.at(feature.name)->numbers.data(), j == 1});
    }
  }
  std::vector<std::pair<const std::int32_t*, std::vector<std::int32_t>>> categories;
  for (const std::size_t at : categorical_) {
    const Column& column = *by_name.at(features_[at].name);
    categories.emplace_back(column.codes.data(), match_levels(at, column));
  }

  return {layout_, rows.size(),
          [&](std::size_t j, std::size_t begin, std::span<double> out) {
            const auto [feature, numbers, marks_missing] = dense[j];
            for (std::size_t i = 0; i < out.size(); ++i) out[i] = numbers[rows[begin + i]];
            if (marks_missing) {
              for (double& value : out) value = std::isnan(value) ? 1 : 0;
              return;
            }
            // Halved first, so that the difference of two huge numbers cannot overflow.
            const double median = feature->median;
            const double half_center = feature->center / 2;
            const double factor = 2 / feature->scale;
            for (double& value : out) {
              value = ((std::isnan(value) ? median : value) / 2 - half_center) * factor;
            }
          },
          [&](std::size_t feature, std::size_t begin, std::span<std::int32_t> out) {
            const auto& [codes, matched] = categories[feature];
            for (std::size_t i = 0; i < out.size(); ++i) out[i] = matched[codes[rows[begin + i]]];
          }};
}

Vector Encoder::column_scales() const {
  Vector scales(layout_.columns(), 1.0);
  for (std::size_t at = 0; at < features_.size(); ++at) {
    if (features_[at].numeric) scales[first_columns_[at]] = features_[at].scale;
  }
  return scales;
}

}  // namespace evenhand
