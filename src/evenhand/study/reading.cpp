#include "evenhand/study/reading.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "evenhand/analyses/stand_ins.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/learn_schema.hpp"
#include "evenhand/data/split.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {

namespace {

// Whether the rows are simply numbered by this column.
bool counts_rows(const Column& column) {
  // A shorter table may well be sorted by a real feature that has no ties.
  constexpr std::size_t kRowsToTell = 100;
  return column.size() > kRowsToTell &&
         std::ranges::all_of(column.numbers, [](double x) { return x == std::floor(x); }) &&
         std::ranges::adjacent_find(column.numbers, std::greater_equal()) == column.numbers.end();
}

}  // namespace

Gathered read_rows(const Job& job, RunLog& log, const Roles& roles, GatherPlan plan) {
  Gathered gathered = gather(job.data(), job.supplied.test, roles, std::move(plan));
  log.rows = gathered.row_counts;
  log.note(gathered.notes);
  return gathered;
}

Population make_population(const Roles& roles, RunLog& log, Cohort& cohort, const Classes& known) {
  const Names names(roles);
  Population population{roles.task, resolve_classes(cohort, roles, names, log.notes, known),
                        cohort.rows};
  population.labels = cohort.label.numbers;
  population.row_weights = cohort.row_weights;
  for (const auto& name : roles.groups) {
    const Column& column = cohort.group(name);
    names.check(column);
    population.groupings.push_back(group_by(cohort, {name}, names));
  }
  if (roles.groups.size() > 1)
    population.groupings.push_back(group_by(cohort, roles.groups, names));
  std::vector<const Column*> controls;
  for (const Column& column : cohort.controls) controls.push_back(&column);
  if (!controls.empty()) population.control = intersect(controls, names);
  population.persons = number_people(cohort.ids);
  // A cell of summed rows has one id, and so is one person however many rows it stands for.
  const bool has_merged_rows =
      std::ranges::any_of(cohort.merged_rows, [](double rows) { return rows > 1; });
  if (population.persons.empty() && has_merged_rows && !cohort.ids.name.empty()) {
    population.persons.resize(cohort.rows);
    std::iota(population.persons.begin(), population.persons.end(), 0);
  }
  return population;
}

bool holds_names(const Input& input, const Column& column, const Rows& rows,
                 const RowWeights& row_weights) {
  return input.kind == Input::Kind::inferred && column.levels.size() > kMostPlainCategories &&
         looks_like_identifier(learn_feature(column, rows, row_weights),
                               total_weight(row_weights.people, rows.size()));
}

void note_names(RunLog& log, const Column& column) {
  log.note(Message("identifier_left_out",
                   "Column {} has so many different values that it looks like an identifier or "
                   "free text, and is not used as a feature. To use it, name it with "
                   "{@categorical}.",
                   quote(column.name))
               .about_nobody());
}

void note_odd_numbers(RunLog& log, const Column& column, const Identifiers& ids) {
  if (!column.numeric) return;
  if (counts_rows(column)) {
    log.note(Message("identifier_used",
                     "Column {} rises from row to row like an identifier, but is used as a "
                     "feature. Give it as {@id}, or {@ignore} it.",
                     quote(column.name))
                 .about_nobody());
  }
  if (auto note = note_stand_in(column, ids)) log.note(std::move(*note));
}

std::vector<std::string> usable_features(RunLog& log, const Cohort& cohort,
                                         const std::vector<Input>& inputs, const Rows& rows) {
  const RowWeights row_weights = cohort.row_weights.take(rows);
  std::vector<std::string> usable;
  for (const Input& input : inputs) {
    const Column& column = cohort.input(input.name);
    if (holds_names(input, column, rows, row_weights)) {
      note_names(log, column);
      continue;
    }
    note_odd_numbers(log, column, cohort.ids);
    usable.push_back(input.name);
  }
  return usable;
}

}  // namespace evenhand
