// From the options and the data to a study that is ready to train.

#include <fmt/core.h>

#include <algorithm>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/study/study.hpp"

namespace evenhand {
namespace {

// An option of a method that is not run would be ignored in silence.
void reject_idle_options(const Options& options, const std::vector<const Method*>& named) {
  for (const auto& name : options.typed) {
    std::vector<std::string> owners;
    for (const Method& method : methods()) {
      if (method.takes(name)) owners.emplace_back(method.name);
    }
    if (owners.empty() || named.empty() || name == "min-group") continue;
    if (std::ranges::none_of(named, [&](const Method* method) { return method->takes(name); })) {
      throw InputError(
          fmt::format("--{} has no effect without --method {}.", name, join(owners, " or ")));
    }
  }
}

void note_shared_ids(Job& job, Codes people, std::size_t first_held) {
  if (people.empty()) return;
  // People are numbered in order of appearance, so those of the first file come first.
  const std::int32_t known = std::ranges::max(people.first(first_held));
  const std::size_t seen = std::ranges::count_if(people.subspan(first_held),
                                                 [&](auto person) { return person <= known; });
  if (seen > 0) {
    job.note(
        fmt::format("{} rows of --test have the id of a training row. If they are the same people, "
                    "held-out figures flatter the model.",
                    count_text(seen)));
  }
  if (std::cmp_less(std::ranges::max(people) + 1 + seen, people.size())) {
    job.note(
        "Some rows share an id. Splits keep them together, but intervals count each row as a "
        "separate person, and so may be too narrow.");
  }
}

bool splits_rows(const Job& job) {
  const Options& options = job.options;
  return (options.test_size > 0 && job.supplied.test == nullptr) ||
         job.command == Command::compare || options.given.contains("folds") || !options.method.l2 ||
         options.method.certify || job.supplied.learner;
}

// Holding out whole rows of a table of counts would hold out kinds of people, not a sample of
// them. Returns the new position of the row `first_held`.
std::size_t split_by_person(Job& job, Cohort& cohort, std::size_t first_held) {
  const double affordable = std::max(4.0 * first_held, 4e7 / (cohort.inputs.size() + 16));
  const double most =
      std::ceil(total_weight(Values(cohort.mass.people).first(first_held), 0) / affordable);
  if (most > 1) {
    job.note(
        fmt::format("There are too many people to split one by one, so they are split in lots of "
                    "{}. Held-out intervals are a little too narrow.",
                    count_text(most)));
  }
  const Rows origins = break_up(cohort, most);
  return std::ranges::lower_bound(origins, first_held) - origins.begin();
}

}  // namespace

void Study::check_options(const std::vector<const Method*>& named) {
  Options& options = job_.options;
  const Roles& roles = job_.resolve();
  const std::string_view command = command_name(job_.command);
  if (roles.label.empty())
    throw InputError(fmt::format("{} needs the true outcome: give --label COL.", command));
  if (roles.task == Task::multiclass) {
    throw InputError(
        fmt::format("{} trains on binary and real labels. Name the classes with --positive and "
                    "--negative; audit takes --task multiclass.",
                    command));
  }
  if (roles.task == Task::regression &&
      (options.method.capacity || !options.thresholds.empty() || options.given.contains("costs"))) {
    throw InputError("--threshold, --capacity and --costs are for a binary label.");
  }
  const bool judges_a_gap = job_.command != Command::fit || named[0]->needs.groups;
  if (judges_a_gap && roles.groups.empty()) {
    throw InputError(fmt::format("{} needs a column of groups: give --group COL.",
                                 job_.command == Command::fit ? named[0]->name : command));
  }
  if (judges_a_gap && roles.groups.size() > 1 && roles.remedy_groups.empty()) {
    throw InputError(
        fmt::format("There are several group columns: {}. Say with --remedy-group which a remedy "
                    "is to act on; give it more than once for their intersection.",
                    quote_all(roles.groups)));
  }
  if (job_.supplied.test != nullptr && options.typed.contains("test-size") &&
      options.test_size > 0) {
    throw InputError("Give --test or --test-size, not both.");
  }
  reject_idle_options(options, named);
  criterion_ = &job_.choose_criterion(true, true);
  if (!options.method.flip_column.empty()) {
    const auto& names = job_.data().names();
    options.method.flip_column =
        names[find_column(names, options.method.flip_column, "--flip-column")];
    if (options.method.flip_column == roles.label)
      throw InputError(
          "--flip-column cannot be the label, which is not known when the model decides.");
  }
}

Split Study::read() {
  const Options& options = job_.options;
  const Roles& roles = options.roles;
  const std::vector<Input> features = roles.score.empty()
                                          ? choose_features(roles, job_.data().names(), job_.notes)
                                          : std::vector<Input>();
  GatherPlan plan{features};
  const std::string& flipped = options.method.flip_column;
  if (!flipped.empty() && std::ranges::count(features, flipped, &Input::name) == 0)
    plan.inputs.push_back({flipped, Input::Kind::numbers});
  Gathered gathered = job_.read(roles, std::move(plan));
  Cohort& cohort = material_.cohort = std::move(gathered.cohort);

  material_.people = number_people(cohort.ids);
  std::size_t first_held = gathered.first_source_rows;
  note_shared_ids(job_, material_.people, first_held);
  if (material_.people.empty() && !cohort.mass.people.empty() && splits_rows(job_))
    first_held = split_by_person(job_, cohort, first_held);
  const Split split =
      job_.supplied.test == nullptr
          ? split_rows(cohort.rows, options.test_size, options.method.seed, material_.people)
          : Split{all_rows(first_held),
                  rows_where(cohort.rows, [&](auto row) { return row >= first_held; })};
  material_.features = job_.usable_features(cohort, features, split.train);
  if (roles.score.empty() && material_.features.empty()) {
    throw InputError(
        "No column is left to use as a feature. Name some with --feature, or give a model's scores "
        "with --score.");
  }
  if (job_.options.method.capacity) {
    job_.options.method.capacity->among = total_weight(
        Values(cohort.mass.people).first(cohort.mass.people.empty() ? 0 : first_held), first_held);
  }
  return split;
}

Study::Study(Job& job, const std::vector<const Method*>& named) : job_(job) {
  check_options(named);
  Split split = read();
  const Roles& roles = job.roles();
  Subjects everybody = job.make_subjects(material_.cohort, roles.groups);
  const std::vector<std::string>& acted_on =
      roles.groups.size() == 1 ? roles.groups : roles.remedy_groups;
  material_.task = roles.task;
  material_.classes = everybody.classes;
  material_.grouping = roles.groups.size() == 1
                           ? everybody.groupings[0]
                           : group_by(material_.cohort, acted_on, Names(roles.names));
  material_.learner = job.supplied.learner;
  if (!acted_on.empty()) {
    const auto same = [&](const Grouping& grouping) {
      return std::ranges::is_permutation(grouping.columns, acted_on);
    };
    remedy_grouping_ =
        std::ranges::find_if(everybody.groupings, same) - everybody.groupings.begin();
    if (remedy_grouping_ == everybody.groupings.size())
      everybody.groupings.push_back(material_.grouping);
  }
  for (const Method* method : named) {
    const std::string why = obstacle_to(*method, material_, options_for(*method));
    if (!why.empty())
      throw InputError(fmt::format("--method {} does not apply: {}.", method->name, why));
  }

  test_ = everybody.take(split.test);
  train_ = split.test.empty() ? std::move(everybody) : everybody.take(split.train);
  train_.expects_every_group = false;  // a group may occur in test rows alone
  settings_ = job.audit_settings(train_, train_.labels, train_.mass.weight);
  training_.emplace(material_, std::move(split.train));
  held_out_.emplace(material_.cohort, material_.grouping, std::move(split.test));
  if (roles.score.empty() || roles.task != Task::binary) return;
  // A few thousand rows are enough to see which way the scores point.
  const Rows few =
      rows_where(train_.rows, [&](auto row) { return row % (train_.rows / 4096 + 1) == 0; });
  const Subjects some{roles.task, train_.classes, few.size(), take(train_.labels, few),
                      train_.mass.take(few)};
  job.check_score_direction(
      audit_outcomes(some, {{}, take(training_->baseline_scores({}), few)}, settings_),
      train_.classes);
  if (job.options.thresholds.empty() && !job.options.method.capacity &&
      !are_probabilities(training_->baseline_scores({}))) {
    job.note(
        fmt::format("Column {} is not a probability and no --threshold was given, so the baseline "
                    "uses the most accurate common threshold.",
                    quote(roles.score)));
  }
}

}  // namespace evenhand
