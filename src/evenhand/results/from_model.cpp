#include "evenhand/results/from_model.hpp"

#include "evenhand/base/text.hpp"
#include "evenhand/results/from_audit.hpp"

#include <cmath>

namespace evenhand {

namespace {

void describe_rule(const Model& model, const Roles& roles, ModelResult& result) {
  // An infinite threshold says who is selected, whichever way the scores run.
  const auto as_given = [&](double threshold) {
    return std::isinf(threshold) ? threshold : rising(roles, threshold);
  };
  const DecisionRule& rule = model.rule;
  if (rule.capacity) {
    result.capacity = rule.capacity->text();
  } else if (!model.adjustment) {
    result.threshold = as_given(rule.threshold);
  }
  result.cuts_by_group = !rule.group_cuts.empty();
  for (std::size_t group = 0; group < rule.group_cuts.size(); ++group) {
    result.thresholds.push_back({id_of(model.groups[group])});
    for (const Cut& cut : rule.group_cuts[group])
      result.thresholds.back().cuts.push_back({as_given(cut.threshold), cut.share});
  }
  if (rule.flip)
    result.flip = {id_of(model.groups[rule.flip->group]), rule.flip->column, rule.flip->cutoff};
  if (const auto& adjustment = model.adjustment) {
    result.adjustment_auc = adjustment->reveals_group;
    if (adjustment->lowest_selected < adjustment->highest_refused) {
      result.worst_selected = as_given(adjustment->lowest_selected);
      result.best_refused = as_given(adjustment->highest_refused);
    }
  }
  if (!model.promise) return;
  result.promise = {model.promise->criterion,     model.promise->bound,
                    model.promise->certified > 0, {},
                    model.promise->cross_fitted,  model.promise->all_limits};
  for (std::size_t group = 0; group < model.groups.size(); ++group) {
    if (!model.promise->counted[group])
      result.promise->exempt.push_back(id_of(model.groups[group]));
  }
}

}  // namespace

ModelResult model_result(const Model& model, const Roles& roles) {
  ScorerSummary scorer = model.scorer->describe(model.context());
  ModelResult result{scorer.converged, scorer.loss, scorer.penalty, scorer.l2};
  if (model.search_cut_short) result.converged = false;
  if (model.task == Task::binary) describe_rule(model, roles, result);
  for (const ScorerSummary::Term& term : scorer.main_terms) {
    result.main_terms.push_back({term.name, term.coefficient, term.effect, term.share});
    if (term.group) result.main_terms.back().group = id_of(model.groups[*term.group]);
  }
  result.coefficients = {std::move(scorer.coefficients)};
  for (std::size_t group = 0; group < scorer.group_coefficients.size(); ++group) {
    result.group_coefficients.emplace_back(
        join(level_texts(model.groups[group].values), ","),
        Named<double>{std::move(scorer.group_coefficients[group])});
  }
  for (std::size_t group = 0; group < scorer.group_offsets.size(); ++group)
    result.group_offsets.push_back({id_of(model.groups[group]), scorer.group_offsets[group]});
  result.trees = scorer.trees;
  result.features = std::move(scorer.features);
  result.intercept = scorer.intercept;
  return result;
}

}  // namespace evenhand
