#include "evenhand/remedies/in/convex.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/remedies/in/pair_penalty.hpp"
#include "evenhand/remedies/method.hpp"
#include "evenhand/stats/roots.hpp"

namespace evenhand {
namespace {

constexpr double kLargestLambda = 1e9;

// One solver walks the whole path, each solution starting from the last. All are kept.
class ConvexPath {
 public:
  ConvexPath(Training& training, const MethodOptions& options)
      : scale_(label_scale(training.material().task, training.labels(), training.weights())),
        newton_(make_solver(training, options)) {}

  const Solution& at(double l2, double lambda) {
    const auto known = solutions_.find({l2, lambda});
    if (known != solutions_.end()) return known->second;
    Solution solution = newton_.solve(l2, lambda);
    if (lambda == 0) first_slopes_[l2] = newton_.penalty_slope();
    return solutions_[{l2, lambda}] = std::move(solution);
  }

  /// sqrt(f(0) / f(lambda)). For one squared difference and a quadratic loss it is exactly linear
  /// in lambda, and otherwise nearly, so secants find their way along it in a step or two.
  double tightness(double l2, double lambda) {
    return std::sqrt(at(l2, 0).summary.penalty / std::max(1e-300, at(l2, lambda).summary.penalty));
  }

  /// The derivative of `tightness` at lambda 0; 0 if there is no penalty to speak of.
  double first_slope(double l2) {
    const double penalty = at(l2, 0).summary.penalty;
    return penalty > 1e-20 ? -first_slopes_[l2] / (2 * penalty) : 0;
  }

  /// The lambdas solved so far, rising.
  std::vector<double> solved(double l2) const {
    std::vector<double> lambdas;
    for (const auto& [key, solution] : solutions_) {
      if (key.first == l2) lambdas.push_back(key.second);
    }
    return lambdas;
  }

  const Moments& scale() const { return scale_; }
  const Vector& group_shares() const { return group_shares_; }

 private:
  Newton make_solver(Training& training, const MethodOptions& options) {
    const Task task = training.material().task;
    const Model blank = training.blank_model(options);
    const Design design = training.sample().design_for(blank);
    Buffer<double> labels = standardize(training.labels(), scale_);
    const auto penalty = std::make_shared<const Symmetric>(pair_penalty(
        penalty_kind(task, options),
        {task, design, labels, training.weights(), training.groups(), training.group_count()},
        options.separate));
    std::vector<Part> parts;
    if (options.separate) {
      const double total = total_weight(training.weights(), training.size());
      for (const Rows& rows :
           rows_by_code(all_rows(training.size()), training.groups(), training.group_count())) {
        parts.push_back({design.take(rows), take(labels, rows), take(training.weights(), rows)});
        group_shares_.push_back(total_weight(parts.back().weights, rows.size()) / total);
        if (task == Task::binary && moments(parts.back().labels, {}).deviation == 0) {
          throw Refusal(
              fmt::format("--separate: all training rows of {} have one outcome, so it can have no "
                          "model of its own.",
                          quote(training.group(parts.size() - 1).name)));
        }
      }
    } else {
      parts.push_back({design, std::move(labels), training.subjects().mass.weight});
    }
    return {MeanLoss(task, std::move(parts)), Training::ridge(*blank.encoder, options), penalty,
            training.known_coefficients()};
  }

  Moments scale_;
  Vector group_shares_;
  Newton newton_;
  std::map<std::pair<double, double>, Solution> solutions_;
  std::map<double, double> first_slopes_;
};

ConvexPath& convex_path(Training& training, const MethodOptions& options) {
  return training.memo(fmt::format("convex {} {}", options.penalty, options.separate),
                       [&] { return ConvexPath(training, options); });
}

Model fit_convex(Training& training, const MethodOptions& options) {
  ConvexPath& path = convex_path(training, options);
  const Solution& solution = path.at(*options.l2, options.lambda.value_or(1));
  Model model = training.blank_model(options);
  auto scorer = std::make_shared<LinearScorer>();
  scorer->task = model.task;
  scorer->label = path.scale();
  scorer->summary = solution.summary;
  const std::size_t columns = model.encoder->layout().columns();
  for (auto from = solution.coefficients.begin(); from != solution.coefficients.end();
       from += columns) {
    scorer->blocks.emplace_back(from, from + columns);
  }
  if (options.separate) {
    Vector pooled(columns);
    for (std::size_t group = 0; group < scorer->blocks.size(); ++group) {
      add_scaled(pooled, path.group_shares()[group], scorer->blocks[group]);
    }
    scorer->blocks.push_back(std::move(pooled));
  }
  model.scorer = std::move(scorer);
  return model;
}

// The root of the penalty is a gap in the score's own units. The points bring it down in even
// steps, to a hundredth, which puts them where the curve bends whatever the scale of lambda.
std::vector<double> place_lambdas(Training& training, const MethodOptions& given,
                                  std::size_t count) {
  MethodOptions options = given;
  options.lambda = 0;
  const double l2 = *with_l2_chosen(find_method("convex"), training, options).l2;
  ConvexPath& path = convex_path(training, options);
  double slope = path.first_slope(l2);
  if (!(slope > 0)) return evenly_spaced(0, 1, count);
  std::vector<double> lambdas = {0};
  double tightness = 1;
  for (const double left : evenly_spaced(1, 0.01, count)) {
    if (left == 1) continue;
    const double last = lambdas.back();
    const double aimed = std::max(last + (1 / left - tightness) / slope, 1.05 * last);
    const double lambda = *plain_number(fmt::format("{:.3g}", aimed));
    if (!(lambda <= kLargestLambda)) break;
    const double reached = path.tightness(l2, lambda);
    if (reached > tightness) slope = (reached - tightness) / (lambda - last);
    tightness = reached;
    lambdas.push_back(lambda);
  }
  return lambdas;
}

MethodOptions convex_at_share(Training& training, MethodOptions options, double alpha) {
  options.lambda = 0;
  if (alpha >= 1) return options;
  options = with_l2_chosen(find_method("convex"), training, options);
  const double l2 = *options.l2;
  ConvexPath& path = convex_path(training, options);
  const double slope = path.first_slope(l2);
  if (!(slope > 0)) return options;

  // Past a share of 1e-12 the objective is within a millionth of its limit.
  const double target = 1 / std::sqrt(std::max(alpha, 1e-12));
  const auto shortfall = [&](double lambda) {
    const double miss = path.tightness(l2, lambda) / target - 1;
    return std::abs(miss) < 1e-8 + 1e-16 * target * target ? 0 : miss;
  };
  double low = 0;
  double high = kInfinity;
  for (const double lambda : path.solved(l2)) {
    if (shortfall(lambda) < 0) low = lambda;
    if (shortfall(lambda) >= 0) high = std::min(high, lambda);
  }
  while (std::isinf(high)) {
    const double reached = path.tightness(l2, low);
    const double aimed = reached > 1 ? low * (target - 1) / (reached - 1) : (target - 1) / slope;
    const double lambda = std::min(kLargestLambda, std::max(1.1 * aimed, 1.1 * low));
    (shortfall(lambda) >= 0 || lambda == kLargestLambda ? high : low) = lambda;
  }
  options.lambda = shortfall(high) <= 0 || low >= high ? high : find_root(shortfall, low, high);
  return options;
}

std::string convex_obstacle(const Material& material, const MethodOptions& options) {
  if (material.learner) return "it works only with logistic and linear regression";
  if (material.task == Task::regression && options.penalty == "hybrid") {
    return "--penalty hybrid needs a binary label; use group or individual";
  }
  return "";
}

}  // namespace

std::string penalty_kind(Task task, const MethodOptions& options) {
  if (!options.penalty.empty()) return options.penalty;
  return task == Task::regression ? "group" : "hybrid";
}

double held_out_penalty(const Model& model, Sample& rows, const MethodOptions& options) {
  const auto& scorer = dynamic_cast<const LinearScorer&>(*model.scorer);
  const Design scores = Design::of_column(scorer.linear(rows.design_for(model)));
  const Buffer<double> labels =
      standardize(take(rows.cohort().label.numbers, rows.rows()), scorer.label);
  const Buffer<std::int32_t> groups = take(rows.grouping().codes, rows.rows());
  const PairedRows paired{model.task,         scores, labels,
                          rows.mass().weight, groups, rows.grouping().size()};
  return std::max(0.0, pair_penalty(penalty_kind(model.task, options), paired, false).diagonal(0));
}

Method convex_method() {
  return {.name = "convex",
          .stage = "in",
          .summary =
              "Trains the model to give like scores to people with like outcomes, whatever their "
              "group.",
          .options = {"penalty", "lambda", "separate"},
          .fit = fit_convex,
          .obstacle = convex_obstacle,
          .variants =
              [](Training& training, const MethodOptions& options) {
                if (options.lambda) return std::vector{options};
                const std::vector<double> lambdas = place_lambdas(training, options, 11);
                return vary(options, &MethodOptions::lambda,
                            {lambdas.begin() + (lambdas.size() > 1 ? 1 : 0), lambdas.end()});
              },
          .strength = {"lambda",
                       [](Training&, MethodOptions& options, double lambda) {
                         options.lambda = lambda;
                       },
                       place_lambdas},
          .pricing = {[](Training&, const Model& model, const MethodOptions&) {
                        return dynamic_cast<const LinearScorer&>(*model.scorer).summary.objective();
                      },
                      convex_at_share},
          .held_out_objective =
              [](Fold& fold, const MethodOptions& options) {
                const Model model = fit_convex(fold.training, options);
                return held_out_loss(model, fold.held_out) +
                       options.lambda.value_or(1) * held_out_penalty(model, fold.held_out, options);
              }};
}

}  // namespace evenhand
