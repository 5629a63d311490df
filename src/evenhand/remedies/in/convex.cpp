#include <algorithm>

#include "evenhand/base/declare_option.hpp"
#include "evenhand/models/held_out.hpp"
#include "evenhand/models/linear/linear_learner.hpp"
#include "evenhand/remedies/in/boosted_path.hpp"
#include "evenhand/remedies/in/convex_path.hpp"
#include "evenhand/remedies/in/lambda_steps.hpp"
#include "evenhand/remedies/in/pair_penalty.hpp"
#include "evenhand/remedies/tuning.hpp"

namespace evenhand {

namespace {

struct ConvexOptions {
  std::string penalty;
  /// A fit takes the first. Only a frontier is given several.
  std::vector<double> lambdas;
  bool separate = false;

  double lambda() const { return lambdas.empty() ? 1 : lambdas[0]; }
  bool operator==(const ConvexOptions&) const = default;
};

void set_lambda(Training& /*training*/, MethodOptions& options, double lambda) {
  options.own.edit<ConvexOptions>().lambdas = {lambda};
}

double l2_of(const MethodOptions& options) {
  return options.learner.get<LinearOptions>().l2.value();
}

ConvexPath& convex_path(Training& training, const MethodOptions& options) {
  const auto& own = options.own.get<ConvexOptions>();
  return training.method_state<ConvexPath>(
      {own.penalty, own.separate, options.learner.get<LinearOptions>().scale});
}

BoostedPath& boosted_path(Training& training, const MethodOptions& options) {
  return training.method_state<BoostedPath>(
      {options.own.get<ConvexOptions>().penalty, learning_options(options)});
}

bool is_boosted(const Dataset& dataset) { return dataset.traits().boosts; }

// The options at lambda 0, with the L2 strength that is best there.
MethodOptions without_penalty(Training& training, MethodOptions options) {
  set_lambda(training, options, 0);
  return with_learner_tuned(find_method(options.method), training, options);
}

Model fit_convex(Training& training, const MethodOptions& options) {
  Model model = training.blank_model(options);
  const double lambda = options.own.get<ConvexOptions>().lambda();
  if (is_boosted(training.dataset())) {
    model.scorer = boosted_path(training, options).scorer_at(lambda);
  } else {
    model.scorer = convex_path(training, options).scorer_at(l2_of(options), lambda);
  }
  return model;
}

std::vector<double> place_lambdas(Training& training, const MethodOptions& options,
                                  std::size_t count) {
  if (is_boosted(training.dataset())) return boosted_path(training, options).spread_lambdas(count);
  const double l2 = l2_of(without_penalty(training, options));
  return convex_path(training, options).spread_lambdas(l2, count);
}

std::vector<MethodOptions> convex_variants(Training& training, const MethodOptions& options) {
  // Each lambda takes trees of its own, where a linear fit starts from the last.
  const std::size_t tried = is_boosted(training.dataset()) ? 4 : 10;
  if (!options.own.get<ConvexOptions>().lambdas.empty()) return {options};
  std::vector<double> lambdas = place_lambdas(training, options, tried + 1);
  // The first is 0, which is the baseline.
  if (lambdas.size() > 1) lambdas.erase(lambdas.begin());
  std::vector<MethodOptions> variants;
  for (const double lambda : lambdas) set_lambda(training, variants.emplace_back(options), lambda);
  return variants;
}

MethodOptions convex_at_share(Training& training, MethodOptions options, double alpha) {
  set_lambda(training, options, 0);
  if (alpha >= 1) return options;
  options = without_penalty(training, options);
  const double lambda = convex_path(training, options).lambda_for_share(l2_of(options), alpha);
  set_lambda(training, options, lambda);
  return options;
}

double convex_objective(Training& /*training*/, const Model& model,
                        const MethodOptions& /*options*/) {
  return as_linear(model.scorer.get())->summary.objective();
}

// Over all pairs of the rows.
double held_out_penalty(const Model& model, Subset& rows, const MethodOptions& options) {
  const RawScores raw = *model.scorer->raw_scores(rows.features_for(model));
  const Design scores = Design::of_column(raw.values);
  const Buffer<double> labels = labels_on_scale(raw, rows);
  const Buffer<std::int32_t> groups = take(rows.grouping().codes, rows.rows());
  const PairedRows paired{
      model.task, scores, labels, rows.row_weights().weight, groups, rows.grouping().size()};
  const std::string& kind = options.own.get<ConvexOptions>().penalty;
  return std::max(0.0, pair_penalty(kind, paired, false).diagonal(0));
}

double penalized_held_out_loss(Fold& fold, const MethodOptions& options) {
  const Model model = fit_convex(fold.training, options);
  const double lambda = options.own.get<ConvexOptions>().lambda();
  return *held_out_loss(model, fold.held_out) +
         lambda * held_out_penalty(model, fold.held_out, options);
}

Obstacle convex_obstacle(const Dataset& dataset, const MethodOptions& options) {
  if (dataset.learner != linear_learner() && !is_boosted(dataset))
    return phrase("it works only with Evenhand's own learners");
  if (is_boosted(dataset) && options.own.get<ConvexOptions>().separate)
    return phrase("{@separate} needs {@learner} linear");
  if (dataset.task == Task::regression && options.own.get<ConvexOptions>().penalty == "hybrid")
    return phrase("{@penalty} hybrid needs a binary label; use group or individual");
  return std::nullopt;
}

void choose_penalty(const Dataset& dataset, MethodOptions& options) {
  std::string& penalty = options.own.edit<ConvexOptions>().penalty;
  if (penalty.empty()) penalty = dataset.task == Task::regression ? "group" : "hybrid";
}

}  // namespace

Method convex_method() {
  return {.name = "convex",
          .stage = "in",
          .summary =
              "Trains the model to give like scores to people with like outcomes, whatever their "
              "group.",
          .options = {own_option("penalty", "NAME", &ConvexOptions::penalty,
                                 "convex: hybrid unless the label is real, then group.",
                                 {.choices = {"individual", "group", "hybrid"}}),
                      own_option(
                          "lambda", "X", &ConvexOptions::lambdas,
                          "convex: the penalty's strength; 1 unless tuned. frontier takes several.",
                          {0, kLargestLambda}),
                      own_option("separate", "", &ConvexOptions::separate,
                                 "convex: one model for each group.")},
          .fit = fit_convex,
          .obstacle = convex_obstacle,
          .fill_defaults = choose_penalty,
          .variants = convex_variants,
          .strength = {"lambda", set_lambda, place_lambdas},
          .pricing = {convex_objective, convex_at_share,
                      // Boosting stops short of the optimum, of which a price would speak.
                      [](const Dataset& dataset, const MethodOptions& /*options*/) {
                        return !is_boosted(dataset);
                      }},
          .held_out_objective = penalized_held_out_loss,
          .held_out_penalty = held_out_penalty,
          .best_when_linear = true};
}

}  // namespace evenhand
