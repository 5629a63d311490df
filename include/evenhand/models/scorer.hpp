#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "evenhand/base/json.hpp"
#include "evenhand/data/roles.hpp"
#include "evenhand/models/feature_effect.hpp"
#include "evenhand/models/feature_table.hpp"

namespace evenhand {

/// Scores on the scale on which a model adds up its features' effects.
struct RawScores {
  /// The log odds; or for a real label, (prediction - `label_mean`) / `label_deviation`.
  Buffer<double> values;
  double label_mean = 0;
  double label_deviation = 1;
};

/// What a result shows of a scorer, in the features' and the label's own units. A scorer leaves
/// out whatever it does not have.
struct ScorerSummary {
  struct Term {
    std::string name;
    double coefficient = 0;
    /// How far the raw score moves over one standard deviation of the term.
    double effect = 0;
    /// The share of the training rows on which it rests, or NaN if that is all of them. A report
    /// hides a term that rests on few, and so one that does not say.
    double share = 0;
    /// For a scorer that has a model for each group.
    std::optional<std::size_t> group;
  };
  using Coefficients = std::vector<std::pair<std::string, double>>;

  /// Whether the search for the best fit met its own test; nothing if that is not known.
  std::optional<bool> converged;
  /// The terms of the training objective.
  double loss = kMissing;
  double penalty = kMissing;
  double l2 = kMissing;
  std::vector<Term> main_terms;
  Coefficients coefficients;
  /// In their place, one set for each of the model's groups.
  std::vector<Coefficients> group_coefficients;
  /// What the model's shift adds to the raw score of each of its groups.
  std::vector<double> group_offsets;

  /// For a model of trees: their number, and its features from the most important on.
  std::optional<std::size_t> trees;
  std::vector<FeatureEffect> features;
  /// If those have steps: the mean raw score, to which they are added.
  double intercept = kMissing;
};

class Scorer;

/// The model that a scorer is part of.
struct ScorerContext {
  Task task = Task::binary;
  std::shared_ptr<const Schema> schema;
  std::size_t groups = 0;
  std::shared_ptr<const Matrix> shift;
  /// While a file is read: the reverse of `save_scorer`, for a scorer that is made of others.
  std::function<std::shared_ptr<const Scorer>(const Json&)> load_scorer;
};

/// A fitted function from features to scores. It may be made of other scorers.
class Scorer {
 public:
  virtual ~Scorer() = default;

  /// For each row, the probability of the positive class, or the prediction in the label's units.
  virtual Buffer<double> score(const FeatureTable& table) const = 0;

  /// Nothing if it has no such scale.
  virtual std::optional<RawScores> raw_scores(const FeatureTable& /*table*/) const { return {}; }

  /// Column i holds each feature's contribution for row i. They add up to the row's raw score less
  /// the mean of the training rows'. Nothing if it cannot tell.
  virtual std::optional<Matrix> contributions(const FeatureTable& /*table*/) const { return {}; }

  virtual ScorerSummary describe(const ScorerContext& /*model*/) const { return {}; }

  /// For a learner that `boosts`: the part of it that has not seen this fold's rows, if it has one.
  virtual std::shared_ptr<const Scorer> of_fold(std::size_t /*fold*/) const { return nullptr; }

  /// Whether it reads `FeatureTable::groups`, and whether it reads `given_scores`.
  virtual bool reads_groups() const { return false; }
  virtual bool reads_given_scores() const { return false; }

  /// The name of the learner or the method whose `load` reads what `save` writes. Empty if it
  /// cannot go into a model file.
  virtual std::string_view kind() const { return ""; }
  virtual void save(Json& /*state*/) const {}
};

/// A scorer's kind and state. Throws an `InputError` if it has no kind.
Json save_scorer(const Scorer& scorer);

}  // namespace evenhand
