#include "evenhand/study/commands/price.hpp"

#include "evenhand/base/error.hpp"
#include "evenhand/metrics/change.hpp"
#include "evenhand/models/held_out.hpp"
#include "evenhand/remedies/tuning.hpp"
#include "evenhand/stats/quantiles.hpp"
#include "evenhand/study/cross_validation.hpp"

namespace evenhand {
namespace {

// 1 where nothing is lost, even if there was nothing to lose.
double price_ratio(double cost, double yardstick) {
  return cost == yardstick ? 1 : cost / yardstick;
}

}  // namespace

Prices::Prices(Evaluator& evaluator, const Method& method, std::vector<double> alphas)
    : evaluator_(evaluator), method_(method) {
  if (!method.has_price(evaluator.data().dataset, evaluator.data().options_for(method))) return;
  if (alphas.empty()) alphas = {0.5, 0.1, 0.01};
  priced_.push_back(price(1));
  for (const double alpha : alphas) priced_.push_back(price(alpha));
  // A model that meets a smaller alpha meets a larger one too.
  for (Priced& entry : priced_) {
    for (const Priced& other : priced_) {
      if (other.alpha < entry.alpha && other.objective < entry.objective - kRoundoff)
        entry = {entry.alpha, other.options, other.objective, other.test_error};
    }
  }
  double& least = yardstick(priced_[0].options);
  least = std::min(least, priced_[0].objective);
}

double Prices::error(const Model& model, Subset& rows) const {
  if (!model.promise) return held_out_squared_error(model, rows);
  const Population people{model.task, {}, rows.rows().size(), rows.labels(), rows.row_weights()};
  return mean_error(people, rows.decide(model, rows.score(model)), evaluator_.data().options.costs);
}

Prices::Priced Prices::price(double alpha) {
  Training& training = evaluator_.training();
  Priced priced{alpha};
  try {
    priced.options = with_learner_tuned(
        method_, training,
        method_.pricing.at_share(training, evaluator_.data().options_for(method_), alpha));
    const Model model = fit_method(method_, training, priced.options);
    priced.objective = method_.pricing.objective(training, model, priced.options);
    if (evaluator_.data().has_test()) priced.test_error = error(model, evaluator_.test_rows());
  } catch (const Refusal&) {
    if (alpha == 1) throw;
  }
  return priced;
}

double& Prices::yardstick(const MethodOptions& options) {
  for (auto& [setting, objective] : yardsticks_) {
    if (setting == options.learner) return objective;
  }
  Training& training = evaluator_.training();
  const MethodOptions unbounded = method_.pricing.at_share(training, options, 1);
  const Model model = fit_method(method_, training, unbounded);
  return yardsticks_
      .emplace_back(options.learner, method_.pricing.objective(training, model, unbounded))
      .second;
}

void Prices::consider(const Model& model, const MethodOptions& options) {
  if (model.promise && !priced_.empty()) {
    yardstick(options) = std::min(yardstick(options),
                                  method_.pricing.objective(evaluator_.training(), model, options));
  }
}

double Prices::of(const Model& model, const MethodOptions& options) {
  if (priced_.empty()) return kMissing;
  return price_ratio(method_.pricing.objective(evaluator_.training(), model, options),
                     yardstick(options));
}

std::vector<PriceResult> Prices::results(bool cross_validated) {
  std::vector<Vector> fold_errors;
  if (cross_validated && !priced_.empty()) {
    std::vector<MethodOptions> variants;
    variants.reserve(priced_.size());
    for (const Priced& entry : priced_)
      variants.push_back(std::isnan(entry.objective) ? priced_[0].options : entry.options);
    fold_errors.assign(variants.size(),
                       Vector(evaluator_.training().folds(variants[0]).size(), kMissing));
    cross_validate(method_, evaluator_.training(), variants,
                   [&](std::size_t variant, std::size_t fold, const Model& model, Subset& rows) {
                     if (!std::isnan(priced_[variant].objective))
                       fold_errors[variant][fold] = error(model, rows);
                   });
  }
  std::vector<PriceResult> all;
  for (std::size_t at = 1; at < priced_.size(); ++at) {
    const Priced& entry = priced_[at];
    const Priced& unbounded = priced_[0];
    const double train =
        entry.alpha == 1 ? 1 : price_ratio(entry.objective, yardstick(unbounded.options));
    PriceResult price{entry.alpha, train, price_ratio(entry.test_error, unbounded.test_error)};
    if (std::isnan(entry.objective)) price.reason = "no model was found that meets this bound";
    if (!fold_errors.empty())
      price.validation =
          price_ratio(total_weight(fold_errors[at], 0), total_weight(fold_errors[0], 0));
    price.strength = strength_of(method_, entry.options);
    all.push_back(std::move(price));
  }
  return all;
}

}  // namespace evenhand
