#pragma once

#include <memory>
#include <vector>

#include "evenhand/models/feature_table.hpp"
#include "evenhand/models/linear/design.hpp"

namespace evenhand {

/// Where each feature stands in a design. A number becomes (x - center) / scale, with the median
/// in place of a missing one, and a 0/1 column marks those rows if training had any. A category
/// becomes one column for each level; a level that training did not see sets none of them.
///
/// Numbers are always standardised, which keeps the solver's problem well conditioned; the scale
/// `none` changes the L2 term instead, with the same optimum.
class Encoder {
 public:
  /// Refuses too many categories or columns.
  explicit Encoder(std::shared_ptr<const Schema> schema);

  const std::vector<Feature>& features() const { return schema_->features(); }
  const DesignLayout& layout() const { return layout_; }

  /// The first of the feature's columns, and how many it has.
  std::size_t column_of(std::size_t feature) const { return first_columns_[feature]; }
  std::size_t width_of(std::size_t feature) const;
  /// The feature's own entries of a vector that has one for each column.
  Values entries_of(std::size_t feature, Values all) const {
    return all.subspan(column_of(feature), width_of(feature));
  }

  /// For each column, the size of one unit of it in the feature's own units.
  Vector column_scales() const;

  /// Without groups or a shift. The table must have this schema.
  Design encode(const FeatureTable& table) const;

 private:
  std::shared_ptr<const Schema> schema_;
  DesignLayout layout_;
  std::vector<std::size_t> first_columns_;
  /// The categorical features in the layout's order.
  std::vector<std::size_t> categorical_;
};

/// The table as a matrix, less its shift if it has one. The last column is all ones, for an
/// intercept. The work is done once for the same rows.
Design encode(const FeatureTable& table);

/// The encoder that `encode` uses.
std::shared_ptr<const Encoder> encoder_of(const FeatureTable& table);

}  // namespace evenhand
