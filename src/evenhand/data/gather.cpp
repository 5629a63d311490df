#include "evenhand/data/gather.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "evenhand/base/error.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/batch_reader.hpp"
#include "evenhand/data/limits.hpp"

namespace evenhand {
namespace {

// What an inferred input has held so far.
struct CellCensus {
  std::size_t numbers = 0;
  std::size_t words = 0;
  bool read_as_numbers = false;
  bool read_as_words = false;

  void add(const CellCensus& other) {
    numbers += other.numbers;
    words += other.words;
    read_as_numbers |= other.read_as_numbers;
    read_as_words |= other.read_as_words;
  }
  bool categorical() const { return words > 0 && words >= numbers; }
};

CellCensus take_census(const Column& column, const Source& source) {
  CellCensus census{0, 0, column.numeric, !column.numeric};
  census.numbers = std::ranges::count_if(column.numbers, [](double x) { return !std::isnan(x); });
  std::vector<std::size_t> counts(column.levels.size());
  for (const auto code : column.codes) ++counts[code];
  for (std::size_t code = 0; code < counts.size(); ++code) {
    const auto number = level_number(column.levels[code], source);
    if (!number) census.words += counts[code];
    if (number && !std::isnan(*number)) census.numbers += counts[code];
  }
  return census;
}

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
  for_each_batch(source, reader.request(), [&](Batch&& batch) -> InOrder {
    auto part = std::make_shared<BatchCohort>(reader.read(std::move(batch)));
    std::vector<CellCensus> census(plan.inputs.size());
    for (std::size_t at = 0; at < census.size() && part->cohort.rows > 0; ++at) {
      if (plan.inputs[at].kind != Input::Kind::inferred) continue;
      census[at] = take_census(part->cohort.inputs[at], source);
    }
    InOrder digested;
    if (plan.digest) at_batch_positions(*part, [&] { digested = plan.digest(part->cohort); });
    if (plan.condensed) part->cohort = condense(std::move(part->cohort));
    return [&, part, census, digested] {
      pass.row_counts.add(part->row_counts);
      for (std::size_t at = 0; at < census.size(); ++at) pass.census[at].add(census[at]);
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
bool settle_kinds(std::vector<Input>& inputs, const std::vector<CellCensus>& census) {
  bool consistent = true;
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    if (inputs[at].kind != Input::Kind::inferred) continue;
    const bool categorical = census[at].categorical();
    inputs[at].kind = categorical ? Input::Kind::words : Input::Kind::numbers;
    consistent &= !(categorical ? census[at].read_as_numbers : census[at].read_as_words);
  }
  return consistent;
}

[[noreturn]] void reject_exclusion(Source& source, const std::string& exclusion,
                                   std::string_view option) {
  const auto [name, value] = split_assignment(exclusion, option, source.names());
  LevelIndex values;
  for_each_batch(source, {{{find_column(source.names(), name, OptionName{option}), ReadAs::words}}},
                 [&](Batch&& batch) -> InOrder {
                   return [&, levels = std::move(batch).columns[0].levels] {
                     if (values.levels().size() > limits::kGroups) return;
                     for (const Level& level : levels) values.code(level);
                   };
                 });
  throw InputError("unknown_value", "{}: column {} has no value {}. {}", OptionName{option},
                   quote(name), quote(value), nearest(value, level_texts(values.levels())));
}

void settle_all_levels(Cohort& cohort) {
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

Cohort finish_pass(Pass& pass, const Source& source, Gathered& result) {
  Cohort cohort;
  if (pass.builder.cohort().rows > 0) {
    cohort = pass.builder.finish();
    settle_all_levels(cohort);
    drop_missing_outcomes(cohort, pass.row_counts);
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
  Pass pass = read_once(source, roles, plan);
  // The second reading either finds the stray word's line, or keeps every cell as a word.
  if (!settle_kinds(plan.inputs, pass.census)) {
    pass = {CohortBuilder(plan.condensed)};
    pass = read_once(source, roles, plan);
  }
  // A misspelt value leaves no row, and is the better thing to say.
  for (std::size_t at = 0; at < roles.only.size() && pass.row_counts.read > 0; ++at) {
    if (pass.exclusion_seen[roles.exclude.size() + at] == 0)
      reject_exclusion(source, roles.only[at], "only");
  }
  Gathered result;
  result.cohort = finish_pass(pass, source, result);
  result.first_source_rows = result.cohort.rows;

  if (second != nullptr) {
    Pass more = read_once(*second, roles, plan);
    for (std::size_t at = 0; at < pass.exclusion_seen.size(); ++at) {
      pass.exclusion_seen[at] |= more.exclusion_seen[at];
    }
    CohortBuilder both(false);
    both.add(std::move(result.cohort));
    both.add(finish_pass(more, *second, result));
    result.cohort = both.finish();
    settle_all_levels(result.cohort);
  }
  for (std::size_t at = 0; at < roles.exclude.size(); ++at) {
    if (pass.exclusion_seen[at] == 0) reject_exclusion(source, roles.exclude[at], "exclude");
  }
  std::ranges::sort(result.row_counts.excluded);  // the order of discovery depends on the batches
  return result;
}

}  // namespace evenhand
