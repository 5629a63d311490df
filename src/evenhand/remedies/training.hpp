#pragma once

#include <deque>
#include <memory>

#include "evenhand/data/headcount.hpp"
#include "evenhand/data/split.hpp"
#include "evenhand/metrics/slice.hpp"
#include "evenhand/models/learner.hpp"
#include "evenhand/models/subset.hpp"
#include "evenhand/remedies/kept_states.hpp"
#include "evenhand/remedies/method_options.hpp"
#include "evenhand/remedies/post/score_curve.hpp"

namespace evenhand {

/// What every set of training rows drawn from one cohort has in common.
struct Dataset {
  Task task = Task::binary;
  Classes classes;
  /// Copies share it, since they differ only in their learner.
  std::shared_ptr<Cohort> shared_cohort = std::make_shared<Cohort>();
  Cohort& cohort = *shared_cohort;
  /// The groups that remedies act on; everybody is one group if there are none.
  Grouping grouping;
  /// If a remedy must hold for each of several columns, their groups; `grouping` is then their
  /// intersection.
  std::vector<Grouping> column_groupings;
  /// From `number_people`.
  Buffer<std::int32_t> people;
  /// Each row's rank in time, from `rank_times`; empty unless the study runs forward in time.
  Buffer<std::int32_t> times;
  std::vector<std::string> features;
  std::shared_ptr<const Learner> learner;
  /// The fewest people on whom a figure of a model may rest.
  int min_cell = 0;
  /// Whether the given scores have been negated.
  bool lower_is_positive = false;

  LearnerTraits traits() const { return learner->traits(); }
};

/// At most `count` folds of `rows` that run forward in time. Each trains on more than one outcome.
std::vector<Split> forward_splits(const Dataset& dataset, const Rows& rows, std::size_t count);

/// Of the options, all that the baseline's scorer and its folds may depend on.
inline MethodOptions learning_options(const MethodOptions& options) {
  return {.seed = options.seed, .folds = options.folds, .learner = options.learner};
}

struct Fold;

/// One set of training rows, with the work that methods fitted to it can share. It sees no other
/// row of the cohort. Not thread-safe: parallel work goes to different folds.
class Training {
 public:
  /// Refuses rows that hold only one outcome.
  Training(const Dataset& dataset, Rows rows);

  const Dataset& dataset() const { return *dataset_; }
  Subset& subset() { return subset_; }
  /// The rows' labels, weights and one grouping, whose groups are numbered as in the models.
  const Population& population() const { return population_; }

  std::size_t size() const { return population_.rows; }
  double people() const;
  Values labels() const { return population_.labels; }
  Values weights() const { return population_.row_weights.weight; }
  Codes groups() const { return population_.groupings[0].codes; }
  std::size_t group_count() const { return population_.groupings[0].size(); }
  const Group& group(std::size_t number) const { return population_.groupings[0].groups[number]; }
  /// The number of the group that a user named in `option`; `group_count()` if it has no row here.
  std::int32_t find_group(std::string_view text, std::string_view option) const;

  /// Each group's confusion table under these decisions; with none, nobody is selected.
  std::vector<Confusion> tally(Values decisions) const {
    return tally_decisions(size(), groups(), group_count(), labels(), decisions,
                           population_.row_weights);
  }

  /// What may rest on these rows. If they are too few even together, nothing can be hidden.
  Privacy privacy() const;
  /// Whether a group has too few people for a figure of its own. A method must treat it as it does
  /// a group that training did not see, since a model file leaves it out.
  bool is_small(std::size_t group);

  /// What these rows show of the features, and the rows as a learner sees them.
  const std::shared_ptr<const Schema>& schema();
  FeatureTable features();

  /// A model with the groups, the schema and the plain decision rule, and no scorer yet.
  Model blank_model(const MethodOptions& options);

  /// Fits the scorer of `model` to these rows under other weights.
  void train(Model& model, Values weights, const MethodOptions& options);
  /// Fits the learner to these rows in any form, followed by any that are invented.
  std::shared_ptr<const Scorer> learn(const FeatureTable& features, Values labels, Values weights,
                                      const MethodOptions& options);
  /// What `learn` gives the learner.
  TrainingSet training_set(const FeatureTable& features, Values labels, Values weights,
                           const MethodOptions& options);

  /// The model with no remedy, fitted once for each setting of the learner, and its scores on
  /// these rows.
  Model baseline(const MethodOptions& options);
  const Buffer<double>& baseline_scores(const MethodOptions& options);
  /// Each row's score from the baseline of a fold that has not seen it. Given scores are their own.
  const Buffer<double>& cross_fitted_scores(const MethodOptions& options);
  /// The same for a model that was fitted to these rows and has a scorer for each fold. Else empty.
  Buffer<double> scores_by_fold(const Model& model, const MethodOptions& options) const;
  /// Raises the model's threshold as far as `max_fpr` needs, if that is given.
  void limit_false_positives(Model& model, const MethodOptions& options);
  /// Each group's curve under the baseline's own scores.
  const std::vector<ScoreCurve>& baseline_curves(const MethodOptions& options);
  /// The baseline that was last asked for, from which other fits start; null before any.
  const Scorer* latest_baseline() const { return latest_baseline_.get(); }
  /// Whether the model scores these rows as that baseline does.
  bool shares_baseline_scores(const Model& model) const { return model.scorer == latest_baseline_; }

  /// The model's scores and decisions on these rows.
  Outcomes outcomes(const Model& model, const MethodOptions& options);

  /// Stratified by group and label; the rows of one person stay together.
  std::vector<Split> make_splits(std::size_t count, std::uint64_t seed) const;
  Fold make_fold(const Split& split) const;
  /// The folds of `options` on which models are judged, kept for reuse. With times they run
  /// forward, and the earliest rows are held out in none.
  std::deque<Fold>& folds(const MethodOptions& options);
  /// Folds that hold out every row once, for cross-fitting. Without times they are `folds`.
  std::deque<Fold>& shuffled_folds(const MethodOptions& options);
  /// Where the rows that some of `folds` holds out stand among these rows, rising.
  Rows validated_positions(const MethodOptions& options);

  /// One method's state on these rows, made by `State(training, key)`; see `KeptStates`.
  template <class State>
  State& method_state(const typename State::Key& key = {}) {
    return method_states_.get<State>(*this, key);
  }
  void forget_method_states() { method_states_.clear(); }

  /// The same for a state that serves every method, and is never forgotten.
  template <class State>
  State& shared_state(const typename State::Key& key = {}) {
    return shared_states_.get<State>(*this, key);
  }

 private:
  struct BaselineFit;
  struct KeptFolds;
  /// What a fold takes over from the rows that it was cut from, where the learner `boosts`.
  struct Inherited {
    std::shared_ptr<const Scorer> baseline;
    Buffer<double> cross_fitted_scores;
  };

  BaselineFit& baseline_fit(const MethodOptions& options);

  const Dataset* dataset_;
  Subset subset_;
  Population population_;
  std::shared_ptr<const Schema> schema_;
  std::shared_ptr<const Scorer> latest_baseline_;
  std::optional<Inherited> inherited_;
  std::vector<bool> small_;
  KeptStates shared_states_;
  KeptStates method_states_;
};

struct Fold {
  Training training;
  Subset held_out;
  /// Where the held-out rows stand among the rows that were split.
  Rows positions;
};

}  // namespace evenhand
