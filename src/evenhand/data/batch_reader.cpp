#include "evenhand/data/batch_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/groups.hpp"
#include "evenhand/data/stray_words.hpp"
#include "evenhand/data/temporal.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {
namespace {

// Leaves out the rows that `drop` picks, and counts them under `reason`.
template <class Predicate>
void leave_out(Batch& batch, BatchCohort& result, const std::string& reason,
               const Predicate& drop) {
  std::size_t first = 0;
  while (first < batch.rows && !drop(first)) ++first;
  if (first == batch.rows) return;
  const Rows kept = rows_where(batch.rows, [&](std::size_t row) { return !drop(row); });
  const double before = total_weight(result.cohort.merged_rows, batch.rows);
  for (Buffer<double>* sum : result.cohort.sums()) *sum = take(*sum, kept);
  result.row_counts.exclude(reason, before - total_weight(result.cohort.merged_rows, kept.size()));
  result.positions = result.positions.empty() ? kept : take(result.positions, kept);
  for (Column& column : batch.columns) column = column.take(kept);
  batch.ids = batch.ids.take(kept);
  batch.rows = kept.size();
}

bool holds_a_word(const Column& column, const Source& source) {
  std::vector<char> checked(column.levels.size());
  return std::ranges::any_of(column.codes, [&](std::int32_t code) {
    return std::exchange(checked[code], 1) == 0 && !level_number(column.levels[code], source);
  });
}

void blank_out(Column& column, const std::string& value, const Source& source) {
  // As it is typed anywhere, or else as the file spells it.
  const auto number = plain_number(value) ? plain_number(value) : source.number(value);
  if (column.numeric) {
    if (number) std::ranges::replace(column.numbers, *number, kMissing);
    return;
  }
  if (const auto code = find_level(column.levels, value)) column.levels[*code] = {};
  for (Level& level : column.levels) {
    if (number && level.code.empty() && source.number(level.text) == number) level = {};
  }
}

void require_inputs(const std::vector<Input>& inputs, const std::vector<std::string>& names) {
  std::set<std::string> present;
  for (const std::string& name : names) present.insert(fold(name));
  std::vector<std::string> absent;
  for (const Input& input : inputs) {
    if (!present.contains(fold(input.name))) absent.push_back(input.name);
  }
  if (absent.size() < 2) return;  // `find_column` says more of a single one
  throw InputError("unknown_column",
                   "Features are missing: there are no columns {}. The table has {}.",
                   quote_all(absent, absent.size()), quote_all(names));
}

void check_amounts(const Column& column, bool whole) {
  for (std::size_t row = 0; row < column.size(); ++row) {
    const double amount = column.numbers[row];
    if (std::isnan(amount) || amount == 0) continue;
    if (whole && (amount < 0 || amount != std::floor(amount) || amount > 1e15)) {
      throw RowError(row, {"bad_number",
                           "the count in column {} is {}. Counts are whole numbers from 0 to 1e15; "
                           "for sampling weights use {@weight}.",
                           quote(column.name), amount});
    }
    if (amount < 1e-100 || amount > 1e100) {
      throw RowError(row, {"bad_number",
                           "the weight in column {} is {}. Weights cannot be negative, and must be "
                           "0 or between 1e-100 and 1e100.",
                           quote(column.name), amount});
    }
  }
}

RowWeights row_weights_of(const Buffer<double>& weights, Buffer<double> counts) {
  if (weights.empty()) return {counts, counts};
  RowWeights row_weights{std::move(counts), weights, weights};
  for (std::size_t row = 0; row < weights.size(); ++row) {
    row_weights.weight[row] *= or_one(row_weights.people, row);
    row_weights.squares[row] *= row_weights.weight[row];
  }
  return row_weights;
}

}  // namespace

BatchReader::BatchReader(const Source& source, const Roles& roles, const std::vector<Input>& inputs,
                         Keep keep)
    : source_(source),
      missing_(roles.missing),
      time_(roles.time),
      keep_(keep),
      summed_(roles.summed),
      lower_is_positive_(roles.lower_is_positive) {
  using enum Input::Kind;
  request_.as_stored = roles.as_stored;
  require_inputs(inputs, source.names());
  for (const auto& exclusion : roles.exclude) {
    const auto [name, value] = split_assignment(exclusion, "exclude", source.names());
    add({Use::exclusion, name, words, {}, value}, OptionName{"exclude"});
  }
  for (const auto& kept : roles.only) {
    const auto [name, value] = split_assignment(kept, "only", source.names());
    add({Use::only, name, words, {}, value}, OptionName{"only"});
  }
  for (const auto& input : inputs) {
    add({Use::input, input.name, input.kind},
        input.name == time_ ? OptionName{"time"} : phrase("A feature is missing"));
  }
  const auto add_divider = [&](Use use, const std::string& name, std::string_view option) {
    std::vector<double> edges = band_edges(roles.bands, name);
    add({use, name, edges.empty() ? words : numbers, edges}, OptionName{option});
  };
  for (const auto& group : roles.groups) add_divider(Use::group, group, "group");
  for (const auto& control : roles.controls) add_divider(Use::control, control, "control");
  const Input::Kind outcome = roles.task == Task::regression ? numbers : words;
  add({Use::label, roles.label, outcome}, OptionName{"label"});
  add({Use::prediction, roles.prediction, outcome}, OptionName{"prediction"});
  add({Use::score, roles.score, numbers}, OptionName{"score"});
  add({Use::weight, roles.weight, numbers}, OptionName{"weight"});
  add({Use::count, roles.count, numbers}, OptionName{"count"});
  for (const auto total : std::span(kCellTotals).first(summed_ ? kCellTotals.size() : 0))
    request_.columns.push_back(
        {find_column(source.names(), total, phrase("Totals")), ReadAs::numbers});
  if (!roles.id.empty()) request_.id = find_column(source.names(), roles.id, OptionName{"id"});
}

void BatchReader::add(Slot slot, const Message& asker) {
  if (slot.name.empty()) return;
  const std::size_t column = find_column(source_.names(), slot.name, asker);
  const ValueLabels* labels = source_.labels(column);
  if (slot.kind == Input::Kind::inferred && labels != nullptr && labels->complete)
    slot.kind = Input::Kind::words;
  for (const std::string& text : missing_) {
    if (text.find('=') == std::string::npos) {
      if (slot.use == Use::input && slot.name != time_) slot.missing.push_back(text);
    } else if (const auto [name, value] = split_assignment(text, "missing", source_.names());
               name == source_.names()[column]) {
      slot.missing.push_back(value);
    }
  }
  request_.columns.push_back(
      {column, slot.kind == Input::Kind::words ? ReadAs::words : ReadAs::numbers});
  slots_.push_back(std::move(slot));
}

void BatchReader::apply_exclusions(Batch& batch, BatchCohort& result) const {
  for (std::size_t at = 0; at < slots_.size() && slots_[at].use == Use::exclusion; ++at) {
    const Column& column = batch.columns[at];
    const auto code = find_level(column.levels, slots_[at].value);
    result.exclusion_seen.push_back(code ? 1 : 0);
    if (!code) continue;
    leave_out(batch, result, fmt::format("{}={}", slots_[at].name, slots_[at].value),
              [&](std::size_t row) { return column.codes[row] == *code; });
  }
}

// Several values of one column are alternatives, and several columns must all agree.
void BatchReader::keep_only(Batch& batch, BatchCohort& result) const {
  struct Kept {
    std::size_t column;
    std::vector<std::string> values;
    std::set<std::int32_t> codes;
  };
  std::map<std::string, Kept> by_name;
  for (std::size_t at = 0; at < slots_.size(); ++at) {
    if (slots_[at].use != Use::only) continue;
    Kept& kept = by_name.try_emplace(slots_[at].name, Kept{at}).first->second;
    const auto code = find_level(batch.columns[kept.column].levels, slots_[at].value);
    result.exclusion_seen.push_back(code ? 1 : 0);
    kept.values.push_back(slots_[at].value);
    if (code) kept.codes.insert(*code);
  }
  for (const auto& entry : by_name) {
    const Kept& kept = entry.second;
    leave_out(batch, result, fmt::format("not {}={}", entry.first, join(kept.values, " or ")),
              [&](std::size_t row) {
                return !kept.codes.contains(batch.columns[kept.column].codes[row]);
              });
  }
}

void BatchReader::convert(Column& column, const Slot& slot) const {
  if (slot.kind == Input::Kind::words) return;
  if (slot.kind == Input::Kind::durations) return require_durations(column);
  if (slot.kind == Input::Kind::inferred && holds_a_word(column, source_)) return;
  require_numbers(column, source_);
  if (slot.use == Use::score && lower_is_positive_) {
    for (double& score : column.numbers) score = -score;
  }
  if (!slot.edges.empty()) cut_into_bands(column, slot.edges);
  if (slot.use == Use::weight || slot.use == Use::count)
    check_amounts(column, slot.use == Use::count);
}

void BatchReader::convert_all(Batch& batch) const {
  std::vector<CellCensus> with_words;
  for (std::size_t at = 0; at < slots_.size(); ++at) {
    const Slot& slot = slots_[at];
    Column& column = batch.columns[at];
    column.name = slot.name;
    for (const std::string& value : slot.missing) blank_out(column, value, source_);
    if (slot.use == Use::input && slot.kind == Input::Kind::numbers &&
        holds_a_word(column, source_))
      with_words.emplace_back(column, source_);
  }
  if (!with_words.empty()) throw stray_words(std::move(with_words), false);
  for (std::size_t at = 0; at < slots_.size(); ++at) convert(batch.columns[at], slots_[at]);
}

void BatchReader::drop_unusable_rows(Batch& batch, BatchCohort& result) const {
  constexpr std::string_view kNeeded[] = {"label", "prediction", "score", "weight", "count"};
  for (std::size_t at = 0; at < slots_.size(); ++at) {
    if (slots_[at].use < Use::label) continue;
    const std::string_view role =
        kNeeded[static_cast<int>(slots_[at].use) - static_cast<int>(Use::label)];
    const Column& column = batch.columns[at];
    const std::string reason = fmt::format("missing {}", role);
    if (column.numeric) {
      leave_out(batch, result, reason, [&](auto row) { return std::isnan(column.numbers[row]); });
    } else if (const auto blank = find_level(column.levels, "")) {
      leave_out(batch, result, reason, [&](auto row) { return column.codes[row] == *blank; });
    }
    if (slots_[at].use >= Use::weight) {
      leave_out(batch, result, fmt::format("zero {}", role),
                [&](auto row) { return column.numbers[row] == 0; });
    }
  }
}

BatchCohort BatchReader::read(Batch batch) const {
  BatchCohort result;
  for (std::size_t at = slots_.size(); at < batch.columns.size(); ++at) {
    require_numbers(batch.columns[at], source_);
    *result.cohort.sums()[at - slots_.size()] = std::move(batch.columns[at].numbers);
  }
  batch.columns.resize(slots_.size());
  result.row_counts.read = total_weight(result.cohort.merged_rows, batch.rows);
  apply_exclusions(batch, result);
  keep_only(batch, result);
  at_batch_positions(result, [&] { convert_all(batch); });
  if (keep_ == Keep::usable_rows) drop_unusable_rows(batch, result);

  Cohort& cohort = result.cohort;
  Column weights;
  Column counts;
  for (std::size_t at = 0; at < slots_.size(); ++at) {
    Column& column = batch.columns[at];
    switch (slots_[at].use) {
      case Use::exclusion:
      case Use::only:
        break;
      case Use::input:
        cohort.inputs.push_back(std::move(column));
        break;
      case Use::group:
        cohort.groups.push_back(std::move(column));
        break;
      case Use::control:
        cohort.controls.push_back(std::move(column));
        break;
      case Use::label:
        cohort.label = std::move(column);
        break;
      case Use::prediction:
        cohort.prediction = std::move(column);
        break;
      case Use::score:
        cohort.score = std::move(column);
        break;
      case Use::weight:
        weights = std::move(column);
        break;
      case Use::count:
        counts = std::move(column);
        break;
    }
  }
  cohort.rows = batch.rows;
  if (!summed_) cohort.row_weights = row_weights_of(weights.numbers, std::move(counts.numbers));
  if (weights.name.empty()) cohort.row_weights.squares.clear();
  cohort.ids = std::move(batch.ids);
  return result;
}

void require_durations(Column& column) {
  const auto refuse = [&](std::size_t row, const std::string& cell) {
    return RowError(row, {"other_units",
                          "{} in column {} is not a time or a duration, as it was in training. "
                          "Write it like 36:00:00.",
                          quote(cell), quote(column.name)});
  };
  if (column.numeric) {
    const auto filled =
        std::ranges::find_if(column.numbers, [](double x) { return !std::isnan(x); });
    if (filled != column.numbers.end())
      throw refuse(filled - column.numbers.begin(), number_text(*filled));
  } else {
    std::vector<double> seconds;
    seconds.reserve(column.levels.size());
    for (const Level& level : column.levels)
      seconds.push_back(parse_seconds(level.key).value_or(kMissing));
    for (std::size_t row = 0; row < column.size(); ++row) {
      const std::string& cell = column.levels[column.codes[row]].text;
      if (std::isnan(seconds[column.codes[row]]) && !means_missing(cell)) throw refuse(row, cell);
    }
    column.become_numbers(seconds);
  }
  column.style = {.durations = true};
}

void at_batch_positions(const BatchCohort& part, const std::function<void()>& work) {
  try {
    work();
  } catch (const RowError& error) {
    throw RowError(part.positions.empty() ? error.row() : part.positions[error.row()],
                   error.message());
  }
}

}  // namespace evenhand
