#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "evenhand/base/error.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/split.hpp"
#include "evenhand/metrics/scan.hpp"
#include "evenhand/stats/quantiles.hpp"
#include "evenhand/study/audit_json.hpp"
#include "evenhand/study/deployment.hpp"
#include "evenhand/study/drift.hpp"

namespace evenhand {
namespace {

// What the user did not say, a saved model does, as far as this file has its columns.
void inherit_options(Job& job) {
  const SavedModel& saved = *job.supplied.model;
  Roles& roles = job.roles();
  const auto present = [&](const std::string& name) {
    return has_column(job.data().names(), name);
  };
  if (job.options.given.contains("task") && roles.task != saved.roles.task)
    throw InputError("--task is not the model's task.");
  roles.task = saved.roles.task;
  for (const auto role : {&Roles::label, &Roles::weight, &Roles::count, &Roles::id}) {
    if ((roles.*role).empty() && present(saved.roles.*role)) roles.*role = saved.roles.*role;
  }
  if (roles.groups.empty())
    std::ranges::copy_if(saved.roles.groups, std::back_inserter(roles.groups), present);
  if (roles.groups.empty() && !saved.roles.groups.empty() && !job.options.scan) {
    find_column(job.data().names(), saved.roles.groups[0], "With no --group, the model's is used");
  }
  for (const auto list : {&Roles::bands, &Roles::names}) {
    const std::vector<std::string> own = roles.*list;
    for (const auto& text : saved.roles.*list) {
      const std::string column = fold(split_assignment(text, "", saved.roles.groups).column);
      const auto about_it = [&](const std::string& other) {
        return fold(split(other, '=')[0]) == column;
      };
      const bool used =
          std::ranges::any_of(roles.groups, about_it) || (list == &Roles::names && present(column));
      if (used && std::ranges::none_of(own, about_it)) (roles.*list).push_back(text);
    }
  }
  for (const OptionSpec& option : option_table()) {
    const auto stored = saved.settings.find(std::string(option.name));
    if (stored == saved.settings.end() || stored->second.empty() ||
        job.options.given.contains(option.name))
      continue;
    const bool usable_criterion =
        option.name == "criterion" &&
        (!roles.label.empty() || !find_criterion(stored->second[0]).needs_label);
    if (usable_criterion || option.name == "tolerance") option.set(job.options, stored->second[0]);
  }
}

void check_audit_options(const Job& job) {
  const Roles& roles = job.options.roles;
  const bool scored = job.supplied.model || !roles.score.empty();
  if (roles.prediction.empty() && !scored)
    throw InputError(
        "audit needs the decisions: give --prediction COL, --score COL or --model FILE.");
  if (!roles.prediction.empty() && job.supplied.model)
    throw InputError("Give --prediction or --model, not both.");
  if (roles.groups.empty() && !job.options.scan)
    throw InputError("audit needs a column of groups: give --group COL.");
  if (roles.groups.empty() && job.options.gate) throw InputError("--gate needs --group.");
  if ((job.options.method.capacity || !job.options.thresholds.empty()) &&
      (!roles.prediction.empty() || roles.task != Task::binary)) {
    throw InputError(
        "--threshold and --capacity turn the scores of a binary task into decisions: use them with "
        "--score or --model, without --prediction.");
  }
  if (roles.task == Task::multiclass && scored)
    throw InputError("--task multiclass takes --prediction, not scores.");
  if (job.options.scan && roles.task != Task::binary && roles.label.empty())
    throw InputError("--scan needs --label for this task.");
}

// One way of turning the scores into decisions.
struct Decided {
  Json description;
  Buffer<double> decisions;
};

std::vector<Decided> decide_all(Job& job, const Cohort& cohort, const Deployment* deployment) {
  if (!cohort.prediction.name.empty()) return {{{}, cohort.prediction.numbers}};
  const Grouping grouping = deployment != nullptr ? deployment->group(cohort) : Grouping();
  const Sample sample(cohort, grouping, all_rows(cohort.rows));
  const Buffer<double>& scores = cohort.score.numbers;
  Model model = deployment != nullptr ? deployment->model()
                                      : Model{.task = job.roles().task,
                                              .rule = {.capacity = job.options.method.capacity}};

  std::vector<Decided> all;
  for (const double threshold : job.options.thresholds) {
    if (deployment != nullptr) model = deployment->at_threshold(threshold);
    model.rule.threshold = threshold;
    all.push_back({{{"threshold", threshold}}, sample.decide(model, scores)});
  }
  if (!all.empty()) return all;
  if (model.task == Task::regression) return {{{}, scores}};
  if (model.rule.capacity) {
    const double people = total_weight(cohort.mass.people, cohort.rows);
    if (deployment != nullptr) deployment->check_places(people);
    if (cohort.mass.sampled())
      job.note(
          "With --weight, the capacity is taken as a share of the rows, and that share of the "
          "total weight is selected.");
    return {{{{"capacity", model.rule.capacity->text()},
              {"places", number_json(model.rule.capacity->places(people))}},
             sample.decide(model, scores)}};
  }
  if (deployment != nullptr) return {{{}, sample.decide(model, scores)}};
  if (are_probabilities(scores))
    return {{{{"threshold", model.rule.threshold}}, sample.decide(model, scores)}};
  if (job.options.method.criterion == "auc_parity" && !job.options.scan)
    return std::vector<Decided>(1);
  const auto [least, most] = std::ranges::minmax(scores);
  throw InputError(
      fmt::format("Column {} runs from {} to {}, so it is not a probability and 0.5 means nothing. "
                  "Give --threshold or --capacity.",
                  quote(cohort.score.name), least, most));
}

Json scan_json(Job& job, const Cohort& cohort, const std::vector<Input>& inputs,
               const Subjects& subjects, Values decisions, const AuditSettings& settings) {
  constexpr std::size_t kBins = 12;
  std::vector<const Column*> sources;
  for (const Column& column : cohort.groups) sources.push_back(&column);
  for (const auto& name : job.usable_features(cohort, inputs, all_rows(cohort.rows))) {
    if (std::ranges::count(cohort.groups, name, &Column::name) == 0)
      sources.push_back(&cohort.input(name));
  }
  std::vector<Binned> columns(sources.size());
  parallel_for(columns.size(),
               [&](std::size_t at) { columns[at] = bin_column(*sources[at], kBins); });
  const Scan scan = scan_subgroups(subjects, decisions, columns, number_people(cohort.ids),
                                   find_criterion(job.options.method.criterion), settings);
  const Names names(job.roles().names);
  Json subgroups = Json::array();
  for (const Finding& finding : scan.confirmed) {
    Json conditions = Json::array();
    std::vector<std::string> texts;
    for (const auto& [column, first, last] : finding.conditions) {
      texts.push_back(columns[column].describe(first, last, names));
      conditions.push_back({{"column", columns[column].name}, {"text", texts.back()}});
    }
    subgroups.push_back({{"name", join(texts, " and ")},
                         {"conditions", std::move(conditions)},
                         {"metric", finding.metric},
                         {"n", number_json(finding.people)},
                         {"confirming_n", number_json(finding.confirming_people)},
                         {"inside", estimate_json(finding.inside)},
                         {"outside", estimate_json(finding.outside)},
                         {"excess", estimate_json({finding.excess})}});
  }
  return {{"metrics", scan.metrics},
          {"columns", columns.size()},
          {"tested", scan.tested},
          {"subgroups", std::move(subgroups)}};
}

// Scores each batch as it is read, so that features are never all in memory.
struct BatchScorer {
  const Deployment& deployment;
  const SavedModel& saved;
  bool keep_inputs;
  InputTally inputs{saved};
  UnseenCounts unseen;

  InOrder digest(Cohort& batch) {
    if (batch.rows == 0) return {};
    InputTally tally(saved);
    tally.add(batch);
    UnseenCounts counts;
    const Grouping grouping = deployment.group(batch);
    Sample sample(batch, grouping, all_rows(batch.rows));
    batch.score = {batch.score.name.empty() ? "score" : batch.score.name, true,
                   deployment.score(sample, counts)};
    const auto& flip = deployment.model().rule.flip;
    std::erase_if(batch.inputs, [&](const Column& input) {
      return !keep_inputs && !(flip && flip->column == input.name);
    });
    return [this, tally, counts] {
      inputs.add(tally);
      for (const auto& [feature, count] : counts) unseen[feature] += count;
    };
  }
};

int gate_status(const Audit& audit, std::string_view criterion, int status) {
  for (const GroupingAudit& grouping : audit.groupings) {
    const Verdict verdict = grouping.find(criterion)->verdict;
    if (verdict == Verdict::exceeds) status = 3;
    if (verdict == Verdict::inconclusive && status == 0) status = 4;
  }
  return status;
}

}  // namespace

Result audit(Job& job) {
  const SavedModel* saved = job.supplied.model.get();
  if (saved != nullptr) inherit_options(job);
  check_audit_options(job);
  job.resolve();
  const Criterion& criterion = job.choose_criterion(!job.roles().label.empty(),
                                                    saved != nullptr || !job.roles().score.empty());

  Roles roles = job.roles();
  if (!job.options.scan) roles.id.clear();
  GatherPlan plan;
  std::optional<Deployment> deployment;
  std::optional<BatchScorer> scorer;
  if (saved != nullptr) {
    deployment.emplace(job).add_needed_roles(roles);
    scorer.emplace(BatchScorer{*deployment, *saved, job.options.scan});
    plan = {deployment->model().inputs(), false,
            [&](Cohort& batch) { return scorer->digest(batch); }};
  } else if (job.options.scan) {
    plan.inputs = choose_features(roles, job.data().names(), job.notes);
  } else {
    plan.condensed = roles.score.empty() && roles.task != Task::regression;
  }
  Cohort cohort = job.read(roles, plan).cohort;
  const Subjects subjects =
      job.make_subjects(cohort, job.roles().groups, saved != nullptr ? saved->classes : Classes());
  std::vector<Decided> rules = decide_all(job, cohort, deployment ? &*deployment : nullptr);
  AuditSettings settings =
      job.audit_settings(subjects, subjects.labels.empty() ? rules[0].decisions : subjects.labels,
                         subjects.mass.weight);

  Json body;
  int status = 0;
  for (Decided& rule : rules) {
    // What scores show is the same at every threshold, and is given once.
    const bool first = settings.compare_curves = &rule == rules.data();
    Outcomes outcomes{std::move(rule.decisions)};
    if (first) outcomes.scores = std::move(cohort.score.numbers);
    const Audit found = audit_outcomes(subjects, outcomes, settings);
    if (job.options.gate && (first || criterion.basis != Criterion::Basis::scores))
      status = gate_status(found, criterion.name, status);
    job.check_score_direction(found, subjects.classes);
    Json json = audit_json(found, subjects, settings, first);
    if (rule.description.is_object()) json.update(rule.description);
    if (first) body = json;
    if (rules.size() > 1) body["thresholds"].push_back(std::move(json));
    if (first && job.options.scan)
      body["scan"] = scan_json(job, cohort, plan.inputs, subjects, outcomes.decisions, settings);
    if (first && scorer)
      body["drift"] = scorer->inputs.compare(subjects, found, settings.confidence);
  }
  if (scorer) deployment->note_unseen(scorer->unseen);
  Result result = job.finish(std::move(body), subjects.classes);
  result.status = status;
  return result;
}

}  // namespace evenhand
