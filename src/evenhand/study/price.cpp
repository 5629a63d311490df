#include "evenhand/study/price.hpp"

#include <nlohmann/json.hpp>

#include "evenhand/base/error.hpp"
#include "evenhand/metrics/change.hpp"
#include "evenhand/study/audit_json.hpp"
#include "evenhand/study/cross_validation.hpp"

namespace evenhand {
namespace {

Subjects labelled_rows(Task task, const Sample& rows) {
  return {
      task, {}, rows.rows().size(), take(rows.cohort().label.numbers, rows.rows()), rows.mass()};
}

// 1 where nothing is lost, even if there was nothing to lose.
double price_ratio(double cost, double yardstick) {
  return cost == yardstick ? 1 : cost / yardstick;
}

}  // namespace

double held_out_squared_error(const Model& model, Sample& rows) {
  return mean_error(labelled_rows(Task::regression, rows), rows.score(model), {});
}

Prices::Prices(Study& study, const Method& method, std::vector<double> alphas)
    : study_(study), method_(method) {
  // A certified rule is not the best under its bound, and has no such price.
  if (method.pricing.objective == nullptr ||
      (study.options_for(method).certify && method.stage == "post"))
    return;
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

double Prices::error(const Model& model, Sample& rows) const {
  if (!model.promise) return held_out_squared_error(model, rows);
  return mean_error(labelled_rows(model.task, rows), rows.decide(model, rows.score(model)),
                    study_.options_for(method_).costs);
}

Prices::Priced Prices::price(double alpha) {
  Training& training = study_.training();
  Priced priced{alpha};
  try {
    priced.options = with_l2_chosen(
        method_, training, method_.pricing.at_share(training, study_.options_for(method_), alpha));
    const Model model = fit_method(method_, training, priced.options);
    priced.objective = method_.pricing.objective(training, model, priced.options);
    if (study_.has_test()) priced.test_error = error(model, study_.test_sample());
  } catch (const Refusal&) {
    if (alpha == 1) throw;
  }
  return priced;
}

double& Prices::yardstick(const MethodOptions& options) {
  const auto [entry, added] = yardsticks_.try_emplace(*options.l2);
  if (added) {
    Training& training = study_.training();
    const MethodOptions unbounded = method_.pricing.at_share(training, options, 1);
    entry->second =
        method_.pricing.objective(training, fit_method(method_, training, unbounded), unbounded);
  }
  return entry->second;
}

void Prices::consider(const Model& model, const MethodOptions& options) {
  if (model.promise && !priced_.empty()) {
    yardstick(options) =
        std::min(yardstick(options), method_.pricing.objective(study_.training(), model, options));
  }
}

double Prices::of(const Model& model, const MethodOptions& options) {
  if (priced_.empty()) return kMissing;
  return price_ratio(method_.pricing.objective(study_.training(), model, options),
                     yardstick(options));
}

Json Prices::json(bool cross_validated) {
  std::vector<Vector> fold_errors;
  if (cross_validated && !priced_.empty()) {
    std::vector<MethodOptions> variants;
    variants.reserve(priced_.size());
    for (const Priced& entry : priced_)
      variants.push_back(std::isnan(entry.objective) ? priced_[0].options : entry.options);
    fold_errors.assign(variants.size(), Vector(variants[0].folds, kMissing));
    cross_validate(method_, study_.training(), variants,
                   [&](std::size_t variant, std::size_t fold, const Model& model, Sample& rows) {
                     if (!std::isnan(priced_[variant].objective))
                       fold_errors[variant][fold] = error(model, rows);
                   });
  }
  Json all = Json::array();
  for (std::size_t at = 1; at < priced_.size(); ++at) {
    const Priced& entry = priced_[at];
    const Priced& unbounded = priced_[0];
    const double train =
        entry.alpha == 1 ? 1 : price_ratio(entry.objective, yardstick(unbounded.options));
    Json& json = all.emplace_back(
        Json{{"alpha", entry.alpha},
             {"train", number_json(train)},
             {"test", number_json(price_ratio(entry.test_error, unbounded.test_error))}});
    if (std::isnan(entry.objective)) json["reason"] = "no model was found that meets this bound";
    if (!fold_errors.empty())
      json["validation"] = number_json(
          price_ratio(total_weight(fold_errors[at], 0), total_weight(fold_errors[0], 0)));
    json["strength"] =
        number_json(entry.options.lambda.value_or(entry.options.bound.value_or(kMissing)));
  }
  return all;
}

}  // namespace evenhand
