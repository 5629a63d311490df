#include "evenhand/remedies/tuning.hpp"

#include <algorithm>

#include "evenhand/base/parallel.hpp"
#include "evenhand/models/held_out.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {

namespace {

using FoldObjective = double (*)(Fold&, const MethodOptions&);

double baseline_objective(Fold& fold, const MethodOptions& options) {
  const Model model = fold.training.baseline(options);
  if (const auto loss = held_out_loss(model, fold.held_out)) return *loss;
  return held_out_squared_error(model, fold.held_out);
}

std::vector<OwnOptions> open_settings(const Training& training, const MethodOptions& options) {
  const double mean_weight = total_weight(training.weights(), training.size()) / training.people();
  return training.dataset().learner->settings_to_try(options.learner, mean_weight);
}

OwnOptions best_setting(Training& training, const MethodOptions& options, FoldObjective objective) {
  const std::vector<OwnOptions> settings = open_settings(training, options);
  std::deque<Fold>& folds = training.folds(options);
  std::vector<Vector> objectives(folds.size());
  parallel_for(
      folds.size(),
      [&](std::size_t fold) {
        MethodOptions trial = options;
        for (const OwnOptions& setting : settings) {
          trial.learner = setting;
          objectives[fold].push_back(objective(folds[fold], trial));
        }
      },
      training.dataset().traits().thread_safe);
  Vector& totals = objectives[0];
  for (std::size_t fold = 1; fold < folds.size(); ++fold) add_scaled(totals, 1, objectives[fold]);
  return settings[std::ranges::min_element(totals) - totals.begin()];
}

struct BaselineTuning {
  using Key = MethodOptions;

  BaselineTuning(Training& training, const MethodOptions& options)
      : best(best_setting(training, options, baseline_objective)) {}

  OwnOptions best;
};

}  // namespace

MethodOptions with_learner_tuned(const Method& method, Training& training, MethodOptions options) {
  if (training.dataset().learner->settings_to_try(options.learner, 1).empty()) return options;
  if (method.held_out_objective != nullptr) {
    options.learner = best_setting(training, options, method.held_out_objective);
  } else {
    options.learner = training.shared_state<BaselineTuning>(learning_options(options)).best;
  }
  return options;
}

}  // namespace evenhand
