#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "evenhand/base/random.hpp"
#include "evenhand/base/threshold_json.hpp"
#include "evenhand/models/linear/linear_file.hpp"
#include "evenhand/study/model_file/saved_model.hpp"

namespace evenhand {
namespace {

Json stored_levels(const std::vector<Level>& levels) {
  Json all = Json::array();
  for (const Level& level : levels) {
    all.push_back({{"text", level.text}, {"key", level.key}});
    if (!level.code.empty()) all.back()["code"] = level.code;
  }
  return all;
}

Json stored_groups(const std::vector<Group>& groups) {
  Json all = Json::array();
  for (const Group& group : groups)
    all.push_back({{"name", group.name}, {"values", stored_levels(group.values)}});
  return all;
}

Json stored_feature(const Feature& feature) {
  if (!feature.numeric)
    return {{"name", feature.name},
            {"levels", stored_levels(feature.levels)},
            {"shares", feature.shares},
            {"hides_rare", feature.hides_rare}};
  Json json = {{"name", feature.name},
               {"median", feature.median},
               {"center", feature.center},
               {"scale", feature.scale},
               {"missing_share", feature.missing_share},
               {"withheld", feature.withheld}};
  if (feature.durations) json["durations"] = true;
  return json;
}

Json stored_rule(const DecisionRule& rule) {
  Json json = {{"threshold", threshold_json(rule.threshold)}, {"seed", rule.seed}};
  for (const auto& cuts : rule.group_cuts) {
    Json& mixture = json["group_thresholds"].emplace_back(Json::array());
    for (const Cut& cut : cuts)
      mixture.push_back({{"threshold", threshold_json(cut.threshold)}, {"share", cut.share}});
  }
  if (rule.flip)
    json["flip"] = {
        {"group", rule.flip->group}, {"column", rule.flip->column}, {"cutoff", rule.flip->cutoff}};
  if (rule.capacity)
    json["capacity"] = {{"size", rule.capacity->text()}, {"among", rule.capacity->among}};
  return json;
}

Json stored_adjustment(const Adjustment& adjustment) {
  const auto [from_log_odds, slope, intercept] = adjustment.calibration;
  Json json = {{"calibration",
                {{"from_log_odds", from_log_odds}, {"slope", slope}, {"intercept", intercept}}},
               {"intercept", adjustment.intercept},
               {"slope", adjustment.slope},
               {"reveals_group", adjustment.reveals_group}};
  for (const Adjustment::Term& term : adjustment.terms) {
    json["terms"].push_back({{"among", kAmongWords[static_cast<int>(term.among)]},
                             {"weight", term.weight},
                             {"membership", save_scorer(*term.membership)}});
  }
  return json;
}

void store_pipeline(Json& json, const Model& model, bool without_scorer) {
  for (const Repair& repair : model.repairs) {
    Json maps = Json::array();
    for (const QuantileMap& map : repair.by_group)
      maps.push_back({{"from", map.from}, {"to", map.to}});
    json["repairs"].push_back({{"feature", repair.feature}, {"by_group", std::move(maps)}});
  }

  for (const Feature& feature : model.schema->features())
    json["features"].push_back(stored_feature(feature));
  if (model.shift) json["shift"] = save_shift(model.context());
  if (model.adjustment) json["adjustment"] = stored_adjustment(*model.adjustment);
  if (without_scorer || model.scorer->reads_given_scores()) return;
  json["scorer"] = save_scorer(*model.scorer);
}

Json stored_sketch(const RowSketch& sketch) {
  return {{"zero_bits", sketch.zero_bits},
          {"distinct", sketch.distinct},
          {"chance", sketch.chance},
          {"sums", std::vector<std::int64_t>(sketch.sums.begin(), sketch.sums.end())}};
}

Json stored_profile(const TrainingProfile& profile) {
  Json divisions = Json::array();
  for (const auto& division : profile.divisions) {
    Json gaps = Json::array();
    for (const auto& gap : division.gaps) {
      gaps.push_back({{"criterion", gap.criterion},
                      {"value", gap.value},
                      {"low", gap.low},
                      {"high", gap.high},
                      {"highest", gap.highest}});
    }
    divisions.push_back({{"columns", division.columns},
                         {"groups", stored_groups(division.groups)},
                         {"shares", division.shares},
                         {"gaps", std::move(gaps)},
                         {"hides_groups", division.hides_groups}});
  }
  Json histograms = Json::array();
  for (const auto& histogram : profile.histograms) {
    const auto [low, middle, high, percent] = histogram.magnitudes;
    Json& entry = histograms.emplace_back(
        Json{{"name", histogram.name}, {"edges", histogram.edges}, {"shares", histogram.shares}});
    if (high > 0 || percent)
      entry["magnitudes"] = {
          {"low", low}, {"middle", middle}, {"high", high}, {"percent", percent}};
  }
  Json json = {{"people", profile.people},
               {"effective_size", profile.effective_size},
               {"groupings", std::move(divisions)},
               {"histograms", std::move(histograms)},
               {"rows", stored_sketch(profile.rows)},
               {"rows_with_ids", stored_sketch(profile.rows_with_ids)}};
  if (profile.style.decimal_comma) json["decimal_comma"] = true;
  if (profile.style.thousands) json["parts_thousands"] = true;
  return json;
}

std::uint64_t digest(const Json& json, std::uint64_t seed) {
  if (json.is_number()) return hash_number(json.get<double>(), seed);
  if (json.is_string()) return hash_bytes(json.get_ref<const std::string&>(), seed);
  if (json.is_primitive()) return hash_bytes(json.dump(), ~seed);
  std::uint64_t sum = hash_number(json.size(), seed + (json.is_array() ? 1 : 2));
  for (auto entry = json.begin(); entry != json.end(); ++entry) {
    if (json.is_array()) {
      sum = digest(*entry, sum);
    } else {
      sum += digest(*entry, hash_bytes(entry.key(), seed));
    }
  }
  return sum;
}

}  // namespace

std::string model_checksum(const Json& json) {
  std::uint64_t sum = 0;
  for (auto entry = json.begin(); entry != json.end(); ++entry) {
    if (entry.key() != "checksum") sum += digest(*entry, hash_bytes(entry.key(), 0));
  }
  return fmt::format("{:016x}", sum);
}

std::string model_text(const SavedModel& saved, bool without_scorer) {
  const Model& model = saved.model;
  const Roles& roles = saved.roles;
  Json json = {{"format", "evenhand model"}, {"format_version", kModelFormat}};
  json["task"] = model.task == Task::regression ? "regression" : "binary";
  json["settings"] = saved.settings;
  json["columns"] = {
      {"label", roles.label},     {"score", roles.score},    {"id", roles.id},
      {"weight", roles.weight},   {"count", roles.count},    {"groups", roles.groups},
      {"bands", roles.bands},     {"names", roles.names},    {"remedy_groups", model.group_columns},
      {"unknown", roles.unknown}, {"protect", roles.protect}};
  json["lower_is_positive"] = roles.lower_is_positive;
  if (!roles.missing.empty()) json["columns"]["missing"] = roles.missing;
  if (!roles.as_stored) json["typed_values"] = true;
  json["merges_names"] = saved.merges_names;
  json["hides_groups"] = model.hides_groups;
  json["hides_many"] = model.hides_many;
  json["outcomes"] = Json::array();
  for (const Class& each : saved.classes) {
    json["outcomes"].push_back({{"values", each.values}, {"name", each.name}});
    if (!each.codes.empty()) json["outcomes"].back()["codes"] = each.codes;
  }
  json["groups"] = stored_groups(model.groups);
  store_pipeline(json, model, without_scorer);
  json["rule"] = stored_rule(model.rule);
  if (const auto& promise = model.promise) {
    json["promise"] = {{"criterion", promise->criterion},
                       {"bound", promise->bound},
                       {"certified", promise->certified},
                       {"counted", promise->counted}};
    if (promise->cross_fitted) json["promise"]["cross_fitted"] = true;
    if (promise->all_limits) json["promise"]["all_limits"] = true;
  }
  if (saved.held_out_exceeds) json["held_out_exceeds"] = true;
  json["training"] = stored_profile(saved.profile);
  json["checksum"] = model_checksum(json);
  return json.dump(1) + "\n";
}

}  // namespace evenhand
