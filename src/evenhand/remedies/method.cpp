#include "evenhand/remedies/method.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "evenhand/base/error.hpp"
#include "evenhand/base/named.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/limits.hpp"
#include "evenhand/remedies/bound.hpp"

namespace evenhand {
namespace {

double baseline_held_out_loss(Fold& fold, const MethodOptions& options) {
  return held_out_loss(fold.training.baseline(options), fold.held_out);
}

double choose_l2(Training& training, const MethodOptions& options,
                 double (*objective)(Fold&, const MethodOptions&)) {
  constexpr std::array kStrengths = {1e4, 3e3, 1e3, 300.0, 100.0, 30.0, 10.0, 3.0, 1.0, 0.1, 0.01};
  // Sampling weights scale the loss, so they scale the strengths that are worth trying.
  const double unit = total_weight(training.weights(), training.size()) /
                      total_weight(training.subjects().mass.people, training.size());
  std::deque<Fold>& folds = training.folds(options);
  std::vector<Vector> objectives(folds.size());
  parallel_for(folds.size(), [&](std::size_t fold) {
    MethodOptions trial = options;
    for (const double strength : kStrengths) {
      trial.l2 = strength * unit;
      objectives[fold].push_back(objective(folds[fold], trial));
    }
  });
  for (std::size_t fold = 1; fold < folds.size(); ++fold)
    add_scaled(objectives[0], 1, objectives[fold]);
  return unit * kStrengths[std::ranges::min_element(objectives[0]) - objectives[0].begin()];
}

}  // namespace

const Method& find_method(std::string_view name) { return find_named(methods(), name, "method"); }

std::string obstacle_to(const Method& method, const Material& material,
                        const MethodOptions& options) {
  if (method.needs.groups && material.grouping.columns.empty()) return "it needs --group";
  if (method.needs.groups && material.grouping.size() > limits::kRemedyGroups) {
    return fmt::format("it acts on at most {} groups, and there are {}", limits::kRemedyGroups,
                       count_text(material.grouping.size()));
  }
  if (method.needs.binary_label && material.task != Task::binary) return "it needs a binary label";
  if (method.needs.training && material.features.empty()) {
    return "it changes how a model is trained, and with --score nothing is trained";
  }
  return method.obstacle != nullptr ? method.obstacle(material, options) : "";
}

MethodOptions with_l2_chosen(const Method& method, Training& training, MethodOptions options) {
  if (options.l2) return options;
  if (training.material().learner || training.material().features.empty()) {
    options.l2 = MethodOptions().l2;  // not read
  } else if (method.held_out_objective != nullptr) {
    options.l2 = choose_l2(training, options, method.held_out_objective);
  } else {
    options.l2 =
        training.memo("l2", [&] { return choose_l2(training, options, baseline_held_out_loss); });
  }
  return options;
}

Model fit_method(const Method& method, Training& training, const MethodOptions& options) {
  if (method.needs.groups && training.group_count() < 2) {
    throw Refusal(fmt::format("{} needs two groups, and the training rows hold only {}.",
                              method.name, quote(training.group(0).name)));
  }
  Model model = method.fit(training, options);
  if (model.promise) check_promise(training, model, options);
  return model;
}

double held_out_loss(const Model& model, Sample& rows) {
  const auto& scorer = dynamic_cast<const LinearScorer&>(*model.scorer);
  const Buffer<double> scores = scorer.linear(rows.design_for(model));
  std::vector<Part> parts;
  parts.push_back({Design::of_column(scores),
                   standardize(take(rows.cohort().label.numbers, rows.rows()), scorer.label),
                   rows.mass().weight});
  Vector gradient;
  return MeanLoss(model.task, std::move(parts)).evaluate(Vector{1, 0}, gradient);
}

std::vector<double> evenly_spaced(double first, double last, std::size_t count) {
  std::vector<double> values;
  values.reserve(count);
  for (std::size_t at = 0; at < count; ++at)
    values.push_back(std::lerp(first, last, at / (count - 1.0)));
  return values;
}

std::vector<MethodOptions> vary(const MethodOptions& options,
                                std::optional<double> MethodOptions::* member,
                                const std::vector<double>& values) {
  if (options.*member) return {options};
  std::vector<MethodOptions> variants(values.size(), options);
  for (std::size_t at = 0; at < values.size(); ++at) variants[at].*member = values[at];
  return variants;
}

}  // namespace evenhand
