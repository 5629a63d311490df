#include "evenhand/remedies/training.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/learn_schema.hpp"
#include "evenhand/models/link.hpp"
#include "evenhand/remedies/false_positive_limit.hpp"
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

void Training::limit_false_positives(Model& model, const MethodOptions& options) {
  if (!options.max_fpr) return;
  double threshold = 0;
  if (!dataset_->traits().overfits) {
    threshold = threshold_for_fpr(subset_.score(model), population_, *options.max_fpr);
  } else if (shares_baseline_scores(model)) {
    threshold = threshold_for_fpr(cross_fitted_scores(options), population_, *options.max_fpr);
  } else {
    Buffer<double> scores = subset_.score(model);
    const Buffer<double>& unseen = cross_fitted_scores(options);
    if (dataset_->traits().boosts) {
      // New people's scores spread as the cross-fitted ones do, plus what the further trees add.
      const Buffer<double>& seen = baseline_scores(options);
      for (std::size_t row = 0; row < size(); ++row)
        scores[row] = logistic(logit(scores[row]) - logit(seen[row]) + logit(unseen[row]));
    }
    threshold = threshold_for_fpr(scores, unseen, population_, *options.max_fpr);
  }
  model.rule.threshold = std::max(model.rule.threshold, threshold);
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

}  // namespace evenhand
