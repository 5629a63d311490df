#include <algorithm>

#include "evenhand/analyses/scan.hpp"
#include "evenhand/base/error.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/remedies/method.hpp"
#include "evenhand/results/from_audit.hpp"
#include "evenhand/stats/quantiles.hpp"
#include "evenhand/study/commands/deployment.hpp"
#include "evenhand/study/judging.hpp"
#include "evenhand/study/reading.hpp"

namespace evenhand {

namespace {

// One way of turning the scores into decisions.
struct Decided {
  Buffer<double> decisions;
  double threshold = kNoFigure;
  std::string capacity;
  double places = kNoFigure;
};

// `deployment` is null unless a saved model is audited.
std::vector<Decided> decide_all(const Job& job, RunLog& log, const Cohort& cohort,
                                const Deployment* deployment) {
  if (!cohort.prediction.name.empty()) return {{cohort.prediction.numbers}};
  const Buffer<double>& scores = cohort.score.numbers;
  if (job.roles().task == Task::regression) return {{scores}};

  const Grouping grouping = deployment != nullptr ? deployment->group(cohort) : Grouping();
  const Subset everybody(cohort, grouping, all_rows(cohort.rows));
  Model model{.rule = {.capacity = job.options.method.capacity}};
  if (deployment != nullptr) model = deployment->model();

  std::vector<Decided> all;
  for (const double threshold : job.options.thresholds) {
    if (deployment != nullptr) {
      model = deployment->at_threshold(threshold);
    } else {
      model.rule.threshold = rising(job.roles(), threshold);
    }
    all.push_back({everybody.decide(model, scores), threshold});
  }
  if (!all.empty()) return all;

  if (const auto& capacity = model.rule.capacity) {
    const double people = total_weight(cohort.row_weights.people, cohort.rows);
    if (deployment != nullptr) deployment->check_places(people);
    if (cohort.row_weights.sampled()) {
      log.note(Message("capacity_as_share",
                       "With {@weight}, the capacity is taken as a share of the rows, and that "
                       "share of the total weight is selected.")
                   .about_nobody());
    }
    return {
        {everybody.decide(model, scores), kNoFigure, capacity->text(), capacity->places(people)}};
  }
  if (deployment != nullptr) return {{everybody.decide(model, scores)}};
  if (are_probabilities(scores, job.roles().lower_is_positive)) {
    const double usual = model.rule.threshold;
    model.rule.threshold = rising(job.roles(), usual);
    return {{everybody.decide(model, scores), usual}};
  }
  const bool judges_only_scores =
      std::ranges::all_of(criteria_of(job.options.method),
                          [](auto* each) { return each->basis == Criterion::Basis::scores; });
  if (judges_only_scores && !job.options.scan) return std::vector<Decided>(1);
  const auto [least, most] =
      std::ranges::minmax(scores, {}, [&](double score) { return rising(job.roles(), score); });
  throw InputError(
      "needs_option",
      "Column {} runs from {} to {}, so it is not a probability and 0.5 means nothing. "
      "Give {@threshold} or {@capacity}.",
      quote(cohort.score.name), rising(job.roles(), least), rising(job.roles(), most));
}

// The group columns, and then the features.
std::vector<Binned> columns_to_scan(RunLog& log, const Cohort& cohort,
                                    const std::vector<Input>& inputs) {
  // The search grows with the square of the bins, and a reader can take in no finer ranges.
  constexpr std::size_t kBins = 12;
  std::vector<const Column*> sources;
  for (const Column& column : cohort.groups) sources.push_back(&column);
  for (const auto& name : usable_features(log, cohort, inputs, all_rows(cohort.rows))) {
    if (std::ranges::count(cohort.groups, name, &Column::name) == 0)
      sources.push_back(&cohort.input(name));
  }
  std::vector<Binned> columns(sources.size());
  parallel_for(columns.size(),
               [&](std::size_t at) { columns[at] = bin_column(*sources[at], kBins); });
  return columns;
}

// Scores each batch as it is read, so that features are never all in memory.
class BatchScorer {
 public:
  BatchScorer(const Deployment& deployment, const SavedModel& saved, bool keep_inputs)
      : inputs(saved.profile, *saved.model.schema, saved.roles.score),
        deployment_(deployment),
        empty_tally_(inputs),
        keep_inputs_(keep_inputs) {}

  InOrder digest(Cohort& batch) {
    if (batch.rows == 0) return {};
    InputTally tally = empty_tally_;
    tally.add(batch);
    InputCounts counts;
    const Grouping grouping = deployment_.group(batch);
    Subset rows(batch, grouping, all_rows(batch.rows));
    batch.score = {batch.score.name.empty() ? "score" : batch.score.name, true,
                   deployment_.score(rows, counts)};
    const auto& flip = deployment_.model().rule.flip;
    std::erase_if(batch.inputs, [&](const Column& input) {
      const bool decides = deployment_.model().adjustment || (flip && flip->column == input.name);
      return !keep_inputs_ && !decides;
    });
    return [this, tally, counts] {
      inputs.add(tally);
      unfamiliar.add(counts);
    };
  }

  InputTally inputs;
  InputCounts unfamiliar;

 private:
  const Deployment& deployment_;
  InputTally empty_tally_;
  bool keep_inputs_;
};

void note_unknown_overlap(RunLog& log, const Audit& audit, std::string_view criterion) {
  const auto is_within = [&](const GroupingAudit& grouping) {
    return grouping.find(criterion)->verdict == Verdict::within;
  };
  if (std::ranges::none_of(audit.groupings, is_within)) return;
  log.note(Message("overlap_unknown",
                   "The model file cannot tell whether these are the rows that trained it. The "
                   "verdict holds only if they are not.")
               .about_nobody());
}

// `status` is that of the audits so far.
int gate_status(const Audit& audit, std::string_view criterion, int status) {
  constexpr int kExceeds = 3;
  constexpr int kInconclusive = 4;
  for (const GroupingAudit& grouping : audit.groupings) {
    const Verdict verdict = grouping.find(criterion)->verdict;
    if (verdict == Verdict::exceeds) status = kExceeds;
    if (verdict == Verdict::inconclusive && status == 0) status = kInconclusive;
  }
  return status;
}

}  // namespace

CommandOutput audit(const Job& job, RunLog& log) {
  const Options& options = job.options;
  const SavedModel* saved = job.supplied.model.get();
  const std::vector<const Criterion*> required = criteria_of(options.method);

  Roles to_read = job.roles();

  GatherPlan plan;
  std::optional<Deployment> deployment;
  std::optional<BatchScorer> scorer;
  if (saved != nullptr) {
    deployment.emplace(job, log).add_needed_roles(to_read);
    scorer.emplace(*deployment, *saved, options.scan);
    plan.inputs = deployment->model().inputs();
    plan.digest = [&](Cohort& batch) { return scorer->digest(batch); };
  } else if (options.scan) {
    plan.inputs = choose_features(to_read, job.data().names(), log.notes);
  } else {
    plan.condensed =
        to_read.score.empty() && to_read.id.empty() && to_read.task != Task::regression;
  }
  Cohort cohort = read_rows(job, log, to_read, plan).cohort;
  if (scorer) log.note(check_inputs(*saved, scorer->unfamiliar, job.command, options));
  const Population population =
      make_population(job.roles(), log, cohort, saved != nullptr ? saved->classes : Classes());
  std::vector<Decided> rules = decide_all(job, log, cohort, deployment ? &*deployment : nullptr);
  AuditSettings settings = audit_settings(
      options, log, population, population.labels.empty() ? rules[0].decisions : population.labels);

  const Overlap overlap =
      scorer && saved->model.is_fitted_to_rows() ? scorer->inputs.overlap() : Overlap::new_rows;
  settings.own_rows = overlap == Overlap::training_rows;

  AuditCommandResult result;
  int status = 0;
  for (Decided& rule : rules) {
    // What scores show is the same at every threshold, and is given once.
    const bool first = &rule == rules.data();
    settings.compare_curves = first;
    Outcomes outcomes{std::move(rule.decisions)};
    if (first) outcomes.scores = std::move(cohort.score.numbers);
    const Audit found = audit_outcomes(population, outcomes, settings);
    for (const Criterion* criterion : required) {
      if (!first && criterion->basis == Criterion::Basis::scores) continue;
      if (options.gate) status = gate_status(found, criterion->name, status);
      if (overlap == Overlap::cannot_tell) note_unknown_overlap(log, found, criterion->name);
    }
    check_score_direction(options, log, found, population.classes);

    AuditResult audited = audit_result(found, population, settings, first);
    audited.threshold = rule.threshold;
    audited.capacity = rule.capacity;
    audited.places = rule.places;
    if (rules.size() > 1) result.thresholds.push_back(audited);
    if (!first) continue;
    result.audit = std::move(audited);
    if (options.scan) {
      result.scan =
          scan_subgroups(population, outcomes.decisions, columns_to_scan(log, cohort, plan.inputs),
                         Names(job.roles()), required, settings);
    }
    if (scorer) result.drift = scorer->inputs.compare(population, found, settings.confidence);
  }

  return {.answer = std::move(result), .classes = population.classes, .status = status};
}

}  // namespace evenhand
