#include "evenhand/study/job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/base/version.hpp"
#include "evenhand/data/encoder.hpp"
#include "evenhand/stats/quantiles.hpp"
#include "evenhand/study/audit_json.hpp"

namespace evenhand {
namespace {

// Past this many rows, reading the input again just for its checksum waits for a report.
constexpr std::size_t kRowsWorthAChecksum = 1'000'000;

// The group of a one-column grouping that "V" or "COL=V" names, if any.
std::optional<std::size_t> find_reference(const Grouping& grouping, const std::string& text) {
  const std::string prefix = grouping.columns[0] + "=";
  const bool qualified = fold(text).starts_with(fold(prefix));
  try {
    return find_group(grouping.groups, qualified ? text.substr(text.find('=') + 1) : text,
                      "--reference");
  } catch (const InputError&) {
    if (qualified) throw;
    return std::nullopt;
  }
}

std::vector<std::optional<std::size_t>> find_references(const std::vector<Grouping>& groupings,
                                                        const std::vector<std::string>& texts) {
  std::vector<std::optional<std::size_t>> references(groupings.size());
  std::map<std::string, std::string> key_in_column;
  for (const auto& text : texts) {
    std::vector<std::string> holders;
    for (std::size_t at = 0; at < groupings.size() && groupings[at].columns.size() == 1; ++at) {
      const auto found = find_reference(groupings[at], text);
      if (!found) continue;
      references[at] = found;
      holders.push_back(groupings[at].columns[0]);
      key_in_column[holders.back()] = groupings[at].groups[*found].values[0].key;
    }
    if (holders.size() > 1) {
      throw InputError(fmt::format("--reference {} is a value of {}. Write it as '{}={}'.",
                                   quote(text), quote_all(holders), holders[0], text));
    }
    if (holders.empty() && !groupings.empty()) find_group(groupings[0].groups, text, "--reference");
  }
  for (std::size_t at = 0; at < groupings.size(); ++at) {
    const auto found = std::ranges::find_if(groupings[at].groups, [&](const Group& group) {
      return std::ranges::equal(
          groupings[at].columns, group.values, [&](auto& column, const Level& level) {
            return key_in_column.contains(column) && key_in_column[column] == level.key;
          });
    });
    if (found != groupings[at].groups.end()) references[at] = found - groupings[at].groups.begin();
  }
  return references;
}

// Whether the rows are simply numbered by this column.
bool counts_rows(const Column& column) {
  return column.size() > 100 &&
         std::ranges::all_of(column.numbers, [](double x) { return x == std::floor(x); }) &&
         std::ranges::adjacent_find(column.numbers, std::greater_equal()) == column.numbers.end();
}

}  // namespace

void Job::note(const std::string& text) {
  if (std::ranges::count(notes, text) == 0) notes.push_back(text);
}

Roles& Job::resolve() {
  roles() = resolve_roles(roles(), data().names());
  // Feature options that were typed must make sense even where no feature is read.
  Roles typed;
  if (options.typed.contains("feature")) typed.features = roles().features;
  if (options.typed.contains("ignore")) typed.ignore = roles().ignore;
  if (options.typed.contains("categorical")) typed.categorical = roles().categorical;
  std::vector<std::string> unheard;
  choose_features(typed, data().names(), unheard);
  return roles();
}

Gathered Job::read(const Roles& roles, GatherPlan plan) {
  Gathered gathered = gather(data(), supplied.test, roles, std::move(plan));
  ledger = gathered.ledger;
  for (const auto& text : gathered.notes) note(text);
  return gathered;
}

const Criterion& Job::choose_criterion(bool has_label, bool has_scores) {
  const bool real = roles().task == Task::regression;
  std::string& name = options.method.criterion;
  if (name.empty())
    name = real ? "mean_parity" : has_label ? "equal_opportunity" : "demographic_parity";
  const Criterion& criterion = find_criterion(name);
  if (real != (criterion.basis == Criterion::Basis::regression)) {
    throw InputError(
        fmt::format("--criterion {} is {}for --task regression.{}", name, real ? "not " : "",
                    real ? " Choose mean_parity, error_parity or distribution_parity." : ""));
  }
  if (!real && options.method.tolerance > 1) {
    throw InputError(fmt::format(
        "--tolerance is {}, and no gap between rates can exceed 1. For {} percentage points, give "
        "{}.",
        options.method.tolerance, options.method.tolerance, options.method.tolerance / 100));
  }
  if (criterion.needs_label && !has_label)
    throw InputError(fmt::format("--criterion {} needs the true outcome: give --label.", name));
  if (criterion.basis == Criterion::Basis::scores &&
      (!has_scores || roles().task != Task::binary)) {
    throw InputError(fmt::format(
        "--criterion {} needs a binary label and scores: give --score or --model.", name));
  }
  return criterion;
}

Grouping group_by(const Cohort& cohort, const std::vector<std::string>& columns,
                  const Names& names) {
  if (columns.empty()) return {{}, {{{}, "everybody"}}, Buffer<std::int32_t>(cohort.rows, 0)};
  std::vector<const Column*> chosen;
  chosen.reserve(columns.size());
  for (const auto& name : columns) chosen.push_back(&cohort.group(name));
  return intersect(chosen, names);
}

Subjects Job::make_subjects(Cohort& cohort, const std::vector<std::string>& columns,
                            const Classes& known) {
  const Names names(roles().names);
  Subjects subjects{roles().task, resolve_classes(cohort, roles(), names, notes, known),
                    cohort.rows};
  subjects.labels = cohort.label.numbers;
  subjects.mass = cohort.mass;
  for (const auto& name : columns) {
    const Column& column = cohort.group(name);
    names.check(column);
    subjects.groupings.push_back(group_by(cohort, {name}, names));
    if (!column.levels.back().missing()) continue;
    note(fmt::format("Column {} is empty for some people. They form a group of their own.",
                     quote(name)));
  }
  if (columns.size() > 1) subjects.groupings.push_back(group_by(cohort, columns, names));
  if (!cohort.control.name.empty()) subjects.control = intersect({&cohort.control}, names);
  return subjects;
}

AuditSettings Job::audit_settings(const Subjects& subjects, Values scale, Values weights) const {
  return {.confidence = options.method.confidence,
          .tolerance = options.method.tolerance,
          .label_unit = subjects.task == Task::regression ? moments(scale, weights).deviation : 1,
          .references = find_references(subjects.groupings, options.references),
          .seed = options.method.seed};
}

std::vector<std::string> Job::usable_features(const Cohort& cohort,
                                              const std::vector<Input>& inputs, const Rows& rows) {
  const Mass mass = cohort.mass.take(rows);
  const double people = total_weight(mass.people, rows.size());
  std::vector<std::string> usable;
  for (const Input& input : inputs) {
    const Column& column = cohort.input(input.name);
    if (!column.numeric && input.kind == Input::Kind::inferred && column.levels.size() > 20 &&
        looks_like_identifier(learn_feature(column, rows, mass), people)) {
      note(
          fmt::format("Column {} has so many different values that it looks like an identifier or "
                      "free text, and is "
                      "not used as a feature. To use it, name it with --categorical.",
                      quote(input.name)));
      continue;
    }
    if (column.numeric && counts_rows(column)) {
      note(
          fmt::format("Column {} rises from row to row like an identifier, but is used as a "
                      "feature. Give it as --id, or --ignore it.",
                      quote(input.name)));
    }
    usable.push_back(input.name);
  }
  return usable;
}

void Job::check_score_direction(const Audit& audit, const Classes& classes) {
  const Measure* auc = audit.overall.find("auc");
  if (roles().score.empty() || auc == nullptr ||
      !(auc->estimate(options.method.confidence).interval.high < 0.5))
    return;
  note(
      fmt::format("Higher scores in {} go with {}, but are taken to mean {}. Check --positive, or "
                  "turn the scores round.",
                  quote(roles().score), quote(classes[0].name), quote(classes[1].name)));
}

Json options_json(Command command, const Options& options,
                  const std::vector<std::string_view>& names) {
  Json all = Json::object();
  for (const OptionSpec& option : option_table()) {
    if (names.empty() ? !option.serves(command) || is_incidental(option)
                      : std::ranges::count(names, option.name) == 0)
      continue;
    Json values = Json::array();
    for (const std::string& text : option.get(options)) {
      const auto number =
          option.kind == OptionSpec::Kind::number ? plain_number(text) : std::nullopt;
      values.push_back(option.kind == OptionSpec::Kind::flag ? Json(true)
                       : number                              ? number_json(*number)
                                                             : Json(text));
    }
    const bool list =
        option.repeated && (option.kind != OptionSpec::Kind::number || values.size() > 1);
    if (!values.empty()) all[std::string(option.name)] = list ? values : values[0];
  }
  return all;
}

Result Job::finish(Json&& body, const Classes& classes) {
  Json excluded = Json::object();
  for (const auto& [reason, count] : ledger.excluded) excluded[reason] = count;
  Json outcomes = Json::array();
  for (const Class& each : classes)
    outcomes.push_back({{"values", each.values}, {"name", each.name}});
  const bool summed = command != Command::predict &&
                      (ledger.read <= kRowsWorthAChecksum || !options.report.empty());
  const std::string checksum = summed ? data().checksum() : "";

  auto result = std::make_shared<Json>(roomy_object());
  Json& json = *result;
  json["command"] = command_name(command);
  json["rows"] = {{"read", ledger.read}, {"used", ledger.used()}, {"excluded", excluded}};
  json["outcomes"] = std::move(outcomes);
  for (auto entry = body.begin(); entry != body.end(); ++entry)
    json[entry.key()] = std::move(entry.value());
  json["notes"] = notes;
  json["options"] = options_json(command, options);
  json["run"] = {{"version", version()},
                 {"data", data().facts().name},
                 {"checksum", checksum.empty() ? Json() : Json(checksum)},
                 {"command_line", command_line(command, options)}};
  return {result};
}

}  // namespace evenhand
