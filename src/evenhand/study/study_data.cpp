#include "evenhand/study/study_data.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "evenhand/analyses/row_sketch.hpp"
#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/time_order.hpp"
#include "evenhand/remedies/bound.hpp"
#include "evenhand/stats/quantiles.hpp"
#include "evenhand/study/feature_choice.hpp"
#include "evenhand/study/judging.hpp"
#include "evenhand/study/objective.hpp"
#include "evenhand/study/options/resolve.hpp"
#include "evenhand/study/reading.hpp"

namespace evenhand {

namespace {

// `first_held` is the first row that came from the test file.
void note_shared_ids(RunLog& log, Codes people, std::size_t first_held) {
  if (people.empty()) return;
  // People are numbered in order of appearance, so those of the first file come first.
  const std::int32_t known = std::ranges::max(people.first(first_held));
  const std::size_t seen = std::ranges::count_if(people.subspan(first_held),
                                                 [&](auto person) { return person <= known; });
  if (seen > 0) {
    log.note(Message("test_overlaps_training",
                     "{} rows of {@test} have the id of a training row. If they are the same "
                     "people, held-out figures flatter the model.",
                     count_text(seen))
                 .about_nobody());
  }
}

bool test_repeats_training(const StudyData& data) {
  const Cohort& cohort = data.dataset.cohort;
  std::vector<Feature> features;
  for (const std::string& name : data.dataset.features) features.push_back({name});
  const Schema schema(std::move(features));
  const RowSketch training = sketch_rows(hash_rows(cohort, schema, data.split.train),
                                         data.train.persons, data.train.row_weights.people);
  std::vector<std::uint64_t> hashes;
  for (const std::uint64_t hash : hash_rows(cohort, schema, data.split.test)) {
    if (training.counts(hash)) hashes.push_back(hash);
  }
  return find_overlap(training, std::move(hashes)) == Overlap::training_rows;
}

// Whether any rows will be held out, for a test or in a fold.
bool holds_rows_out(const Job& job, const Learner& learner,
                    const std::vector<const Method*>& named) {
  const Options& options = job.options;
  const bool splits_off_test = options.test_size > 0 && job.supplied.test == nullptr;
  const bool validates = job.command == Command::compare || options.given.contains("folds");
  const bool tunes = !learner.settings_to_try(options.method.learner, 1).empty();
  const BoundOptions& bound = bound_options(options.method);
  const auto meets_bound = [&](const Method* method) {
    return method->meets_a_bound() && !bound.exact &&
           (learner.traits().trains || method->needs.features_beside_scores);
  };
  const bool cross_fits =
      learner.traits().overfits || bound.certify || std::ranges::any_of(named, meets_bound);

  return splits_off_test || validates || tunes || cross_fits;
}

// Holding out whole rows of a table of counts would hold out kinds of people, not a sample of
// them. Returns the new position of the row `first_held`.
std::size_t split_by_person(RunLog& log, Cohort& cohort, std::size_t first_held) {
  // The rows may grow to about 300 MB of numbers, or in any case fourfold. A row has some numbers
  // besides its inputs.
  constexpr double kAffordableNumbers = 4e7;
  constexpr double kAffordableGrowth = 4;
  constexpr std::size_t kOtherNumbers = 16;
  const double affordable_rows = std::max(
      kAffordableGrowth * first_held, kAffordableNumbers / (cohort.inputs.size() + kOtherNumbers));
  const double people = total_weight(Values(cohort.row_weights.people).first(first_held), 0);
  const double lot = std::ceil(people / affordable_rows);
  if (lot > 1) {
    log.note(Message("split_in_lots",
                     "There are too many people to split one by one, so they are split in lots of "
                     "{}. Intervals are wider for it.",
                     count_text(lot))
                 .about_nobody());
  }
  const Rows origins = break_up(cohort, lot);
  return std::ranges::lower_bound(origins, first_held) - origins.begin();
}

// Beside somebody's scores, a table often holds what came after the decision. So its columns are
// features only if the user asks for that, or for a remedy that needs them.
bool wants_features_beside_scores(const Job& job, const std::vector<const Method*>& named) {
  if (named.empty()) return job.options.group_blind || !job.roles().features.empty();
  return std::ranges::any_of(
      named, [](const Method* method) { return method->needs.features_beside_scores; });
}

// Balanced accuracy and recall are each 1 less the mean price of errors, at these prices.
Costs costs_of_objective(const MethodOptions& options, const Population& train) {
  constexpr double kNextToNothing = 1e-9;
  if (options.objective == "recall") return {kNextToNothing, 1};
  const double base_rate = moments(train.labels, train.row_weights.weight).mean;
  if (options.objective != "balanced_accuracy" || base_rate <= 0 || base_rate >= 1)
    return options.costs;
  return {0.5 / (1 - base_rate), 0.5 / base_rate};
}

Split choose_split(const Job& job, const Dataset& dataset, std::size_t first_held) {
  const Options& options = job.options;
  const Codes times = dataset.times;
  const std::size_t rows = dataset.cohort.rows;
  if (job.supplied.test == nullptr) {
    return times.empty() ? split_rows(rows, options.test_size, options.method.seed, dataset.people)
                         : split_by_time(times, options.test_size, dataset.people);
  }
  if (!times.empty() &&
      std::ranges::min(times.subspan(first_held)) <= std::ranges::max(times.first(first_held))) {
    throw InputError("no_time_split",
                     "With {@time}, every row of {@test} must be later than all training rows, and "
                     "some are not. Give all the rows in one file, or leave out {@time}.");
  }
  return {all_rows(first_held), rows_where(rows, [&](auto row) { return row >= first_held; })};
}

// Fills in the cohort, its people, classes and features, and the split. Returns all its people.
Population read_and_split(const Job& job, RunLog& log, const std::vector<const Method*>& named,
                          const Learners& allowed, StudyData& data) {
  const Options& options = job.options;
  Dataset& dataset = data.dataset;
  const bool trains = dataset.traits().trains;
  std::vector<Input> features;
  if (trains || wants_features_beside_scores(job, named))
    features = choose_features(job.roles(), job.data().names(), log.notes);
  GatherPlan plan{features};
  for (const std::string& column : columns_for_methods(options)) {
    if (std::ranges::count(plan.inputs, column, &Input::name) == 0)
      plan.inputs.push_back({column, Input::Kind::numbers});
  }
  const std::string& time = job.roles().time;
  if (!time.empty() && std::ranges::count(plan.inputs, time, &Input::name) == 0)
    plan.inputs.push_back({time});
  Gathered gathered = read_rows(job, log, job.roles(), std::move(plan));
  Cohort& cohort = dataset.cohort = std::move(gathered.cohort);

  dataset.people = number_people(cohort.ids);
  std::size_t first_held = gathered.first_source_rows;
  note_shared_ids(log, dataset.people, first_held);
  const bool is_table_of_counts = dataset.people.empty() && !cohort.row_weights.people.empty();
  if (is_table_of_counts && (allowed.size() > 1 || holds_rows_out(job, *dataset.learner, named)))
    first_held = split_by_person(log, cohort, first_held);
  if (!time.empty()) dataset.times = rank_times(cohort.input(time));
  data.split = choose_split(job, dataset, first_held);

  Population everybody = make_population(job.roles(), log, cohort);
  dataset.classes = everybody.classes;
  // The pieces of a row of counts share its id, and are different people all the same.
  everybody.persons = dataset.people;
  if (trains || !features.empty()) {
    FeatureChoice choice = settle_features(job, log, features, cohort, everybody, data.split.train);
    if (trains && choice.used.empty()) refuse_no_features(choice.left_out);
    dataset.features = std::move(choice.used);
    data.features_left_out = std::move(choice.left_out);
    data.strong_features = std::move(choice.strong);
  }
  // A number of places is meant for the people of the first file.
  if (data.options.capacity) {
    const Values people = cohort.row_weights.people;
    data.options.capacity->among =
        total_weight(people.empty() ? people : people.first(first_held), first_held);
  }
  return everybody;
}

// Sets the people whom forward folds hold out, if any can be made.
void find_later_training_rows(const Job& job, RunLog& log, StudyData& data) {
  const std::size_t wanted = data.options.folds;
  const std::vector<Split> folds = forward_splits(data.dataset, data.split.train, wanted);
  if (folds.empty()) return;
  data.later_train = data.train.take(held_out_in(folds));
  data.later_train->expects_every_group = false;
  const bool validates = job.command == Command::compare || job.options.given.contains("folds");
  if (folds.size() == wanted || !validates) return;
  log.note(Message("fewer_folds",
                   "The times and outcomes of the training rows allow {} of the {} {@folds}.",
                   folds.size(), wanted)
               .about_nobody());
}

// Sets the grouping that remedies act on, and adds it to everybody's if it is not among them.
void choose_remedy_grouping(const Roles& roles, Population& everybody, StudyData& data) {
  Grouping& grouping = data.dataset.grouping;
  if (roles.groups.size() == 1) {
    grouping = everybody.groupings[0];
  } else if (roles.groups.size() > 1 && roles.remedy_groups.empty()) {
    grouping = everybody.groupings.back();
    for (std::size_t at = 0; at < roles.groups.size(); ++at) {
      data.dataset.column_groupings.push_back(everybody.groupings[at]);
      data.required_groupings.push_back(at);
    }
    data.remedy_grouping = 0;
    return;
  } else {
    grouping = group_by(data.dataset.cohort, roles.remedy_groups, Names(roles));
  }
  if (grouping.columns.empty()) return;
  const auto same = std::ranges::find_if(everybody.groupings, [&](const Grouping& each) {
    return std::ranges::is_permutation(each.columns, grouping.columns);
  });
  data.remedy_grouping = same - everybody.groupings.begin();
  data.required_groupings = {*data.remedy_grouping};
  if (same == everybody.groupings.end()) everybody.groupings.push_back(grouping);
}

void check_given_scores(const Job& job, RunLog& log, const StudyData& data) {
  const Population& train = data.train;
  const Buffer<double> scores = take(data.dataset.cohort.score.numbers, data.split.train);
  constexpr std::size_t kRowsToSeeDirection = 4096;
  const std::size_t step = train.rows / kRowsToSeeDirection + 1;
  const Rows few = rows_where(train.rows, [&](auto row) { return row % step == 0; });
  const Population some{train.task, train.classes, few.size(), take(train.labels, few),
                        train.row_weights.take(few)};
  check_score_direction(job.options, log,
                        audit_outcomes(some, {{}, take(scores, few)}, data.settings),
                        train.classes);
  if (data.options.threshold || data.options.capacity ||
      are_probabilities(scores, job.roles().lower_is_positive))
    return;
  log.note(Message("threshold_chosen",
                   "Column {} is not a probability and no {@threshold} was given, so the baseline "
                   "uses the most accurate common threshold.",
                   quote(job.roles().score))
               .about_nobody());
}

}  // namespace

MethodOptions StudyData::options_for(const Method& method) const {
  MethodOptions own = options;
  own.method = method.name;
  if (method.fill_defaults != nullptr) method.fill_defaults(dataset, own);
  return own;
}

bool StudyData::judges_scores() const {
  return std::ranges::count(criteria_of(options), Criterion::Basis::scores, &Criterion::basis) > 0;
}

std::string StudyData::learner_name() const {
  if (!dataset.traits().trains) return "none";
  return dataset.learner->name().empty() ? "own" : std::string(dataset.learner->name());
}

StudyResult StudyData::result() const {
  return {{train.rows, test.rows, time},
          dataset.features,
          remedy_grouping,
          learner_name(),
          required_groupings,
          objective,
          features_left_out,
          strong_features};
}

StudyData prepare_study(const Job& job, RunLog& log, const std::vector<const Method*>& named,
                        const Learners& allowed) {
  const Roles& roles = job.roles();
  StudyData data{.criterion = &find_criterion(job.options.method.criterion),
                 .options = job.options.method,
                 .objective = shown_objective(job.options)};
  data.time = roles.time;
  if (!job.options.thresholds.empty())
    data.options.threshold = rising(roles, job.options.thresholds[0]);
  Dataset& dataset = data.dataset;
  dataset.task = roles.task;
  dataset.min_cell = job.options.min_cell;
  dataset.lower_is_positive = roles.lower_is_positive;
  dataset.learner = allowed.front();
  Population everybody = read_and_split(job, log, named, allowed, data);
  // Half of so many rows trains a model nearly as well as all, so one split serves, both ways.
  constexpr std::size_t kPlentifulRows = 100'000;
  const bool boosts =
      std::ranges::any_of(allowed, [](auto& each) { return each->traits().boosts; });
  if (boosts && data.split.train.size() >= kPlentifulRows && !job.options.given.contains("folds"))
    data.options.folds = 2;
  choose_remedy_grouping(roles, everybody, data);
  for (const Method* method : named) {
    if (const Obstacle why = obstacle_to(*method, dataset, data.options_for(*method)))
      throw InputError("method_does_not_apply", "{@method} {} does not apply: {}.", method->name,
                       *why);
  }

  data.test = everybody.take(data.split.test);
  data.train = data.has_test() ? everybody.take(data.split.train) : std::move(everybody);
  data.options.costs = costs_of_objective(data.options, data.train);
  data.train.expects_every_group = false;  // a group may occur in test rows alone
  if (!dataset.times.empty()) find_later_training_rows(job, log, data);
  data.test_repeats_training = job.supplied.test != nullptr && test_repeats_training(data);
  data.settings = audit_settings(job.options, log, data.train, data.train.labels);
  if (!dataset.traits().trains && roles.task == Task::binary) check_given_scores(job, log, data);
  return data;
}

}  // namespace evenhand
