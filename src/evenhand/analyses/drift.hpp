#pragma once

#include "evenhand/analyses/row_sketch.hpp"
#include "evenhand/analyses/units.hpp"
#include "evenhand/metrics/audit.hpp"
#include "evenhand/models/subset.hpp"
#include "evenhand/results/analysis_result.hpp"

namespace evenhand {

/// What the training rows were like, for comparison with a later cohort. It holds no row.
struct TrainingProfile {
  struct GapSeen {
    std::string criterion;
    double value = 0;
    double low = 0;
    double high = 0;
    /// The keys of the group that was highest.
    std::vector<std::string> highest;
  };
  struct Division {
    std::vector<std::string> columns;
    std::vector<Group> groups;
    Vector shares;
    std::vector<GapSeen> gaps;
    /// Whether there were further groups, too small to be named. The shares are then among these.
    bool hides_groups = false;
  };
  /// A numeric input, or the score column: the shares in the bands of `band_of`.
  struct Histogram {
    std::string name;
    Vector edges;
    Vector shares;
    Magnitudes magnitudes;
  };

  double people = 0;
  /// Kish's size.
  double effective_size = 0;
  std::vector<Division> divisions;
  std::vector<Histogram> histograms;
  RowSketch rows;
  RowSketch rows_with_ids;
  /// The decimal mark of the numbers, and whether their thousands were parted.
  NumberStyle style;
};

/// Summarises the training rows of `subset`, whose audit is given. No band of a histogram and no
/// gap rests on fewer than `min_cell` people.
TrainingProfile profile_training(const Model& model, const Subset& subset,
                                 const Population& population, const Audit& audit, double min_cell);

/// A later cohort's inputs, in the bands and categories of the training rows.
class InputTally {
 public:
  /// `score_column` is the name that given scores had in training. All three must outlive it.
  InputTally(const TrainingProfile& profile, const Schema& schema, std::string_view score_column);

  /// Counts a batch that holds the model's inputs, or its score column.
  void add(const Cohort& batch);
  void add(const InputTally& other);

  /// How the cohort differs from the training rows in its groups, its inputs and its gaps.
  DriftResult compare(const Population& population, const Audit& audit, double confidence) const;

  /// Whether the cohort holds the training rows.
  Overlap overlap() const;

 private:
  const TrainingProfile* profile_;
  const Schema* schema_;
  std::string_view score_column_;
  /// The profile's histograms, and then the categorical features with a last bin for new values.
  std::vector<Vector> weights_;
  /// Those that the profile's two sketches count.
  std::vector<std::uint64_t> hashes_;
  std::vector<std::uint64_t> hashes_with_ids_;
};

}  // namespace evenhand
