#include "evenhand/results/question.hpp"

#include "evenhand/base/text.hpp"

namespace evenhand {

Question::Question(const TypedResult& result) {
  const OptionValues& options = result.options;
  if (options["task"].text() == "multiclass") task = Task::multiclass;
  if (options["task"].text() == "regression") task = Task::regression;
  label = options["label"].text();
  prediction = options["prediction"].text();
  score = options["score"].text();
  groups = options["group"].texts;
  criterion = options["criterion"].text();
  tolerance = options["tolerance"].text();
  seed = options["seed"].text();
  confidence = plain_number(options["confidence"].text()).value_or(kNoFigure);
  policy = {.tolerance = plain_number(tolerance).value_or(policy.tolerance),
            .tolerance_applies = !tolerance.empty(),
            .ratio = plain_number(options["ratio"].text()),
            .effect = effect_named(options["effect"].text()),
            .min_group = plain_number(options["min-group"].text()).value_or(0)};
  lower_is_positive = options.has("lower-is-positive");
  weighted = options.has("weight");
  has_reference = options.has("reference");
  unit_costs = options["costs"].text() == "1,1";
  if (!result.study) return;
  has_test = result.study->split.test > 0;
  remedy_grouping = result.study->remedy_grouping;
}

}  // namespace evenhand
