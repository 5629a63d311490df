#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "evenhand/data/split.hpp"
#include "evenhand/metrics/slice.hpp"
#include "evenhand/models/linear.hpp"
#include "evenhand/models/model.hpp"
#include "evenhand/remedies/method_options.hpp"
#include "evenhand/remedies/post/score_curve.hpp"

namespace evenhand {

/// What every training set drawn from one cohort has in common.
struct Material {
  Task task = Task::binary;
  Classes classes;
  Cohort cohort;
  /// The groups that remedies act on; everybody is one group if there are none.
  Grouping grouping;
  /// From `number_people`.
  Buffer<std::int32_t> people;
  /// Empty if the models post-process the cohort's score.
  std::vector<std::string> features;
  /// The user's own learner; null for logistic or linear regression.
  std::shared_ptr<const Learner> learner;

  bool thread_safe() const { return !learner || learner->thread_safe(); }
};

struct Fold;

/// One set of training rows, with the work that methods fitted to it can share. It sees no other
/// row of the cohort. Not thread-safe: parallel work goes to different folds.
class Training {
 public:
  /// Refuses rows that hold only one outcome.
  Training(const Material& material, Rows rows);

  const Material& material() const { return *material_; }
  Sample& sample() { return sample_; }
  /// The rows' labels, mass and one grouping, whose groups are numbered as in the models.
  const Subjects& subjects() const { return subjects_; }
  std::size_t size() const { return subjects_.rows; }
  Values labels() const { return subjects_.labels; }
  Values weights() const { return subjects_.mass.weight; }
  Codes groups() const { return subjects_.groupings[0].codes; }
  std::size_t group_count() const { return subjects_.groupings[0].size(); }
  const Group& group(std::size_t number) const { return subjects_.groupings[0].groups[number]; }
  /// The number of the group that a user named; `group_count()` if it has no row here.
  std::int32_t find_group(std::string_view text, std::string_view option) const;
  /// Each group's confusion table under these decisions; with none, nobody is selected.
  std::vector<Confusion> tally(Values decisions) const {
    return tally_decisions(size(), groups(), group_count(), labels(), decisions, subjects_.mass);
  }

  /// A model with the groups, the encoder and the plain decision rule, and no scorer yet.
  Model blank_model(const MethodOptions& options);
  std::shared_ptr<const Encoder> learn_encoder(const std::vector<Column>& inputs,
                                               const Rows& rows) const;
  /// Each column's factor in the L2 term.
  static Vector ridge(const Encoder& encoder, const MethodOptions& options);

  /// Fits the scorer of `model` to these rows under other weights, or to other rows.
  void train(Model& model, Values weights, const MethodOptions& options);
  void train(Model& model, const Design& design, Values labels, Values weights,
             const MethodOptions& options);
  /// The model with no remedy, fitted once for each L2 strength, and its scores on these rows.
  Model baseline(const MethodOptions& options);
  const Buffer<double>& baseline_scores(const MethodOptions& options);
  /// Each group's curve under those scores.
  const std::vector<ScoreCurve>& baseline_curves(const MethodOptions& options);
  /// Whether the model scores these rows as the baseline does.
  bool shares_baseline_scores(const Model& model) const { return model.scorer == latest_baseline_; }
  /// The model's scores and decisions on these rows.
  Outcomes outcomes(const Model& model, const MethodOptions& options);
  /// The coefficients of a baseline that has been fitted already, as a start; else none.
  Vector known_coefficients() const;

  /// Stratified by group and label; the rows of one person stay together.
  std::vector<Split> make_splits(std::size_t count, std::uint64_t seed) const;
  Fold make_fold(const Split& split) const;
  /// The folds of `options`, kept for reuse.
  std::deque<Fold>& folds(const MethodOptions& options);

  /// The value stored under `key`, made on first use.
  template <class Make>
  auto& memo(const std::string& key, const Make& make) {
    using Value = decltype(make());
    std::shared_ptr<void>& slot = memos_[key];
    if (!slot) slot = std::make_shared<Value>(make());
    return *static_cast<Value*>(slot.get());
  }
  /// Frees what is stored under keys that start with a method's name.
  void forget(std::string_view method);

 private:
  const Material* material_;
  Sample sample_;
  Subjects subjects_;
  std::shared_ptr<const Scorer> latest_baseline_;
  std::map<std::string, std::shared_ptr<void>> memos_;
};

struct Fold {
  Training training;
  Sample held_out;
  /// Where the held-out rows stand among the rows that were split.
  Rows positions;
};

}  // namespace evenhand
