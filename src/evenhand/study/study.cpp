#include "evenhand/study/study.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "evenhand/metrics/change.hpp"
#include "evenhand/remedies/in/convex.hpp"
#include "evenhand/study/audit_json.hpp"
#include "evenhand/study/drift.hpp"
#include "evenhand/study/model_json.hpp"

namespace evenhand {
namespace {

std::vector<std::string_view> reported_options(const Method& method, const Material& material) {
  std::vector<std::string_view> names = method.options;
  if (!material.features.empty() && !material.learner) names.emplace_back("l2");
  names.insert(names.end(), {"threshold", "capacity"});
  return names;
}

}  // namespace

MethodOptions Study::options_for(const Method& method) const {
  const Options& given = job_.options;
  MethodOptions options = given.method;
  options.method = method.name;
  if (!given.thresholds.empty()) options.threshold = given.thresholds[0];
  if (!given.lambdas.empty()) options.lambda = given.lambdas[0];
  options.penalty = penalty_kind(material_.task, options);
  return options;
}

Options Study::as_options(const MethodOptions& method) const {
  const Options defaults;
  const Method& chosen = find_method(method.method);
  Options all = job_.options;
  all.method = method;
  all.methods = {method.method};
  all.lambdas = method.lambda ? std::vector{*method.lambda} : defaults.lambdas;
  // Only this method's own options are kept.
  Options kept;
  kept.data = all.data;
  for (const OptionSpec& option : option_table()) {
    if (option.section == "Remedies" && !chosen.takes(option.name)) continue;
    for (const auto& value : option.get(all)) option.set(kept, value);
  }
  return kept;
}

Outcomes Study::score_test(const Model& model) {
  Buffer<double> scores = held_out_->score(model);
  return {held_out_->decide(model, scores), std::move(scores)};
}

Judged Study::judge(const Subjects& subjects, Outcomes outcomes, bool with_scores) const {
  const bool shown = with_scores || criterion_->basis == Criterion::Basis::scores;
  Buffer<double> withheld = shown ? Buffer<double>() : std::exchange(outcomes.scores, {});
  Audit audit = audit_outcomes(subjects, outcomes, settings_);
  if (!shown) outcomes.scores = std::move(withheld);
  return {std::move(outcomes), std::move(audit)};
}

Json Study::audit_json(const Subjects& subjects, const Judged& judged, bool curves) const {
  return evenhand::audit_json(judged.audit, subjects, settings_, curves);
}

Json Study::change_json(const Subjects& subjects, const Judged& baseline,
                        const Judged& remedy) const {
  const Values before = baseline.outcomes.decisions;
  const Values after = remedy.outcomes.decisions;
  const Costs& costs = job_.options.method.costs;
  const auto rise = [&](const Costs& prices) {
    return added_error(subjects, before, after, prices, settings_.confidence);
  };
  Json json = {{"rows", has_test() ? "test" : "training"}};
  const Interval errors = rise({});
  if (subjects.task == Task::regression) {
    json["squared_error"] = estimate_json({errors});
  } else {
    json["accuracy"] = estimate_json({{-errors.value, -errors.high, -errors.low}});
    if (job_.options.given.contains("costs")) json["cost"] = estimate_json({rise(costs)});
  }
  if (!remedy_grouping_) return json;

  const Grouping& grouping = subjects.groupings[*remedy_grouping_];
  const GroupingAudit& then = baseline.audit.groupings[*remedy_grouping_];
  const GroupingAudit& now = remedy.audit.groupings[*remedy_grouping_];
  const std::vector<GroupChange> changes = count_changes(subjects, grouping, before, after);
  for (std::size_t at = 0; at < changes.size(); ++at) {
    Json& group = json["groups"].emplace_back(group_json(grouping.groups[at]));
    group.update({{"n", number_json(std::round(now.groups[at].amount.people))},
                  {"gain", number_json(changes[at].gain)},
                  {"lose", number_json(changes[at].lose)}});
    if (subjects.task == Task::regression) continue;
    group.update({{"newly_selected", number_json(changes[at].newly_selected)},
                  {"no_longer_selected", number_json(changes[at].no_longer_selected)}});
  }
  json["levels_down"] = levels_down(*criterion_, then, now);
  for (const Gap& gap : now.gaps) {
    if (const Gap* old = then.find(gap.criterion))
      json["gaps"][std::string(gap.criterion)] = number_json(gap.value() - old->value());
  }
  return json;
}

Json Study::describe(const Model& model, const MethodOptions& options) const {
  const Method& method = find_method(options.method);
  const Options all = as_options(options);
  Json json = roomy_object();
  json.update({{"method", method.name},
               {"stage", method.stage},
               {"summary", method.summary},
               {"options", options_json(Command::fit, all, reported_options(method, material_))},
               {"needs_group", reads_group(model, job_.options.roles)},
               {"command_line", command_line(Command::fit, all)}});
  return json;
}

std::shared_ptr<const SavedModel> Study::save(const Model& model, const MethodOptions& options,
                                              const Audit& audit) {
  const Roles& roles = job_.roles();
  SavedModel saved{model,
                   {.task = roles.task,
                    .label = roles.label,
                    .score = roles.score,
                    .groups = roles.groups,
                    .bands = roles.bands,
                    .names = roles.names,
                    .weight = roles.weight,
                    .count = roles.count,
                    .id = roles.id},
                   material_.classes,
                   {},
                   profile_training(model, training_->sample(), train_, audit)};
  std::vector<std::string_view> names = reported_options(find_method(options.method), material_);
  names.insert(names.end(), {"method", "criterion", "tolerance", "scale", "seed", "costs"});
  const Options all = as_options(options);
  for (const OptionSpec& option : option_table()) {
    if (std::ranges::count(names, option.name) > 0 && !option.get(all).empty())
      saved.settings[std::string(option.name)] = option.get(all);
  }
  return std::make_shared<const SavedModel>(std::move(saved));
}

Result Study::finish(Json&& body) {
  body["split"] = {{"train", train_.rows}, {"test", test_.rows}};
  body["features"] = material_.features;
  body["remedy_grouping"] = remedy_grouping_ ? Json(*remedy_grouping_) : Json();
  return job_.finish(std::move(body), material_.classes);
}

}  // namespace evenhand
