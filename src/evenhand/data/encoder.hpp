#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "evenhand/data/cohort.hpp"
#include "evenhand/data/design.hpp"

namespace evenhand {

/// How one input becomes columns of the design.
struct Feature {
  std::string name;
  bool numeric = true;

  /// A number becomes (x - center) / scale, with the median in place of a missing one.
  double median = 0;
  double center = 0;
  double scale = 1;
  /// The share of training rows that lacked it. If above 0, a 0/1 column marks those rows.
  double missing_share = 0;

  /// A category becomes one column for each level, a missing cell being a level too.
  std::vector<Level> levels;
  std::vector<double> shares;

  std::size_t width() const { return numeric ? (missing_share > 0 ? 2 : 1) : levels.size(); }
};

/// Learns a feature from the selected rows alone, which are in rising order. `mass` is that of
/// those rows.
Feature learn_feature(const Column& column, const Rows& rows, const Mass& mass);

/// Whether a column of words names people or holds free text rather than categories: it has over
/// 20 values and one for every two people, or over 1,000 and one for every ten.
bool looks_like_identifier(const Feature& feature, double people);

/// Turns inputs into a design. Numbers are always standardised, which keeps the solver's problem
/// well conditioned; `--scale none` changes the L2 term instead, with the same optimum.
class Encoder {
 public:
  explicit Encoder(std::vector<Feature> features);

  const std::vector<Feature>& features() const { return features_; }
  const Layout& layout() const { return layout_; }
  /// The first of the feature's columns.
  std::size_t column_of(std::size_t feature) const { return first_columns_[feature]; }

  /// A level that training did not see sets none of its feature's columns.
  Design encode(const std::vector<Column>& inputs, const Rows& rows) const;

  /// The position among the feature's levels of each level of `column`, or -1.
  std::vector<std::int32_t> match_levels(std::size_t feature, const Column& column) const;

  /// For each column, the size of one unit of it in the feature's own units.
  Vector column_scales() const;

 private:
  std::vector<Feature> features_;
  Layout layout_;
  std::vector<std::size_t> first_columns_;
  /// The categorical features in the layout's order.
  std::vector<std::size_t> categorical_;
  std::vector<std::unordered_map<std::string, std::int32_t>> level_positions_;
};

}  // namespace evenhand
