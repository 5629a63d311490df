#include "evenhand/remedies/training.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "evenhand/base/error.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/base/text.hpp"

namespace evenhand {

Training::Training(const Material& material, Rows rows)
    : material_(&material), sample_(material.cohort, material.grouping, std::move(rows)) {
  const Rows& selected = sample_.rows();
  subjects_ = {material.task, material.classes, selected.size(),
               take(material.cohort.label.numbers, selected), sample_.mass()};
  Grouping& grouping = subjects_.groupings.emplace_back(
      Grouping{material.grouping.columns, {}, take(material.grouping.codes, selected)});
  for (const auto code : renumber_by_appearance(grouping.codes)) {
    grouping.groups.push_back(material.grouping.groups[code]);
  }

  const double first = subjects_.labels.front();
  if (std::ranges::any_of(subjects_.labels, [&](double label) { return label != first; })) return;
  if (material.task == Task::regression) {
    throw Refusal(
        fmt::format("The label is {} in every training row, so there is nothing to learn.", first));
  }
  throw Refusal(fmt::format("No training row has the {} outcome {}, so there is nothing to learn.",
                            first == 1 ? "negative" : "positive",
                            quote(material.classes[first == 1 ? 0 : 1].text())));
}

std::int32_t Training::find_group(std::string_view text, std::string_view option) const {
  const Grouping& all = material_->grouping;
  const Model numbering{.groups = subjects_.groupings[0].groups};
  return numbering.match_groups(all)[evenhand::find_group(all.groups, text, option)];
}

std::shared_ptr<const Encoder> Training::learn_encoder(const std::vector<Column>& inputs,
                                                       const Rows& rows) const {
  std::vector<Feature> features(material_->features.size());
  parallel_for(
      features.size(),
      [&](std::size_t at) {
        const Column& column = *std::ranges::find(inputs, material_->features[at], &Column::name);
        features[at] = learn_feature(column, rows, subjects_.mass);
      },
      rows.size() > 5000);
  return std::make_shared<const Encoder>(std::move(features));
}

Model Training::blank_model(const MethodOptions& options) {
  Model model{material_->task, material_->grouping.columns, subjects_.groupings[0].groups};
  const Costs& costs = options.costs;
  model.rule.threshold = options.threshold.value_or(costs.false_positive /
                                                    (costs.false_positive + costs.false_negative));
  model.rule.capacity = options.capacity;
  model.rule.seed = options.seed;
  if (!material_->features.empty()) {
    model.encoder =
        memo("encoder", [&] { return learn_encoder(material_->cohort.inputs, sample_.rows()); });
  } else if (!options.threshold && !options.capacity &&
             !memo("probabilities", [&] { return are_probabilities(baseline_scores(options)); })) {
    model.rule.threshold = memo("best threshold", [&] {
      const ScoreCurve pooled = trace_curves(baseline_scores(options), subjects_, {}, 1)[0];
      return pooled.threshold(pooled.cheapest(costs), false);
    });
  }
  return model;
}

Vector Training::ridge(const Encoder& encoder, const MethodOptions& options) {
  Vector factors = encoder.column_scales();
  for (double& factor : factors)
    factor = options.scale == "none" ? std::min(1e200, 1 / factor / factor) : 1;
  factors.back() = 0;
  return factors;
}

void Training::train(Model& model, Values weights, const MethodOptions& options) {
  train(model, sample_.design_for(model), labels(), weights, options);
}

void Training::train(Model& model, const Design& design, Values labels, Values weights,
                     const MethodOptions& options) {
  const Lesson lesson{material_->task, design, labels, weights, latest_baseline_.get()};
  model.scorer = material_->learner
                     ? material_->learner->fit(lesson)
                     : LinearLearner(*options.l2, ridge(*model.encoder, options)).fit(lesson);
}

Model Training::baseline(const MethodOptions& options) {
  Model model = blank_model(options);
  if (!model.encoder) return model;
  model.scorer = latest_baseline_ = memo(fmt::format("plain model {}", *options.l2), [&] {
    train(model, weights(), options);
    return model.scorer;
  });
  return model;
}

const Buffer<double>& Training::baseline_scores(const MethodOptions& options) {
  if (material_->features.empty()) return memo("given scores", [&] { return sample_.score({}); });
  return memo(fmt::format("scores {}", *options.l2),
              [&] { return sample_.score(baseline(options)); });
}

const std::vector<ScoreCurve>& Training::baseline_curves(const MethodOptions& options) {
  return memo(fmt::format("curves {}", *options.l2), [&] {
    return trace_curves(baseline_scores(options), subjects_, groups(), group_count());
  });
}

Outcomes Training::outcomes(const Model& model, const MethodOptions& options) {
  Buffer<double> scores =
      shares_baseline_scores(model) ? baseline_scores(options) : sample_.score(model);
  return {sample_.decide(model, scores), std::move(scores)};
}

void Training::forget(std::string_view method) {
  std::erase_if(memos_, [&](const auto& entry) { return entry.first.starts_with(method); });
}

Vector Training::known_coefficients() const {
  const auto* linear = dynamic_cast<const LinearScorer*>(latest_baseline_.get());
  return linear != nullptr ? linear->blocks[0] : Vector();
}

std::vector<Split> Training::make_splits(std::size_t count, std::uint64_t seed) const {
  Buffer<std::int32_t> strata(size());
  const bool by_label = material_->task != Task::regression;
  for (std::size_t row = 0; row < size(); ++row) {
    strata[row] = 2 * groups()[row] + (by_label ? static_cast<int>(labels()[row]) : 0);
  }
  return make_folds(strata, take(material_->people, sample_.rows()), count, seed);
}

Fold Training::make_fold(const Split& split) const {
  return {Training(*material_, take(sample_.rows(), split.train)),
          Sample(material_->cohort, material_->grouping, take(sample_.rows(), split.test)),
          split.test};
}

std::deque<Fold>& Training::folds(const MethodOptions& options) {
  return memo("folds", [&] {
    std::deque<Fold> all;
    for (const Split& split : make_splits(options.folds, options.seed))
      all.push_back(make_fold(split));
    return all;
  });
}

}  // namespace evenhand
