#pragma once

#include <memory>
#include <optional>

#include "evenhand/data/cohort.hpp"
#include "evenhand/models/model.hpp"

namespace evenhand {

/// Some rows of a cohort, to which models are applied. Their features are kept, in whatever form a
/// learner has given them, for as long as models share a schema. The cohort and grouping must
/// outlive it.
class Subset {
 public:
  /// `grouping` covers the whole cohort.
  Subset(const Cohort& cohort, const Grouping& grouping, Rows rows);

  const Cohort& cohort() const { return *cohort_; }
  const Grouping& grouping() const { return *grouping_; }
  const Rows& rows() const { return *rows_; }
  const RowWeights& row_weights() const { return row_weights_; }
  Buffer<double> labels() const { return take(cohort_->label.numbers, rows()); }

  /// Each row's group, as the model numbers them.
  Buffer<std::int32_t> groups_for(const Model& model) const;
  /// These rows' inputs after the model's repairs.
  std::vector<Column> repaired_inputs(const Model& model) const;
  /// What the model's scorer gets to see of these rows.
  FeatureTable features_for(const Model& model) const;

  Buffer<double> score(const Model& model) { return model.scorer->score(features_for(model)); }
  /// The expected share of each row that is selected; for regression, the scores themselves.
  Buffer<double> decide(const Model& model, const Buffer<double>& scores) const;
  /// `DecisionRule::margins`. `draws` is needed if the rule is randomized.
  Buffer<double> margins(const Model& model, Values scores, Values draws, bool for_ranking) const;

 private:
  RuleInputs rule_inputs(const Model& model, Values scores) const;

  const Cohort* cohort_;
  const Grouping* grouping_;
  std::shared_ptr<const Rows> rows_;
  RowWeights row_weights_;
  mutable std::optional<FeatureTable> unrepaired_;
};

}  // namespace evenhand
