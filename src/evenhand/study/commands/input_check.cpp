#include "evenhand/study/commands/input_check.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/error.hpp"
#include "evenhand/base/kernels.hpp"
#include "evenhand/base/text.hpp"

namespace evenhand {
namespace {

const Feature* feature_named(const SavedModel& saved, const std::string& name) {
  const auto& features = saved.model.schema->features();
  const auto found = std::ranges::find(features, name, &Feature::name);
  return found == features.end() ? nullptr : &*found;
}

// Such as the term, in the data of one term. It has no bearing on any score.
bool was_constant(const Feature& feature) {
  if (!feature.numeric) return feature.levels.size() == 1;
  return feature.scale == 1 && feature.missing_share == 0 &&
         std::abs(feature.center - feature.median) <= 1e-9 * std::abs(feature.median);
}

void count_categories(const Schema& schema, std::size_t at, const Column& column,
                      InputCounts::OfColumn& counts) {
  const std::vector<Level>& levels = schema.features()[at].levels;
  const std::vector<std::int32_t> matched = schema.match_levels(at, column);
  std::vector<std::size_t> rows(matched.size());
  for (const auto code : column.codes) ++rows[code];
  for (std::size_t code = 0; code < rows.size(); ++code) {
    const bool unseen = matched[code] < 0 || levels[matched[code]].key == kRareLevel.key;
    if (unseen) counts.unseen += rows[code];
    if (column.levels[code].missing()) {
      counts.empty += rows[code];
    } else if (!unseen) {
      counts.known += rows[code];
    }
  }
}

// Whether it is too unlikely that just these people all have rare values, or none.
bool is_wholly_unseen(const Feature& feature, const InputCounts::OfColumn& counts, double rows) {
  constexpr double kTooUnlikely = 1e-3;
  // New categories do turn up, so one or two people are never refused for having one.
  constexpr double kNewCategory = 0.05;
  // And values go missing together, so that takes ten people.
  constexpr double kNoValue = 0.5;
  if (counts.empty == rows) return counts.unseen == rows && std::pow(kNoValue, rows) < kTooUnlikely;
  if (feature.numeric || counts.known > 0) return false;
  const double rare = feature.pools_rare() ? feature.shares.back() : 0;
  return std::pow(std::max(rare, kNewCategory),
                  counts.unseen - std::min(counts.unseen, counts.empty)) < kTooUnlikely;
}

Message unseen_fault(const Feature& feature, bool is_empty) {
  if (is_empty)
    return phrase("Column {} is empty, which it was not in training.", quote(feature.name));
  std::vector<std::string> known = level_texts(feature.levels);
  std::erase(known, kRareLevel.text);
  std::erase(known, "");
  return phrase("Column {} has none of the values that it had in training: {}.",
                quote(feature.name), quote_all(known, 4));
}

Message units_fault(const std::string& name, Units units, bool trained_on_percent) {
  if (units != Units::percent_sign) {
    return phrase("Column {} seems to be in other units: its numbers are far {} than in training.",
                  quote(name), units == Units::larger ? "larger" : "smaller");
  }
  return trained_on_percent
             ? phrase(
                   "Column {} had percent signs in training, so that 45% was 0.45, and now has "
                   "larger numbers without one.",
                   quote(name))
             : phrase(
                   "Column {} has percent signs, so that 45% is 0.45, and had larger numbers "
                   "without one in training.",
                   quote(name));
}

void refuse_unlike_columns(const SavedModel& saved, const InputCounts& counts, Command command,
                           const std::vector<std::string>& trusted) {
  std::vector<std::string> names;
  for (const auto& [name, column] : counts.columns) names.push_back(name);
  std::vector<bool> is_trusted(names.size());
  for (const std::string& name : trusted)
    is_trusted[find_column(names, name, OptionName{"trust"})] = true;

  Message faults;
  bool other_units = false;
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (is_trusted[at]) continue;
    const InputCounts::OfColumn& column = counts.columns.at(names[at]);
    const Feature* feature = feature_named(saved, names[at]);
    if (feature != nullptr && was_constant(*feature)) continue;
    if (const Units units = compare_units(column.magnitudes); units != Units::alike) {
      const auto trained =
          std::ranges::find(saved.profile.histograms, names[at], &TrainingProfile::Histogram::name);
      faults = phrase("{}{} ", faults, units_fault(names[at], units, trained->magnitudes.percent));
      other_units = true;
    } else if (command == Command::predict && feature != nullptr &&
               is_wholly_unseen(*feature, column, counts.rows)) {
      faults = phrase("{}{} ", faults, unseen_fault(*feature, column.empty == counts.rows));
    }
  }
  if (faults.empty()) return;
  throw InputError(other_units ? "other_units" : "unseen_column",
                   "{}Write the values as they were in training, or fit the model again, if need "
                   "be without the column. If they are "
                   "right as they stand, give {@trust COL}.",
                   faults);
}

std::string rows_have(double count) {
  return count_text(count) + (count == 1 ? " row has" : " rows have");
}

Message check_strangers(const Model& model, const InputCounts& counts) {
  // Fewer may well be just the people of a small group.
  constexpr double kStrangersToRefuse = 30;
  const bool mostly = counts.strangers >= kStrangersToRefuse && 2 * counts.strangers > counts.rows;
  if (mostly && !model.hides_many) {
    throw InputError(
        "unknown_group",
        "The model decides by group, and {} one that it was not trained on. It knows {}.",
        rows_have(counts.strangers), quote_all(Grouping{.groups = model.groups}.names()));
  }
  return Message("unseen_group",
                 "{} a group that training had few or no people of; they get the common rule.",
                 rows_have(counts.strangers))
      .rests_on(counts.strangers);
}

Message unseen_note(const Feature& feature, double count) {
  if (feature.numeric) {
    // An empty cell, like a row left out for one, says nothing of who its owner is.
    return Message("unseen_missing",
                   "{} no value of {}, which few or no training rows lacked; the training median "
                   "is used.",
                   rows_have(count), quote(feature.name))
        .about_nobody();
  }
  Message scored = phrase("such values have no effect of their own");
  if (feature.hides_rare) {
    const Level& commonest =
        feature.levels[std::ranges::max_element(feature.shares) - feature.shares.begin()];
    scored = phrase("such values are scored as the commonest one, {}", quote(commonest.text));
  }
  if (feature.pools_rare()) scored = phrase("such values are scored alike");
  return Message("unseen_category", "{} a value of {} that training {}; {}.", rows_have(count),
                 quote(feature.name),
                 feature.hides_rare ? phrase("seldom or never saw") : phrase("never saw"), scored)
      .rests_on(count);
}

}  // namespace

void InputCounts::add(const InputCounts& more) {
  rows += more.rows;
  strangers += more.strangers;
  for (const auto& [name, other] : more.columns) {
    OfColumn& column = columns[name];
    column.empty += other.empty;
    column.unseen += other.unseen;
    column.known += other.known;
    column.outsized += other.outsized;
    column.magnitudes.add(other.magnitudes);
  }
}

InputCounts count_inputs(const SavedModel& saved, const Cohort& batch) {
  InputCounts counts{.rows = static_cast<double>(batch.rows)};
  const Schema& schema = *saved.model.schema;
  std::map<std::string_view, double> limits;
  for (std::size_t at = 0; at < schema.size(); ++at) {
    const Feature& feature = schema.features()[at];
    const Column& column = batch.input(feature.name);
    InputCounts::OfColumn& own = counts.columns[feature.name];
    if (!feature.numeric) {
      count_categories(schema, at, column, own);
      continue;
    }
    // Of n numbers, none lies more than sqrt(n) standard deviations from their mean.
    limits[feature.name] =
        std::abs(feature.center) + std::sqrt(saved.profile.people) * feature.scale;
    if (feature.withheld || !std::isnan(dot(column.numbers, column.numbers))) continue;
    own.empty = std::ranges::count_if(column.numbers, [](double x) { return std::isnan(x); });
    if (feature.missing_share == 0) own.unseen = own.empty;
  }
  for (const auto& trained : saved.profile.histograms) {
    const Column& column =
        trained.name == saved.roles.score ? batch.score : batch.input(trained.name);
    counts.columns[trained.name].outsized = count_outsized(column, trained.magnitudes);
    counts.columns[trained.name].magnitudes =
        count_magnitudes(column, trained.magnitudes, limits[trained.name]);
  }
  return counts;
}

Notes check_inputs(const SavedModel& saved, const InputCounts& counts, Command command,
                   const Options& options) {
  Notes notes;
  if (counts.strangers > 0) notes.push_back(check_strangers(saved.model, counts));
  refuse_unlike_columns(saved, counts, command, options.trusted);
  for (const auto& [name, column] : counts.columns) {
    if (column.unseen > 0) notes.push_back(unseen_note(*feature_named(saved, name), column.unseen));
    const Feature* feature = feature_named(saved, name);
    if (column.outsized == 0 || (feature != nullptr && was_constant(*feature))) continue;
    notes.push_back(
        Message("outsized_numbers",
                "{} a value of {} that is over twice as large as nearly all in training. Check its "
                "units; if it is a code for no value, give {@missing}.",
                rows_have(column.outsized), quote(name))
            .rests_on(column.outsized));
  }
  return notes;
}

}  // namespace evenhand
