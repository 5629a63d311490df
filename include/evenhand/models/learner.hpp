#pragma once

#include <memory>
#include <span>
#include <vector>

#include "evenhand/base/option.hpp"
#include "evenhand/data/privacy.hpp"
#include "evenhand/models/scorer.hpp"

namespace evenhand {

/// What a learner is given to fit.
struct TrainingSet {
  Task task;
  const FeatureTable& features;
  /// 0 or 1, or real values.
  Values labels;
  /// Empty if all are 1.
  Values weights;
  /// Holds the struct behind the learner's `options`.
  const OwnOptions& options;
  /// A scorer that this learner fitted to similar rows, as a starting point; may be null.
  const Scorer* start = nullptr;

  // The rest is given to a learner that `boosts`.

  /// Whose the rows are. The last `invented` are nobody's.
  Privacy privacy;
  std::size_t invented = 0;
  /// If there is no `start`: for each fold, the rows that it holds out.
  std::span<const Rows> folds;

  std::size_t real_rows() const { return features.rows() - invented; }
};

/// What the rest of the library may assume of a learner. The defaults are safe for any.
struct LearnerTraits {
  /// False if it only passes on the scores that were given.
  bool trains = true;
  /// If false, it and its scorers are called only on the thread that started the command.
  bool thread_safe = false;
  /// Its scores of its own training rows are no guide to new people, so bounds are cross-fitted.
  bool overfits = true;
  /// It reads its rows through `encode`, which applies a model's shift.
  bool encodes = false;
  /// Its scorers can go into a model file.
  bool saves = false;
  /// A fit is costly, so it is shared. Without a `start`, its scorer is the mean of one for each
  /// fold, and those serve cross-validation too. With one, it only adds to it, and takes labels
  /// between 0 and 1.
  bool boosts = false;
};

class Learner {
 public:
  virtual ~Learner() = default;

  virtual std::shared_ptr<const Scorer> fit(const TrainingSet& rows) const = 0;
  virtual LearnerTraits traits() const { return {}; }

  // The rest is for a learner in the table of `learners`.

  virtual std::string_view name() const { return ""; }
  virtual std::vector<OwnOption> options() const { return {}; }

  /// The settings among which cross-validation is to choose, in the order in which they are best
  /// fitted; none if `given` leaves nothing open. `mean_weight` is that of one person.
  virtual std::vector<OwnOptions> settings_to_try(const OwnOptions& /*given*/,
                                                  double /*mean_weight*/) const {
    return {};
  }

  /// Reads what `Scorer::save` wrote. Throws an `InputError` that says what is wrong with it.
  virtual std::shared_ptr<const Scorer> load(const Json& /*state*/,
                                             const ScorerContext& /*model*/) const {
    return nullptr;
  }
};

/// The learners that have a name, from the simplest on.
std::span<const std::shared_ptr<const Learner>> learners();

/// Adds a row to that table. Call it before anything else in the library.
void add_learner(std::shared_ptr<const Learner> learner);

}  // namespace evenhand
