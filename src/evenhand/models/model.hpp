#pragma once

#include <memory>
#include <optional>

#include "evenhand/base/message.hpp"
#include "evenhand/data/groups.hpp"
#include "evenhand/models/adjustment.hpp"
#include "evenhand/models/rule.hpp"
#include "evenhand/models/scorer.hpp"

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

/// A bound that the model's gap was fitted to meet.
struct Promise {
  std::string criterion;
  double bound = 0;
  /// The confidence with which it also holds for new people; 0 if that is not claimed.
  double certified = 0;
  /// For each of the model's groups, whether it was large enough to be held to the bound.
  std::vector<bool> counted;
  /// Whether it was met on scores from models that had not seen the rows, or else on the model's
  /// own.
  bool cross_fitted = false;
  /// Whether it stands for all the limits of a policy, of which it names the first.
  bool all_limits = false;
};

/// The one pipeline: repair, shift, score, adjust, decide. A remedy fills in some of its steps.
/// Wherever groups are numbered, one past the last stands for a group that training did not see.
struct Model {
  Task task = Task::binary;
  std::vector<std::string> group_columns;
  std::vector<Group> groups;
  /// Whether training had further groups, too small to be named.
  bool hides_groups = false;
  /// Whether those held over a fifth of its people.
  bool hides_many = false;

  std::shared_ptr<const Schema> schema;
  std::vector<Repair> repairs;
  /// A column for each group, to be taken from its rows once they are encoded; may be null.
  std::shared_ptr<const Matrix> shift;
  /// Null only until the model is trained.
  std::shared_ptr<const Scorer> scorer;
  /// It changes who is selected, and leaves the scores as they are.
  std::optional<Adjustment> adjustment;
  DecisionRule rule;
  std::optional<Promise> promise;

  /// Set if the method's own search ran out of steps, whatever became of the learner's.
  bool search_cut_short = false;
  /// What the method has to say about this fit.
  Notes notes;

  /// Whether a step of the pipeline reads the group. A group column may be a feature besides.
  bool needs_group() const;
  /// Whether it reads any of these columns, in a step of the pipeline or as a feature.
  bool reads_group(const std::vector<std::string>& columns) const;
  /// The columns that it reads, apart from groups and scores.
  std::vector<Input> inputs() const;

  /// False if it only cuts given scores, which then owe nothing to its training rows.
  bool is_fitted_to_rows() const {
    return !scorer->reads_given_scores() || rule.reads_groups() || adjustment;
  }

  ScorerContext context() const { return {task, schema, groups.size(), shift}; }
};

}  // namespace evenhand
