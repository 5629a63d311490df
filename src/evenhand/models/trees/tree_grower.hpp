#pragma once

#include <optional>

#include "evenhand/models/trees/feature_bins.hpp"

/// All that is asked of LightGBM: the next tree for given gradients.
namespace evenhand {

struct Growth {
  int leaves = 0;
  /// The share of its Newton step that each tree takes.
  double rate = 0;
  int least_rows_in_leaf = 1;
  /// About how many a number is cut into.
  double bins = 0;
  /// Whether a tree may ask about one feature only.
  bool additive = false;
  /// For each feature, 1 or -1 if the score may only rise or fall with it. Empty if none is so.
  std::vector<int> directions;
};

/// Training rows, binned once for all the trees that are grown on them.
class GrowingRows {
 public:
  GrowingRows(const FeatureTable& table, std::size_t real_rows, const Privacy& privacy,
              double bins);

  const BinnedRows& binned() const { return binned_; }

 private:
  friend class TreeGrower;

  std::shared_ptr<const Schema> schema_;
  BinnedRows binned_;
  std::shared_ptr<void> dataset_;
};

/// One thread at a time may use it, and any thread may be that one.
class TreeGrower {
 public:
  /// It learns from the rising `chosen` of the rows, which must outlive it.
  TreeGrower(const GrowingRows& rows, const Rows& chosen, const Growth& growth);

  /// From the first and second derivatives of each chosen row's loss. Nothing if no fork lowers it.
  /// The leaves have no shares yet.
  std::optional<Tree> grow(std::span<const float> slopes, std::span<const float> curvatures);

 private:
  const GrowingRows* rows_;
  std::shared_ptr<void> dataset_;
  std::shared_ptr<void> booster_;
  int grown_ = 0;
  std::string text_;
};

}  // namespace evenhand
