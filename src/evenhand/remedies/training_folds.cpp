// How training rows are cut into folds, and scored by models that have not seen them.

#include <algorithm>

#include "evenhand/base/error.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/data/time_order.hpp"
#include "evenhand/remedies/training.hpp"

namespace evenhand {

namespace {

struct CrossFit {
  using Key = MethodOptions;

  CrossFit(Training& training, const MethodOptions& options) : scores(training.size()) {
    if (training.dataset().traits().boosts) {
      scores = training.scores_by_fold(training.baseline(options), options);
      return;
    }
    std::deque<Fold>& folds = training.shuffled_folds(options);
    parallel_for(
        folds.size(),
        [&](std::size_t at) {
          Fold& fold = folds[at];
          const Buffer<double> held = fold.held_out.score(fold.training.baseline(options));
          for (std::size_t i = 0; i < held.size(); ++i) scores[fold.positions[i]] = held[i];
        },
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

}  // namespace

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
    const std::shared_ptr<const Scorer> whole = training.baseline(options).scorer;
    const Buffer<double>& scores = training.cross_fitted_scores(options);
    for (std::size_t at = 0; at < folds.size(); ++at) {
      Training& part = folds[at].training;
      part.schema_ = training.schema();
      part.inherited_ = {whole->of_fold(at),
                         take(scores, other_rows(folds[at].positions, scores.size()))};
    }
  }

  std::deque<Fold> folds;
};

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

const Buffer<double>& Training::cross_fitted_scores(const MethodOptions& options) {
  if (!dataset_->traits().trains) return baseline_scores(options);
  if (inherited_) return inherited_->cross_fitted_scores;
  return shared_state<CrossFit>(learning_options(options)).scores;
}

Buffer<double> Training::scores_by_fold(const Model& model, const MethodOptions& options) const {
  if (!model.scorer->of_fold(0)) return {};
  const std::vector<Split> splits = make_splits(options.folds, options.seed);
  Buffer<double> scores(size());
  parallel_for(splits.size(), [&](std::size_t fold) {
    const Rows& held_out = splits[fold].test;
    const Buffer<double> held =
        Subset(dataset_->cohort, dataset_->grouping, take(subset_.rows(), held_out))
            .score({.schema = model.schema, .scorer = model.scorer->of_fold(fold)});
    for (std::size_t i = 0; i < held.size(); ++i) scores[held_out[i]] = held[i];
  });
  return scores;
}

}  // namespace evenhand
