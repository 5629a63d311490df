#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "evenhand/data/encoder.hpp"
#include "evenhand/data/groups.hpp"
#include "evenhand/models/learner.hpp"
#include "evenhand/models/rule.hpp"

namespace evenhand {

/// A rising, piecewise linear map. Beyond its ends it shifts by as much as at the end.
struct QuantileMap {
  Vector from;
  Vector to;

  double apply(double value) const;
};

/// How one numeric feature is moved in each group.
struct Repair {
  std::string feature;
  std::vector<QuantileMap> by_group;
};

/// A bound that the model's gap meets on its training rows.
struct Promise {
  std::string criterion;
  double bound = 0;
  /// The confidence with which it also holds for new people; 0 if that is not claimed.
  double certified = 0;
  /// For each of the model's groups, whether it was large enough to be held to the bound.
  std::vector<bool> counted;
};

/// The one pipeline: repair, encode, shift, score, decide. A remedy fills in some of its steps.
/// Wherever groups are numbered, one past the last stands for a group that training did not see.
struct Model {
  Task task = Task::binary;
  std::vector<std::string> group_columns;
  std::vector<Group> groups;

  std::vector<Repair> repairs;
  /// Encoder and scorer are null if the model only post-processes a column of scores.
  std::shared_ptr<const Encoder> encoder;
  std::shared_ptr<const Matrix> shift;
  std::shared_ptr<const Scorer> scorer;
  DecisionRule rule;

  std::optional<Promise> promise;
  /// What the method has to say about this fit.
  std::vector<std::string> notes;

  bool needs_group() const;
  /// The columns that it reads, apart from groups and scores.
  std::vector<Input> inputs() const;
  /// The model's number for each group of `grouping`.
  std::vector<std::int32_t> match_groups(const Grouping& grouping) const;
};

/// Some rows of a cohort, to which models are applied. Their design is kept for as long as
/// models share an encoder. The cohort and grouping must outlive it.
class Sample {
 public:
  /// `grouping` covers the whole cohort.
  Sample(const Cohort& cohort, const Grouping& grouping, Rows rows);

  const Cohort& cohort() const { return *cohort_; }
  const Grouping& grouping() const { return *grouping_; }
  const Rows& rows() const { return rows_; }
  const Mass& mass() const { return mass_; }

  Buffer<std::int32_t> groups_for(const Model& model) const;
  /// These rows' inputs after the model's repairs.
  std::vector<Column> repaired_inputs(const Model& model) const;
  Design design_for(const Model& model);
  Buffer<double> score(const Model& model);
  /// The expected share of each row that is selected; for regression, the scores themselves.
  Buffer<double> decide(const Model& model, const Buffer<double>& scores) const;
  /// `DecisionRule::margins`. `draws` is needed if the rule is randomized.
  Buffer<double> margins(const Model& model, Values scores, Values draws, bool for_ranking) const;

 private:
  template <class Use>
  Buffer<double> with_rule_inputs(const Model& model, Values scores, const Use& use) const;

  const Cohort* cohort_;
  const Grouping* grouping_;
  Rows rows_;
  Mass mass_;
  std::shared_ptr<const Encoder> encoder_;
  Design design_;
};

}  // namespace evenhand
