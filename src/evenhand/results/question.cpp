#include "evenhand/results/question.hpp"

#include "evenhand/base/text.hpp"

namespace evenhand {

namespace {

// The tolerance is missing from the options if a ratio has taken its place anywhere.
Policy policy_in(const OptionValues& options) {
  Policy policy{.ratio = plain_number(options["ratio"].text()),
                .effect = effect_named(options["effect"].text()),
                .min_group = plain_number(options["min-group"].text()).value_or(0),
                .tolerance_given = options.has("tolerance")};
  policy.tolerance = plain_number(options["tolerance"].text()).value_or(policy.tolerance);
  policy.tolerance_applies = policy.tolerance_given || policy.ratio.value_or(0) == 0;
  for (const std::string& text : options["tolerance-for"].texts)
    policy.own_tolerances.push_back(OwnLimit::parse("tolerance-for", text, kInfinity));
  for (const std::string& text : options["ratio-for"].texts)
    policy.own_ratios.push_back(OwnLimit::parse("ratio-for", text, 1));
  return policy;
}

}  // namespace

Question::Question(const TypedResult& result) {
  const OptionValues& options = result.options;
  if (options["task"].text() == "multiclass") task = Task::multiclass;
  if (options["task"].text() == "regression") task = Task::regression;
  label = options["label"].text();
  prediction = options["prediction"].text();
  score = options["score"].text();
  groups = options["group"].texts;
  criteria = options["criterion"].texts;
  if (criteria.empty()) criteria.emplace_back();
  seed = options["seed"].text();
  confidence = plain_number(options["confidence"].text()).value_or(kNoFigure);
  policy = policy_in(options);
  lower_is_positive = options.has("lower-is-positive");
  weighted = options.has("weight");
  has_reference = options.has("reference");
  has_capacity = options.has("capacity");
  max_fpr = plain_number(options["max-fpr"].text()).value_or(kNoFigure);
  seeks_recall = options["objective"].text() == "recall";
  if (task == Task::regression) objective = Metric::rmse;
  if (!result.study) return;
  has_test = result.study->split.test > 0;
  remedy_grouping = result.study->remedy_grouping;
  // The results of earlier versions lack the rest.
  required_groupings = result.study->required_groupings;
  if (required_groupings.empty()) required_groupings = {remedy_grouping.value_or(0)};
  if (result.study->objective != Metric::none) objective = result.study->objective;
}

}  // namespace evenhand
