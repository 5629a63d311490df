#pragma once

#include <vector>

#include "evenhand/metrics/audit.hpp"
#include "evenhand/study/model_file.hpp"

namespace evenhand {

/// Summarises the training rows of `sample`, whose audit is given.
TrainingProfile profile_training(const Model& model, const Sample& sample, const Subjects& subjects,
                                 const Audit& audit);

/// A later cohort's inputs, in the bands and categories of the training rows.
class InputTally {
 public:
  explicit InputTally(const SavedModel& saved);

  /// Counts a batch that holds the model's inputs, or its score column.
  void add(const Cohort& batch);
  void add(const InputTally& other);

  /// How the cohort differs from the training rows in its groups, its inputs and its gaps.
  Json compare(const Subjects& subjects, const Audit& audit, double confidence) const;

 private:
  const SavedModel* saved_;
  /// The profile's histograms, and then the categorical features with a last bin for new values.
  std::vector<Vector> weights_;
};

}  // namespace evenhand
