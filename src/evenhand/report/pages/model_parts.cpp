#include <fmt/core.h>

#include <algorithm>

#include "evenhand/base/text.hpp"
#include "evenhand/report/pages/sections.hpp"

namespace evenhand::report {

namespace {

std::string cut_text(double threshold) {
  if (std::isfinite(threshold)) return significant(threshold);
  return threshold > 0 ? "nobody" : "everybody";
}

std::string promise_text(const Wording& words, const ModelResult::Promise& promise) {
  std::string text = promise.all_limits
                         ? "It was fitted to meet the limits "
                         : fmt::format("It keeps the gap within {} ", significant(promise.bound));
  if (promise.certified) {
    text += fmt::format("for new people, with {} confidence.", words.confidence);
  } else if (promise.cross_fitted) {
    text +=
        "on scores that owe nothing to the rows scored; for new people the gap may differ by "
        "chance.";
  } else {
    text += "on the training rows; for new people the gap may be larger.";
  }
  std::vector<std::string> exempt;
  for (const GroupId& group : promise.exempt) exempt.push_back(group.name);
  if (!exempt.empty()) text += fmt::format(" Too small to be covered: {}.", listed(exempt));
  return text;
}

std::string fit_text(const ModelResult& model) {
  std::string text = "The fit ended";
  if (model.converged)
    text = *model.converged ? "The fit converged" : "The fit stopped before it converged";
  text += ", with a training loss of " + significant(model.loss);
  if (model.penalty > 0) text += " and a fairness penalty of " + significant(model.penalty);
  if (!std::isnan(model.l2)) text += ", at an L2 strength of " + significant(model.l2);
  return text + ".";
}

List model_facts(const Wording& words, const ModelResult& model) {
  List facts;
  if (!model.capacity.empty()) {
    facts.items.push_back(fmt::format(
        "It predicts {} for the top {}{}.", words.positive, model.capacity,
        model.cuts_by_group ? ", ranked by their margin over their group's threshold" : ""));
  } else if (!std::isnan(model.threshold) && !model.cuts_by_group) {
    facts.items.push_back(fmt::format("It predicts {} at a score of {} {}.", words.positive,
                                      cut_text(model.threshold), words.past_threshold()));
  }
  if (!std::isnan(model.adjustment_auc)) facts.items.push_back(adjustment_text(model));
  if (const auto& flip = model.flip) {
    facts.items.push_back(fmt::format("Among {}, {} becomes {} where {} is below {}.",
                                      flip->group.name, words.positive, words.negative,
                                      flip->column, significant(flip->cutoff)));
  }
  if (model.promise) facts.items.push_back(promise_text(words, *model.promise));
  if (!std::isnan(model.loss)) {
    facts.items.push_back(fit_text(model));
  } else if (model.converged == false) {
    facts.items.emplace_back("The fit stopped before it converged.");
  }
  return facts;
}

Table cuts_table(const Wording& words, const ModelResult& model) {
  Table table{{{"Group", false},
               {words.positive +
                (words.asked.lower_is_positive ? " up to a score of" : " from a score of")}}};
  for (const ModelResult::GroupCuts& group : model.thresholds) {
    std::vector<std::string> cuts;
    for (const ModelResult::Cut& cut : group.cuts) {
      cuts.push_back(cut_text(cut.threshold));
      if (group.cuts.size() > 1) cuts.back() += " for " + percent(cut.share);
    }
    table.rows.push_back({{group.name}, {join(cuts, ", ")}});
  }
  return table;
}

}  // namespace

std::string setting_text(const MethodResult& method) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : method.options) {
    const bool common = name == "l2" || name == "threshold" || name == "capacity" ||
                        (name == "floor" && value.text() == "0");
    if (common) continue;
    parts.push_back(value.kind == OptionValue::Kind::flag ? name
                                                          : name + " " + join(value.texts, " "));
  }
  return join(parts, ", ");
}

std::string adjustment_text(const ModelResult& model) {
  if (std::isnan(model.adjustment_auc)) return "";
  std::string order = "a higher score is not always selected first";
  if (!std::isnan(model.worst_selected))
    order = fmt::format("it selects some who score {} and passes over some who score {}",
                        significant(model.worst_selected), significant(model.best_refused));
  return fmt::format(
      "It never reads the group, but estimates it from the features and moves each person's bar "
      "by that estimate, so {}. The bar alone tells the groups apart with an AUC of {:.2f}.",
      order, model.adjustment_auc);
}

std::string use_of_group(const Wording& words, const MethodResult& method) {
  if (!method.needs_group) return "";
  for (const auto& column : words.asked.groups) {
    if (std::ranges::count(words.result.study->features, column) > 0)
      return fmt::format(" Here {} is one of the features, so it is needed to predict.", column);
  }
  return " It needs each person's group to predict.";
}

void add_model(Blocks& out, const Wording& words, const ModelResult& model) {
  if (List facts = model_facts(words, model); !facts.items.empty())
    out.emplace_back(std::move(facts));
  if (!model.thresholds.empty()) out.emplace_back(cuts_table(words, model));
  add_trees(out, words, model);
  if (model.main_terms.empty()) return;
  Table table{{{"Feature", false}, {"Coefficient"}, {"Per standard deviation"}}};
  for (const ModelResult::Term& term : model.main_terms) {
    table.rows.push_back({{term.name, term.group ? term.group->name : ""},
                          {significant(term.coefficient)},
                          {significant(term.effect)}});
  }
  out.emplace_back(std::move(table));
  out.emplace_back(Paragraph{
      fmt::format("The terms that move the {} most; --json has them all.", raw_score_name(words)),
      true});
}

}  // namespace evenhand::report
