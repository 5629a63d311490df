#pragma once

#include <memory>
#include <string>
#include <vector>

#include "evenhand/data/column.hpp"

namespace evenhand {

class LevelFinder;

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
  /// Whether too few people have a value, or one other than the usual. Nothing is then kept of it,
  /// and every row counts as lacking it.
  bool withheld = false;

  /// Whether its numbers are the seconds of durations, or of times of day.
  bool durations = false;

  /// For a category, a missing cell being a level too.
  std::vector<Level> levels;
  std::vector<double> shares;
  /// Whether some categories had too few people to be named. If they were enough together, the last
  /// level is `kRareLevel`, and stands for every value that has no level of its own.
  bool hides_rare = false;

  bool pools_rare() const;
};

/// Its key is that of no value.
inline const Level kRareLevel{"(rare values)", "\n"};

/// The features that a model reads: their names, their types and their training values.
class Schema {
 public:
  explicit Schema(std::vector<Feature> features = {});

  const std::vector<Feature>& features() const { return features_; }
  std::size_t size() const { return features_.size(); }

  /// The position among the feature's levels of each level of `column`, or -1 if none stands for
  /// it.
  std::vector<std::int32_t> match_levels(std::size_t feature, const Column& column) const;
  /// The same as a learner is given them: where rare values are too few for a level of their own,
  /// they count as the commonest. Every training row then has a level.
  std::vector<std::int32_t> scored_levels(std::size_t feature, const Column& column) const;

 private:
  std::vector<Feature> features_;
  std::vector<std::shared_ptr<const LevelFinder>> finders_;
};

}  // namespace evenhand
