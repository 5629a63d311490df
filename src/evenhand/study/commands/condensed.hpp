#pragma once

#include <optional>
#include <vector>

#include "evenhand/metrics/slice.hpp"
#include "evenhand/models/subset.hpp"

namespace evenhand {

/// The training or the test rows, on which many models are to be audited. If the models share their
/// scores and differ only in thresholds, people are merged wherever their groups, their label and
/// every model's decision are the same. An audit of the merged rows is that of all, and takes next
/// to no time.
class AuditedRows {
 public:
  /// `population` and `subset` are the same rows, and must outlive it.
  AuditedRows(const Population& population, Subset& subset, const std::vector<const Model*>& models,
              bool needs_scores);

  const Population& population() const { return merged_ ? merged_->population : population_; }
  /// For one of those models; empty if there are no rows.
  Outcomes outcomes(const Model& model);

 private:
  struct Merged {
    Population population;
    /// One of the people of each merged row, and that person's score.
    Subset examples;
    Buffer<double> scores;
  };

  const Population& population_;
  Subset& subset_;
  std::optional<Merged> merged_;
};

}  // namespace evenhand
