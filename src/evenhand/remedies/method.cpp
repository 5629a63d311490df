#include "evenhand/remedies/method.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "evenhand/base/error.hpp"
#include "evenhand/base/named.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/limits.hpp"
#include "evenhand/remedies/bound.hpp"

namespace evenhand {

const OwnOption* Method::find_option(std::string_view option) const {
  const auto found = std::ranges::find(options, option, &OwnOption::name);
  return found == options.end() ? nullptr : &*found;
}

const Method& find_method(std::string_view name) { return find_named(methods(), name, "method"); }

Policy policy_of(const MethodOptions& options) {
  return {options.tolerance,
          options.tolerance_applies(),
          options.ratio,
          effect_named(options.effect),
          static_cast<double>(options.min_group),
          options.tolerance_given,
          options.own_tolerances,
          options.own_ratios};
}

Policy policy_of(const MethodOptions& options, const std::vector<std::string>& columns,
                 const Criterion& criterion) {
  return policy_of(options).applied_to(columns, criterion.name);
}

std::vector<const Criterion*> criteria_of(const MethodOptions& options) {
  std::vector<const Criterion*> all = {&find_criterion(options.criterion)};
  for (const std::string& name : options.further_criteria) all.push_back(&find_criterion(name));
  return all;
}

Obstacle obstacle_to(const Method& method, const Dataset& dataset, const MethodOptions& options) {
  if (method.needs.groups && dataset.grouping.columns.empty()) return phrase("it needs {@group}");
  if (method.needs.groups && dataset.grouping.size() > limits::kRemedyGroups) {
    return phrase("it acts on at most {} groups, and there are {}", limits::kRemedyGroups,
                  count_text(dataset.grouping.size()));
  }
  if (method.needs.binary_label && dataset.task != Task::binary)
    return phrase("it needs a binary label");
  if (method.needs.training && !dataset.traits().trains)
    return phrase("it changes how a model is trained, and with {@score} nothing is trained");
  if (method.obstacle == nullptr) return std::nullopt;
  return method.obstacle(dataset, options);
}

Model fit_method(const Method& method, Training& training, const MethodOptions& options) {
  if (method.needs.groups && training.group_count() < 2) {
    throw Refusal(Message("one_group", "{} needs two groups, and the training rows hold only {}.",
                          method.name, GroupNames{{&training.group(0).name, 1}})
                      .about_nobody());
  }
  Model model = method.fit(training, options);
  for (std::size_t group = 0; group < training.group_count(); ++group) {
    const bool has_own_figures = model.scorer->reads_groups() ||
                                 (model.rule.flip && std::cmp_equal(model.rule.flip->group, group));
    if (!has_own_figures || !training.is_small(group)) continue;
    throw Refusal(Message("group_too_small",
                          "{} would treat {} apart, and it has fewer than {} training people. "
                          "Merge it with {@names}, or lower {@min-cell}.",
                          method.name, GroupNames{{&training.group(group).name, 1}},
                          training.dataset().min_cell)
                      .about_nobody());
  }
  for (const Feature& feature : model.schema->features()) {
    if (!feature.withheld) continue;
    model.notes.push_back(Message("feature_withheld",
                                  "{} is not used: it tells fewer than {} training people apart "
                                  "from the rest. {@min-cell} 0 keeps it.",
                                  quote(feature.name), training.dataset().min_cell)
                              .about_nobody());
  }
  if (!model.promise && !training.shares_baseline_scores(model))
    training.limit_false_positives(model, options);
  if (model.promise && !model.promise->all_limits) check_promise(training, model, options);
  return model;
}

double strength_of(const Method& method, const MethodOptions& options) {
  const OwnOption* option = method.find_option(method.strength.option);
  if (option == nullptr) return kMissing;
  const std::vector<std::string> texts = option->get(options.own);
  return texts.empty() ? kMissing : plain_number(texts[0]).value_or(kMissing);
}

std::vector<double> evenly_spaced(double first, double last, std::size_t count) {
  std::vector<double> values;
  values.reserve(count);
  for (std::size_t at = 0; at < count; ++at)
    values.push_back(std::lerp(first, last, at / (count - 1.0)));
  return values;
}

}  // namespace evenhand
