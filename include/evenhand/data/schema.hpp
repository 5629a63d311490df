#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "evenhand/data/column.hpp"

namespace evenhand {

/// What the training rows showed of one feature.
struct Feature {
  std::string name;
  bool numeric = true;

  /// For a number. `center` and `scale` are its mean and its standard deviation, with the median
  /// in place of a missing value; the scale of a constant is 1.
  double median = 0;
  double center = 0;
  double scale = 1;
  /// The share of training rows that lacked it.
  double missing_share = 0;

  /// For a category, a missing cell being a level too.
  std::vector<Level> levels;
  std::vector<double> shares;
};

/// The features that a model reads: their names, their types and their training values.
class Schema {
 public:
  explicit Schema(std::vector<Feature> features = {});

  const std::vector<Feature>& features() const { return features_; }
  std::size_t size() const { return features_.size(); }

  /// The position among the feature's levels of each level of `column`, or -1.
  std::vector<std::int32_t> match_levels(std::size_t feature, const Column& column) const;

 private:
  std::vector<Feature> features_;
  std::vector<std::unordered_map<std::string, std::int32_t>> level_positions_;
};

}  // namespace evenhand
