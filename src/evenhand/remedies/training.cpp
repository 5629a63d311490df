#include "evenhand/remedies/training.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/error.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/learn_schema.hpp"
#include "evenhand/data/time_order.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {

namespace {

// One half means nothing to given scores that are not probabilities. They are cut where errors
// cost least.
struct GivenScoresCut {
  using Key = Costs;

  GivenScoresCut(Training& training, const Costs& costs) {
    const Buffer<double> scores = training.features().given_scores();
    if (are_probabilities(scores, training.dataset().lower_is_positive)) {
      // The chance of the positive outcome is then 1 less the score as it was given.
      if (training.dataset().lower_is_positive)
        threshold = -costs.false_negative / (costs.false_positive + costs.false_negative);
      return;
    }
    const ScoreCurve pooled = trace_curves(scores, training.population(), {}, 1)[0];
    threshold = pooled.threshold(pooled.cheapest(costs), false);
  }

  std::optional<double> threshold;
};

struct CrossFit {
  using Key = MethodOptions;

  CrossFit(Training& training, const MethodOptions& options) : scores(training.size()) {
    std::deque<Fold>& folds = training.shuffled_folds(options);
    parallel_for(
        folds.size(), [&](std::size_t at) { folds[at].score_baseline(options, scores); },
        training.dataset().traits().thread_safe);
  }

  Buffer<double> scores;
};

struct ForwardFolds {
  using Key = int;

  ForwardFolds(Training& training, int count) {
    const std::vector<Split> splits =
        forward_splits(training.dataset(), training.subset().rows(), count);
    if (splits.empty()) {
      throw Refusal(Message("no_time_folds",
                            "Cross-validation cannot run forward: no {@time} parts the training "
                            "rows into earlier ones with more than one outcome, and later ones of "
                            "other people. Give a finer time, or leave out {@time}.")
                        .about_nobody());
    }
    for (const Split& split : splits) folds.push_back(training.make_fold(split));
    held_out = held_out_in(splits);
  }

  std::deque<Fold> folds;
  Rows held_out;
};

void require_two_outcomes(const Dataset& dataset, Values labels) {
  const double first = labels.front();
  if (std::ranges::any_of(labels, [&](double label) { return label != first; })) return;
  if (dataset.task == Task::regression) {
    throw Refusal(Message("one_outcome",
                          "The label is {} in every training row, so there is nothing to learn.",
                          first)
                      .about_nobody());
  }
  const std::size_t absent = first == 1 ? 0 : 1;
  throw Refusal(
      Message("one_outcome", "No training row has the {} outcome {}, so there is nothing to learn.",
              absent == 0 ? "negative" : "positive", quote(dataset.classes[absent].text()))
          .about_nobody());
}

}  // namespace

struct Training::BaselineFit {
  using Key = MethodOptions;

  BaselineFit(Training& training, const MethodOptions& options) {
    if (training.inherited_) {
      scorer = training.inherited_->baseline;
      return;
    }
    const FeatureTable features = training.features();
    TrainingSet rows{training.dataset().task, features,        training.labels(),
                     training.weights(),      options.learner, training.latest_baseline()};
    std::vector<Rows> held_out;
    if (training.dataset().traits().boosts) {
      for (Split& split : training.make_splits(options.folds, options.seed))
        held_out.push_back(std::move(split.test));
      rows.start = nullptr;
      rows.privacy = training.privacy();
      rows.folds = held_out;
    }
    scorer = training.dataset().learner->fit(rows);
  }

  std::shared_ptr<const Scorer> scorer;
  /// Each is filled in when it is first asked for.
  Buffer<double> scores;
  std::vector<ScoreCurve> curves;
};

struct Training::KeptFolds {
  using Key = MethodOptions;

  KeptFolds(Training& training, const MethodOptions& options) {
    for (const Split& split : training.make_splits(options.folds, options.seed))
      folds.push_back(training.make_fold(split));
    if (training.dataset().traits().boosts && !training.inherited_) hand_down(training, options);
  }

  // A fold's own cross-fitting would take as many fits again. It gets the scores of the other
  // folds' models instead. Those have seen its held-out rows, but only a few thresholds or prices
  // are fitted to the scores.
  void hand_down(Training& training, const MethodOptions& options) {
    const Scorer& whole = *training.baseline_fit(options).scorer;
    Buffer<double> scores(training.size());
    parallel_for(folds.size(), [&](std::size_t at) {
      Fold& fold = folds[at];
      fold.training.schema_ = training.schema();
      fold.training.inherited_ = {whole.of_fold(at)};
      fold.score_baseline(options, scores);
    });
    for (Fold& fold : folds)
      fold.training.inherited_->cross_fitted_scores =
          take(scores, other_rows(fold.positions, scores.size()));
  }

  std::deque<Fold> folds;
};

void Fold::score_baseline(const MethodOptions& options, Buffer<double>& scores) {
  const Buffer<double> held = held_out.score(training.baseline(learning_options(options)));
  for (std::size_t i = 0; i < held.size(); ++i) scores[positions[i]] = held[i];
}

std::vector<Split> forward_splits(const Dataset& dataset, const Rows& rows, std::size_t count) {
  std::vector<Split> splits =
      make_forward_folds(take(dataset.times, rows), take(dataset.people, rows), count);
  const auto label_at = [&](auto at) { return dataset.cohort.label.numbers[rows[at]]; };
  std::erase_if(splits, [&](const Split& split) {
    return std::ranges::adjacent_find(split.train, std::not_equal_to(), label_at) ==
           split.train.end();
  });
  return splits;
}

Training::Training(const Dataset& dataset, Rows rows)
    : dataset_(&dataset), subset_(dataset.cohort, dataset.grouping, std::move(rows)) {
  const Rows& selected = subset_.rows();
  population_ = {dataset.task, dataset.classes, selected.size(), subset_.labels(),
                 subset_.row_weights()};
  Grouping& grouping = population_.groupings.emplace_back(
      Grouping{dataset.grouping.columns, {}, take(dataset.grouping.codes, selected)});
  for (const auto code : renumber_by_appearance(grouping.codes))
    grouping.groups.push_back(dataset.grouping.groups[code]);
  population_.persons = take(dataset.people, selected);
  require_two_outcomes(dataset, labels());
}

double Training::people() const { return total_weight(population_.row_weights.people, size()); }

std::int32_t Training::find_group(std::string_view text, std::string_view option) const {
  const std::vector<Group>& all = dataset_->grouping.groups;
  const Group& named = all[evenhand::find_group(all, text, option)];
  return match_groups(population_.groupings[0].groups, {named})[0];
}

Privacy Training::privacy() const {
  Privacy all{static_cast<double>(dataset_->min_cell), population_.persons,
              population_.row_weights.people};
  if (too_few_where(all, size(), [](std::size_t) { return true; })) all.min_cell = 0;
  return all;
}

bool Training::is_small(std::size_t group) {
  if (small_.empty()) {
    const Privacy rules = privacy();
    std::vector<Headcount> counts(group_count(), Headcount(rules));
    for (std::size_t row = 0; row < size(); ++row) counts[groups()[row]].add(row);
    for (const Headcount& count : counts) small_.push_back(count.too_few());
  }
  return small_[group];
}

const std::shared_ptr<const Schema>& Training::schema() {
  if (!schema_) {
    schema_ = learn_schema(dataset_->cohort.inputs, dataset_->features, subset_.rows(),
                           population_.row_weights, privacy());
  }
  return schema_;
}

FeatureTable Training::features() { return subset_.features_for({.schema = schema()}); }

Model Training::blank_model(const MethodOptions& options) {
  // Beside given scores, features serve only a remedy that asks for them.
  static const auto kNoFeatures = std::make_shared<const Schema>();
  Model model{dataset_->task,
              dataset_->grouping.columns,
              population_.groupings[0].groups,
              false,
              false,
              dataset_->traits().trains ? schema() : kNoFeatures};
  const Costs& costs = options.costs;
  double usual = costs.false_positive / (costs.false_positive + costs.false_negative);
  if (!dataset_->traits().trains && !options.threshold && !options.capacity)
    usual = shared_state<GivenScoresCut>(costs).threshold.value_or(usual);
  model.rule.threshold = options.threshold.value_or(usual);
  model.rule.capacity = options.capacity;
  model.rule.seed = options.seed;
  return model;
}

void Training::train(Model& model, Values new_weights, const MethodOptions& options) {
  Buffer<double> targets(labels().begin(), labels().end());
  if (dataset_->traits().boosts) {
    // More trees on the same labels would fit their noise. So as much of the old weights as the new
    // ones hold throughout is given the baseline's own scores as its labels.
    double least = kInfinity;
    const auto factor = [&](std::size_t row) { return new_weights[row] / or_one(weights(), row); };
    const Rows weighed = rows_where(size(), [&](auto row) { return new_weights[row] > 0; });
    for (const auto row : weighed) least = std::min(least, factor(row));
    const Buffer<double>& scores = baseline_scores(options);
    for (const auto row : weighed)
      targets[row] = std::lerp(targets[row], scores[row], least / factor(row));
  }
  model.scorer = learn(subset_.features_for(model), targets, new_weights, options);
}

TrainingSet Training::training_set(const FeatureTable& features, Values labels, Values weights,
                                   const MethodOptions& options) {
  TrainingSet rows{dataset_->task, features, labels, weights, options.learner, latest_baseline()};
  if (!dataset_->traits().boosts) return rows;
  rows.start = baseline_fit(options).scorer.get();
  rows.privacy = privacy();
  rows.invented = features.rows() - size();
  return rows;
}

std::shared_ptr<const Scorer> Training::learn(const FeatureTable& features, Values labels,
                                              Values weights, const MethodOptions& options) {
  return dataset_->learner->fit(training_set(features, labels, weights, options));
}

Training::BaselineFit& Training::baseline_fit(const MethodOptions& options) {
  if (dataset_->traits().boosts && !inherited_)
    return shared_state<BaselineFit>(learning_options(options));
  return shared_state<BaselineFit>({.learner = options.learner});
}

Model Training::baseline(const MethodOptions& options) {
  Model model = blank_model(options);
  model.scorer = latest_baseline_ = baseline_fit(options).scorer;
  limit_false_positives(model, options);
  return model;
}

const Buffer<double>& Training::cross_fitted_scores(const MethodOptions& options) {
  if (!dataset_->traits().trains) return baseline_scores(options);
  if (inherited_) return inherited_->cross_fitted_scores;
  return shared_state<CrossFit>(learning_options(options)).scores;
}

void Training::limit_false_positives(Model& model, const MethodOptions& options) {
  if (!options.max_fpr) return;
  const bool cross_fit = dataset_->traits().overfits && shares_baseline_scores(model);
  const ScoreCurve curve = trace_curves(
      cross_fit ? cross_fitted_scores(options) : subset_.score(model), population_, {}, 1)[0];
  const std::size_t last =
      std::ranges::upper_bound(curve.negatives, *options.max_fpr * curve.negatives.back()) -
      curve.negatives.begin() - 1;
  model.rule.threshold = std::max(model.rule.threshold, curve.threshold(last, false));
}

const Buffer<double>& Training::baseline_scores(const MethodOptions& options) {
  BaselineFit& fit = baseline_fit(options);
  if (fit.scores.empty()) {
    latest_baseline_ = fit.scorer;
    fit.scores = fit.scorer->score(features());
  }
  return fit.scores;
}

const std::vector<ScoreCurve>& Training::baseline_curves(const MethodOptions& options) {
  BaselineFit& fit = baseline_fit(options);
  if (fit.curves.empty())
    fit.curves = trace_curves(baseline_scores(options), population_, groups(), group_count());
  return fit.curves;
}

Outcomes Training::outcomes(const Model& model, const MethodOptions& options) {
  Buffer<double> scores =
      shares_baseline_scores(model) ? baseline_scores(options) : subset_.score(model);
  return {subset_.decide(model, scores), std::move(scores)};
}

std::vector<Split> Training::make_splits(std::size_t count, std::uint64_t seed) const {
  Buffer<std::int32_t> strata(size());
  const bool by_label = dataset_->task != Task::regression;
  for (std::size_t row = 0; row < size(); ++row)
    strata[row] = 2 * groups()[row] + (by_label ? static_cast<int>(labels()[row]) : 0);
  return make_folds(strata, take(dataset_->people, subset_.rows()), count, seed);
}

Fold Training::make_fold(const Split& split) const {
  return {Training(*dataset_, take(subset_.rows(), split.train)),
          Subset(dataset_->cohort, dataset_->grouping, take(subset_.rows(), split.test)),
          split.test};
}

std::deque<Fold>& Training::folds(const MethodOptions& options) {
  if (dataset_->times.empty()) return shuffled_folds(options);
  return shared_state<ForwardFolds>(options.folds).folds;
}

Rows Training::validated_positions(const MethodOptions& options) {
  if (dataset_->times.empty()) return all_rows(size());
  return shared_state<ForwardFolds>(options.folds).held_out;
}

std::deque<Fold>& Training::shuffled_folds(const MethodOptions& options) {
  MethodOptions key = learning_options(options);
  if (!dataset_->traits().boosts) key.learner = {};
  return shared_state<KeptFolds>(key).folds;
}

}  // namespace evenhand
