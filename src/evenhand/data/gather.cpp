#include "evenhand/data/gather.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "evenhand/base/error.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/batch_reader.hpp"
#include "evenhand/data/learn_schema.hpp"
#include "evenhand/data/limits.hpp"
#include "evenhand/data/spelling.hpp"
#include "evenhand/data/stray_words.hpp"
#include "evenhand/data/temporal.hpp"
#include "evenhand/data/time_order.hpp"

namespace evenhand {
namespace {

void check_limits(const Cohort& cohort) {
  const auto check = [](const Column& column, std::size_t limit, std::string_view what,
                        const Message& advice) {
    if (column.levels.size() <= limit) return;
    throw InputError("over_limit",
                     "Column {} has more than {} different values, which is the limit for {}. {}",
                     quote(column.name), count_text(limit), what, advice);
  };
  static const Message kUseScores =
      phrase("For real numbers use {@task} regression; give a classifier's scores as {@score}.");
  static const Message kUseBands = phrase("Cut a column of numbers with {@bands}.");
  for (const Column* outcome : {&cohort.label, &cohort.prediction}) {
    check(*outcome, limits::kClasses, "classes", kUseScores);
  }

  for (const Column& group : cohort.groups) check(group, limits::kGroups, "groups", kUseBands);
  for (const Column& control : cohort.controls)
    check(control, limits::kGroups, "groups", kUseBands);
  if (cohort.rows > limits::kRows)
    throw InputError("over_limit", "More than {} rows cannot be held.", count_text(limits::kRows));
}

// One pass over one source.
struct Pass {
  CohortBuilder builder;
  RowCounts row_counts;
  std::vector<CellCensus> census;
  std::vector<char> exclusion_seen;
};

Pass read_once(Source& source, const Roles& roles, const GatherPlan& plan) {
  const BatchReader reader(source, roles, plan.inputs);
  constexpr std::size_t kMostReserved = 100'000'000;  // a damaged file may claim any number
  Pass pass{CohortBuilder(plan.condensed, std::min(source.expected_rows(), kMostReserved)),
            {},
            std::vector<CellCensus>(plan.inputs.size()),
            std::vector<char>(roles.exclude.size() + roles.only.size())};
  std::size_t rows_before = 0;
  for_each_batch(source, reader.request(), [&](Batch&& batch) -> InOrder {
    const std::size_t rows = batch.rows;
    auto part = std::make_shared<BatchCohort>(reader.read(std::move(batch)));
    std::vector<CellCensus> census(plan.inputs.size());
    for (std::size_t at = 0; at < census.size() && part->cohort.rows > 0; ++at) {
      if (plan.inputs[at].kind != Input::Kind::inferred) continue;
      census[at] = CellCensus(part->cohort.inputs[at], source);
      std::size_t& row = census[at].first_word_row;
      if (row < part->positions.size()) row = part->positions[row];
    }
    InOrder digested;
    if (plan.digest) at_batch_positions(*part, [&] { digested = plan.digest(part->cohort); });
    if (plan.condensed) part->cohort = condense(std::move(part->cohort));
    return [&, part, rows, census, digested]() mutable {
      pass.row_counts.add(part->row_counts);
      for (std::size_t at = 0; at < census.size(); ++at) {
        census[at].first_word_row += rows_before;
        pass.census[at].add(census[at]);
      }
      rows_before += rows;
      for (std::size_t at = 0; at < pass.exclusion_seen.size(); ++at) {
        pass.exclusion_seen[at] |= part->exclusion_seen[at];
      }
      if (part->cohort.rows == 0) return;
      if (digested) digested();
      pass.builder.add(std::move(part->cohort));
      check_limits(pass.builder.cohort());
    };
  });
  return pass;
}

// Fixes the kind of each inferred input. False if some batch was read as the other kind.
bool settle_kinds(Source& source, std::vector<Input>& inputs,
                  const std::vector<CellCensus>& census) {
  bool consistent = true;
  std::vector<CellCensus> faulty;
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    if (inputs[at].kind != Input::Kind::inferred) continue;
    const ValueLabels* labels = source.labels(find_column(source.names(), inputs[at].name, {}));
    const bool categorical = census[at].categorical() || (labels != nullptr && labels->complete);
    if (!categorical && census[at].words > 0) faulty.push_back(census[at]);
    inputs[at].kind = categorical ? Input::Kind::words : Input::Kind::numbers;
    consistent &= !(categorical && census[at].read_as_numbers);
  }
  if (faulty.empty()) return consistent;
  const RowError error = stray_words(std::move(faulty), true);
  throw error.located(source.facts().name, source.locate(error.row()));
}

// A few times, such as those of shifts, serve best as categories. Many are a measurement.
bool measures_time(const Column& column) {
  return column.levels.size() > kMostPlainCategories &&
         std::ranges::all_of(column.levels, [](const Level& level) {
           return level.missing() || parse_seconds(level.key);
         });
}

// For a value that no row has: its spelling with closing zeros, as `0.50` for `0.5`, or a refusal.
std::string respell(Source& source, const std::string& exclusion, std::string_view option,
                    bool may_respell) {
  const auto [name, value] = split_assignment(exclusion, option, source.names());
  LevelIndex values;
  for_each_batch(source, {{{find_column(source.names(), name, OptionName{option}), ReadAs::words}}},
                 [&](Batch&& batch) -> InOrder {
                   return [&, levels = std::move(batch).columns[0].levels] {
                     if (values.levels().size() > limits::kGroups) return;
                     for (const Level& level : levels) values.code(level);
                   };
                 });
  const auto is_alike = [key = plain_key(value)](const Level& level) {
    return plain_key(level.key) == key;
  };
  if (may_respell && plain_number(value) && std::ranges::count_if(values.levels(), is_alike) == 1) {
    const std::string& text = std::ranges::find_if(values.levels(), is_alike)->text;
    if (text != value) return name + "=" + text;
  }
  throw InputError("unknown_value", "{}: column {} has no value {}. {}", OptionName{option},
                   quote(name), quote(value), nearest(value, level_texts(values.levels())));
}

// Unlike `NA` or `None`, these are no one's category. In a group column they mean "unknown".
void blank_out_marks(Column& column) {
  for (Level& level : column.levels) {
    if (level.key == "?" || level.key == "#null!") level = {};
  }
}

void settle_all_levels(Cohort& cohort) {
  for (Column& column : cohort.inputs) blank_out_marks(column);
  blank_out_marks(cohort.label);
  blank_out_marks(cohort.prediction);
  const std::vector<Column*> columns = cohort.columns();
  parallel_for(
      columns.size(),
      [&](std::size_t at) {
        if (!columns[at]->numeric) settle_levels(*columns[at]);
      },
      cohort.rows > 20'000);
}

// Only a whole column shows whether `NA` in it is a word or a missing number.
void drop_missing_outcomes(Cohort& cohort, RowCounts& row_counts) {
  for (const auto role : {&Cohort::label, &Cohort::prediction}) {
    const auto blank = find_level((cohort.*role).levels, "");
    if (!blank) continue;
    const Rows kept =
        rows_where(cohort.rows, [&](auto row) { return (cohort.*role).codes[row] != *blank; });
    const auto source_rows = [&] {
      std::size_t total = cohort.merged_rows.empty() ? cohort.rows : 0;
      for (const double merged : cohort.merged_rows) total += static_cast<std::size_t>(merged);
      return total;
    };
    const std::size_t before = source_rows();
    cohort = cohort.take(kept);
    row_counts.exclude(role == &Cohort::label ? "missing label" : "missing prediction",
                       before - source_rows());
    settle_all_levels(cohort);
  }
}

void drop_missing_times(Cohort& cohort, const std::string& time, RowCounts& row_counts) {
  const auto column = std::ranges::find(cohort.inputs, time, &Column::name);
  if (time.empty() || column == cohort.inputs.end()) return;
  const Rows kept = rows_with_time(*column);
  if (kept.size() == cohort.rows) return;
  row_counts.exclude("missing time", cohort.rows - kept.size());
  cohort = cohort.take(kept);
  settle_all_levels(cohort);
}

Cohort finish_pass(Pass& pass, const Source& source, const Roles& roles, Gathered& result) {
  Cohort cohort;
  if (pass.builder.cohort().rows > 0) {
    cohort = pass.builder.finish();
    settle_all_levels(cohort);
    drop_missing_outcomes(cohort, pass.row_counts);
    drop_missing_times(cohort, roles.time, pass.row_counts);
  }
  if (cohort.rows == 0) {
    std::vector<std::string> reasons;
    for (const auto& [reason, count] : pass.row_counts.excluded) {
      reasons.push_back(fmt::format("{} for {}", count_text(count), reason));
    }
    if (reasons.empty()) throw InputError("too_few_rows", "{} has no rows.", source.facts().name);
    throw InputError("too_few_rows", "Every row of {} was left out: {}.", source.facts().name,
                     join(reasons, "; "));
  }
  result.row_counts.add(pass.row_counts);
  add_source_facts(source, result.row_counts, result.notes);
  return cohort;
}

}  // namespace

void add_source_facts(const Source& source, RowCounts& row_counts, Notes& notes) {
  const SourceFacts facts = source.facts();
  for (const auto& [reason, count] : facts.skipped) {
    row_counts.read += count;
    row_counts.exclude(reason, count);
  }
  notes.insert(notes.end(), facts.notes.begin(), facts.notes.end());
}

Gathered gather(Source& source, Source* second, const Roles& roles, GatherPlan plan) {
  const std::vector<Input> asked = plan.inputs;
  const auto again_with = [&](auto list, std::size_t at, std::string_view option) {
    Roles respelt = roles;
    // A digest has already taken in the rows.
    (respelt.*list)[at] = respell(source, (roles.*list)[at], option, !plan.digest);
    plan.inputs = asked;
    return gather(source, second, respelt, plan);
  };
  Pass pass = read_once(source, roles, plan);
  // The second reading keeps every cell as a word.
  if (!settle_kinds(source, plan.inputs, pass.census)) {
    pass = {CohortBuilder(plan.condensed)};
    pass = read_once(source, roles, plan);
  }
  // A misspelt value leaves no row, and is the better thing to say.
  for (std::size_t at = 0; at < roles.only.size() && pass.row_counts.read > 0; ++at) {
    if (pass.exclusion_seen[roles.exclude.size() + at] == 0)
      return again_with(&Roles::only, at, "only");
  }
  Gathered result;
  result.cohort = finish_pass(pass, source, roles, result);
  result.first_source_rows = result.cohort.rows;
  for (std::size_t at = 0; at < asked.size(); ++at) {
    if (asked[at].kind != Input::Kind::inferred || !measures_time(result.cohort.inputs[at]))
      continue;
    require_durations(result.cohort.inputs[at]);
    plan.inputs[at].kind = Input::Kind::durations;
  }

  if (second != nullptr) {
    Pass more = read_once(*second, roles, plan);
    for (std::size_t at = 0; at < pass.exclusion_seen.size(); ++at) {
      pass.exclusion_seen[at] |= more.exclusion_seen[at];
    }
    CohortBuilder both(false);
    both.add(std::move(result.cohort));
    both.add(finish_pass(more, *second, roles, result));
    result.cohort = both.finish();
    settle_all_levels(result.cohort);
  }
  for (std::size_t at = 0; at < roles.exclude.size(); ++at) {
    if (pass.exclusion_seen[at] == 0) return again_with(&Roles::exclude, at, "exclude");
  }
  std::ranges::sort(result.row_counts.excluded);  // the order of discovery depends on the batches
  return result;
}

}  // namespace evenhand
