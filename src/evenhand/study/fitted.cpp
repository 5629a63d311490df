#include "evenhand/study/fitted.hpp"

#include <fmt/core.h>

#include "evenhand/base/error.hpp"
#include "evenhand/base/monitor.hpp"
#include "evenhand/results/from_audit.hpp"
#include "evenhand/study/model_file/saved_model.hpp"
#include "evenhand/study/model_file/small_groups.hpp"
#include "evenhand/study/options/option_values.hpp"

namespace evenhand {

namespace {

// The options of a `fit` that gives this model. Those of other methods and learners are left out.
Options options_to_fit(const Job& job, const StudyData& data, const MethodOptions& fitted) {
  Options options = job.options;
  options.methods = {fitted.method};
  options.method = fitted;
  options.method.costs = job.options.method.costs;  // and not those that stand for an objective
  options.method.own = {};
  for (const OwnOption& own : find_method(fitted.method).options) {
    for (const auto& value : own.get(fitted.own)) own.set(options.method.own, value);
  }
  const Learner& learner = *data.dataset.learner;
  options.learner = &learner == learners().front().get() ? "" : learner.name();
  options.method.learner = {};
  for (const OwnOption& own : learner.options()) {
    for (const auto& value : own.get(fitted.learner)) own.set(options.method.learner, value);
  }
  return options;
}

// With the codes that the training file declares missing, since an export of it holds them.
std::vector<std::string> missing_values(const Job& job, const Model& model) {
  std::vector<std::string> texts = job.roles().missing;
  std::vector<std::string> columns = job.roles().groups;
  columns.push_back(job.roles().label);
  for (const Input& input : model.inputs()) columns.push_back(input.name);
  for (const std::string& name : columns) {
    const ValueLabels* labels = job.data().labels(find_column(job.data().names(), name, {}));
    if (labels == nullptr) continue;
    for (const std::string& code : labels->missing)
      texts.push_back(fmt::format("{}={}", name, code));
  }
  return texts;
}

std::vector<std::string_view> fitted_names(const StudyData& data, const MethodOptions& options) {
  std::vector<std::string_view> names = {"threshold", "capacity"};
  for (const OwnOption& own : find_method(options.method).options) names.push_back(own.name);
  for (const OwnOption& own : data.dataset.learner->options()) {
    if (own.rule.tuned) names.push_back(own.name);
  }
  return names;
}

Settings stored_settings(const Job& job, const StudyData& data, const MethodOptions& options) {
  std::vector<std::string_view> names = fitted_names(data, options);
  names.insert(names.end(), {"method", "learner", "criterion", "tolerance", "ratio",
                             "tolerance-for", "ratio-for", "effect", "min-group", "seed", "costs"});
  for (const auto& learner : learners()) {
    for (const OwnOption& own : learner->options()) {
      if (!own.rule.tuned) names.push_back(own.name);
    }
  }
  Settings settings;
  for (const auto& [name, value] : option_values(names, options_to_fit(job, data, options)))
    settings[name] = value.texts;
  return settings;
}

// All that a model file holds but its record of the training rows.
SavedModel unprofiled_model(const Job& job, const StudyData& data, const Model& model,
                            const MethodOptions& options) {
  const Roles& roles = job.roles();
  return {.model = model,
          .roles = {.task = roles.task,
                    .label = roles.label,
                    .score = roles.score,
                    .groups = roles.groups,
                    .bands = roles.bands,
                    .names = roles.names,
                    .unknown = roles.unknown,
                    .protect = roles.protect,
                    .missing = missing_values(job, model),
                    .weight = roles.weight,
                    .count = roles.count,
                    .id = roles.id,
                    .lower_is_positive = roles.lower_is_positive},
          .classes = data.dataset.classes,
          .settings = stored_settings(job, data, options)};
}

// Trees have other gaps on their own rows than on anybody else, so a later audit would find that
// the data had moved. It gets those of cross-fitted scores to compare with, or else none.
Audit unflattered(Audit audit, const Model& model, Evaluator& evaluator,
                  const MethodOptions& options) {
  Training& training = evaluator.training();
  const bool saw_all_rows = !model.promise || model.promise->certified == 0;
  Buffer<double> scores = saw_all_rows ? training.scores_by_fold(model, options) : Buffer<double>();
  if (!scores.empty()) {
    Outcomes outcomes{training.subset().decide(model, scores), std::move(scores)};
    return evaluator.judge(evaluator.data().train, std::move(outcomes), false).audit;
  }
  for (GroupingAudit& grouping : audit.groupings) grouping.gaps = grouping.pooled_gaps = {};
  return audit;
}

std::shared_ptr<const SavedModel> with_profile(SavedModel saved, Evaluator& evaluator,
                                               const MethodOptions& options, const Audit& audit,
                                               int min_cell) {
  const StudyData& data = evaluator.data();
  saved.profile = profile_training(
      saved.model, evaluator.training().subset(), data.train,
      data.dataset.traits().boosts ? unflattered(audit, saved.model, evaluator, options) : audit,
      min_cell);
  forget_small_groups(saved, audit_result(audit, data.train, data.settings, false), min_cell);
  return std::make_shared<const SavedModel>(std::move(saved));
}

}  // namespace

OptionValues fitted_options(const Job& job, const StudyData& data, const MethodOptions& options) {
  return option_values(fitted_names(data, options), options_to_fit(job, data, options));
}

MethodResult method_result(const Job& job, const StudyData& data, const Model& model,
                           const MethodOptions& options) {
  const Method& method = find_method(options.method);
  Options to_fit = options_to_fit(job, data, options);
  // Only a comparison that is blind to groups leaves these out by itself.
  for (const auto& [column, reason] : data.features_left_out) {
    if (reason == FeatureLeftOut::Reason::protected_trait) to_fit.roles.ignore.push_back(column);
  }
  return {.method = std::string(method.name),
          .stage = std::string(method.stage),
          .summary = std::string(method.summary),
          .learner = data.learner_name(),
          .options = fitted_options(job, data, options),
          .needs_group = model.reads_group(job.roles().groups),
          .command_line = command_line(Command::fit, to_fit)};
}

std::shared_ptr<const SavedModel> save_model(const Job& job, Evaluator& evaluator,
                                             const Model& model, const MethodOptions& options,
                                             const Audit& audit) {
  if (!job.options.output.empty() && audit.overall.people() < job.options.min_cell) {
    throw InputError("too_few_people",
                     "The model rests on fewer than {} people, so its file would give them away. "
                     "Lower {@min-cell} to save it all the same.",
                     job.options.min_cell);
  }
  return with_profile(unprofiled_model(job, evaluator.data(), model, options), evaluator, options,
                      audit, job.options.min_cell);
}

ModelMaker save_model_later(const Job& job, std::shared_ptr<const StudyData> data,
                            const Model& model, const MethodOptions& options) {
  // The job's sources are closed by the time that it is called.
  SavedModel saved = unprofiled_model(job, *data, model, options);
  return
      [saved = std::move(saved), data = std::move(data), options, threads = job.options.threads] {
        Monitor own{threads};
        Monitor* monitor = current_monitor() != nullptr ? current_monitor() : &own;
        if (threads > 0) monitor->threads = threads;
        const MonitorScope scope(monitor);
        Evaluator evaluator(*data);
        const Judged train =
            evaluator.judge(data->train, evaluator.training().outcomes(saved.model, options), true);
        return with_profile(saved, evaluator, options, train.audit, data->dataset.min_cell);
      };
}

}  // namespace evenhand
