#include "evenhand/models/linear/encoder.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/limits.hpp"

namespace evenhand {
namespace {

struct EncodedRows {
  explicit EncodedRows(const FeatureTable& table)
      : encoder(std::make_shared<const Encoder>(table.schema())), design(encoder->encode(table)) {}

  std::shared_ptr<const Encoder> encoder;
  Design design;
};

}  // namespace

Encoder::Encoder(std::shared_ptr<const Schema> schema)
    : schema_(std::move(schema)), first_columns_(schema_->size()) {
  for (std::size_t at = 0; at < features().size(); ++at) {
    const Feature& feature = features()[at];
    if (feature.numeric) continue;
    if (feature.levels.size() > limits::kCategories) {
      throw InputError("over_limit",
                       "Feature {} has {} categories; the limit is {}. Leave it out with "
                       "{@ignore}, or merge its rare values.",
                       quote(feature.name), count_text(feature.levels.size()),
                       count_text(limits::kCategories));
    }
    categorical_.push_back(at);
  }
  std::ranges::stable_sort(categorical_, std::greater(), [&](auto at) { return width_of(at); });
  std::size_t column = 0;
  for (const std::size_t at : categorical_) {
    first_columns_[at] = column;
    column += layout_.category_sizes.emplace_back(width_of(at));
  }
  for (std::size_t at = 0; at < features().size(); ++at) {
    if (!features()[at].numeric) continue;
    first_columns_[at] = column;
    column += width_of(at);
    layout_.dense += width_of(at);
  }
  if (column > limits::kEncodedColumns) {
    throw InputError("over_limit",
                     "The features make {} columns once encoded; the limit is {}. Leave some out "
                     "with {@ignore}.",
                     count_text(column), count_text(limits::kEncodedColumns));
  }
}

std::size_t Encoder::width_of(std::size_t feature) const {
  const Feature& own = features()[feature];
  if (!own.numeric) return own.levels.size();
  return own.missing_share > 0 ? 2 : 1;
}

Design Encoder::encode(const FeatureTable& table) const {
  const Rows& rows = table.positions();
  struct DenseColumn {
    const Feature* feature;
    const double* numbers;
    bool marks_missing;
  };
  std::vector<DenseColumn> dense;
  for (std::size_t at = 0; at < features().size(); ++at) {
    if (!features()[at].numeric) continue;
    for (std::size_t j = 0; j < width_of(at); ++j)
      dense.push_back({&features()[at], table.column(at).numbers.data(), j == 1});
  }
  std::vector<std::pair<const std::int32_t*, std::vector<std::int32_t>>> categories;
  for (const std::size_t at : categorical_) {
    const Column& column = table.column(at);
    categories.emplace_back(column.codes.data(), schema_->scored_levels(at, column));
  }

  return {layout_, rows.size(),
          [&](std::size_t j, std::size_t begin, std::span<double> out) {
            const auto [feature, numbers, marks_missing] = dense[j];
            if (feature->withheld) {
              std::ranges::fill(out, 0.0);
              return;
            }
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
  for (std::size_t at = 0; at < features().size(); ++at) {
    if (features()[at].numeric) scales[first_columns_[at]] = features()[at].scale;
  }
  return scales;
}

Design encode(const FeatureTable& table) {
  return table.as<EncodedRows>().design.with_groups(table.groups()).shifted(table.shift());
}

std::shared_ptr<const Encoder> encoder_of(const FeatureTable& table) {
  return table.as<EncodedRows>().encoder;
}

}  // namespace evenhand
