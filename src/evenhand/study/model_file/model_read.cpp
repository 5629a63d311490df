
#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "evenhand/base/error.hpp"
#include "evenhand/base/stored_json.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/base/threshold_json.hpp"
#include "evenhand/io/files.hpp"
#include "evenhand/models/given_scores.hpp"
#include "evenhand/models/linear/linear_file.hpp"
#include "evenhand/remedies/method.hpp"
#include "evenhand/study/model_file/saved_model.hpp"

namespace evenhand {
namespace {

double whole_up_to(const Json& json, double most) {
  const double number = json.get<double>();
  expect(number >= 0 && number <= most && number == std::floor(number),
         "a whole number is out of range");
  return number;
}

std::vector<Level> read_levels(const Json::array_t& list) {
  std::vector<Level> levels;
  for (const Json& level : list)
    levels.push_back({level.at("text"), level.at("key"), level.value("code", "")});
  return levels;
}

std::vector<Group> read_groups(const Json& owner, std::size_t columns) {
  std::vector<Group> groups;
  for (const Json& group : stored_list(owner, "groups")) {
    groups.push_back({read_levels(stored_list(group, "values")), group.at("name")});
    expect(groups.back().values.size() == columns, "a group does not fit its columns");
  }
  return groups;
}

std::shared_ptr<const Schema> read_schema(const Json& json) {
  std::vector<Feature> features;
  std::set<std::string> names;
  for (const Json& entry : stored_list(json, "features")) {
    Feature& feature = features.emplace_back(Feature{entry.at("name"), !entry.contains("levels")});
    expect(!feature.name.empty() && names.insert(feature.name).second,
           "a feature has no name of its own");
    if (feature.numeric) {
      feature = {feature.name,
                 true,
                 entry.at("median"),
                 entry.at("center"),
                 entry.at("scale"),
                 entry.at("missing_share"),
                 entry.value("withheld", false),
                 entry.value("durations", false)};
      expect(feature.scale > 0, "a feature's scale is not positive");
    } else {
      feature.levels = read_levels(stored_list(entry, "levels"));
      feature.shares = entry.at("shares").get<Vector>();
      feature.hides_rare = entry.value("hides_rare", false);
      expect(!feature.levels.empty() && feature.shares.size() == feature.levels.size(),
             "a feature's categories are incomplete");
    }
  }
  return std::make_shared<const Schema>(std::move(features));
}

void read_transforms(const Json& json, Model& model) {
  for (const Json& entry : stored_list(json, "repairs")) {
    Repair& repair = model.repairs.emplace_back(Repair{entry.at("feature")});
    const auto is_its_feature = [&](const Feature& feature) {
      return feature.numeric && feature.name == repair.feature;
    };
    expect(std::ranges::any_of(model.schema->features(), is_its_feature),
           "a repair has no numeric feature");
    for (const Json& map : stored_list(entry, "by_group")) {
      const QuantileMap& read =
          repair.by_group.emplace_back(QuantileMap{map.at("from"), map.at("to")});
      expect(read.from.size() == read.to.size() && std::ranges::is_sorted(read.from),
             "a repair's quantiles are out of order");
    }
    expect(repair.by_group.size() == model.groups.size(), "a repair does not fit the groups");
  }
  if (!stored_list(json, "shift").empty())
    model.shift = load_shift(json.at("shift"), model.context());
}

// The reverse of `save_scorer`.
std::shared_ptr<const Scorer> load_scorer(const Json& saved, ScorerContext context) {
  const std::string kind = saved.at("kind");
  context.load_scorer = [context](const Json& part) { return load_scorer(part, context); };
  std::shared_ptr<const Scorer> scorer;
  for (const auto& learner : learners()) {
    if (learner->name() == kind) scorer = learner->load(saved.at("state"), context);
  }
  for (const Method& method : methods()) {
    if (method.name == kind && method.load != nullptr)
      scorer = method.load(saved.at("state"), context);
  }
  if (scorer) return scorer;
  throw InputError(
      "unknown_scorer",
      "has a scorer of the kind {}. Only a program that has added that learner can read it",
      quote(kind));
}

std::shared_ptr<const Scorer> read_scorer(const Json& json, const Model& model) {
  if (json.contains("scorer")) return load_scorer(json.at("scorer"), model.context());
  // Format 1 holds only linear models, whose state stands beside the other keys.
  return load_linear(json, model.context());
}

Adjustment read_adjustment(const Json& json, const Model& model) {
  const Json& line = json.at("calibration");
  Adjustment adjustment{{line.at("from_log_odds"), line.at("slope"), line.at("intercept")},
                        json.at("intercept"),
                        json.at("slope"),
                        {},
                        json.at("reveals_group")};
  expect(model.task == Task::binary, "only decisions can be adjusted");
  for (const Json& term : stored_list(json, "terms")) {
    const auto* among = std::ranges::find(kAmongWords, term.at("among").get<std::string>());
    const auto membership = load_scorer(term.at("membership"), model.context());
    expect(among != kAmongWords.end() && !membership->reads_groups(),
           "its adjustment is not one that is blind to the group");
    adjustment.terms.push_back(
        {static_cast<Among>(among - kAmongWords.begin()), term.at("weight"), membership});
  }
  return adjustment;
}

DecisionRule read_rule(const Json& json, std::size_t groups) {
  DecisionRule rule{read_threshold(json.at("threshold"))};
  rule.seed = static_cast<std::uint64_t>(whole_up_to(json.at("seed"), UINT32_MAX));
  for (const Json& mixture : stored_list(json, "group_thresholds")) {
    std::vector<Cut>& cuts = rule.group_cuts.emplace_back();
    for (const Json& cut : mixture.get_ref<const Json::array_t&>())
      cuts.push_back({read_threshold(cut.at("threshold")), cut.at("share")});
    expect(!cuts.empty(), "a group has no threshold");
    double total = 0;
    for (const Cut& cut : cuts) total += cut.share >= 0 ? cut.share : kInfinity;
    expect(std::abs(total - 1) < 1e-6, "the shares of a group's thresholds do not add up to 1");
  }
  expect(rule.group_cuts.empty() || rule.group_cuts.size() == groups,
         "the thresholds do not fit the groups");
  if (json.contains("flip")) {
    const Json& flip = json.at("flip");
    rule.flip = Flip{static_cast<std::int32_t>(whole_up_to(flip.at("group"), groups - 1.0)),
                     flip.at("column"), flip.at("cutoff")};
  }
  if (json.contains("capacity")) {
    rule.capacity = Capacity::parse(json.at("capacity").at("size").get<std::string>());
    rule.capacity->among = json.at("capacity").at("among");
  }
  return rule;
}

RowSketch read_sketch(const Json& owner, const char* key) {
  if (!owner.contains(key)) return {};
  const Json& json = owner.at(key);
  RowSketch sketch{static_cast<int>(whole_up_to(json.at("zero_bits"), 63)),
                   whole_up_to(json.at("distinct"), UINT32_MAX), json.at("chance"),
                   json.at("sums")};
  for (const double sum : sketch.sums)
    expect(std::abs(sum) <= sketch.distinct && sum == std::floor(sum),
           "a sum of rows is out of range");
  return sketch;
}

TrainingProfile read_profile(const Json& json) {
  TrainingProfile profile{.people = json.at("people"),
                          .effective_size = json.at("effective_size"),
                          .rows = read_sketch(json, "rows"),
                          .rows_with_ids = read_sketch(json, "rows_with_ids")};
  profile.style = {json.value("decimal_comma", false), json.value("parts_thousands", false)};
  for (const Json& entry : stored_list(json, "groupings")) {
    auto& division = profile.divisions.emplace_back();
    division.columns = entry.at("columns").get<std::vector<std::string>>();
    division.groups = read_groups(entry, division.columns.size());
    division.hides_groups = entry.value("hides_groups", false);
    division.shares = entry.at("shares").get<Vector>();
    expect(division.shares.size() == division.groups.size(),
           "the training shares do not fit the groups");
    for (const Json& gap : stored_list(entry, "gaps")) {
      division.gaps.push_back(
          {gap.at("criterion"), gap.at("value"), gap.at("low"), gap.at("high"), gap.at("highest")});
    }
  }
  for (const Json& entry : stored_list(json, "histograms")) {
    profile.histograms.push_back({entry.at("name"), entry.at("edges"), entry.at("shares")});
    if (entry.contains("magnitudes")) {
      const Json& sizes = entry.at("magnitudes");
      profile.histograms.back().magnitudes = {sizes.at("low"), sizes.at("middle"), sizes.at("high"),
                                              sizes.at("percent")};
    }
    expect(profile.histograms.back().shares.size() == profile.histograms.back().edges.size() + 2,
           "a histogram is incomplete");
  }
  return profile;
}

// Format 2 adds keys to format 1. Where one is absent, its default is what format 1 meant.
SavedModel read_saved_model(const Json& json, std::shared_ptr<const Scorer> scorer) {
  SavedModel saved;
  Model& model = saved.model;
  expect(json.at("task") == "binary" || json.at("task") == "regression", "its task is unknown");
  model.task = json.at("task") == "binary" ? Task::binary : Task::regression;
  saved.settings = json.at("settings").get<Settings>();
  const Json& columns = json.at("columns");
  saved.roles = {.task = model.task,
                 .label = columns.at("label"),
                 .score = columns.at("score"),
                 .groups = columns.at("groups"),
                 .bands = columns.at("bands"),
                 .names = columns.at("names"),
                 .unknown = columns.value("unknown", std::vector<std::string>()),
                 .protect = columns.value("protect", std::vector<std::string>()),
                 .missing = columns.value("missing", std::vector<std::string>()),
                 .weight = columns.at("weight"),
                 .count = columns.at("count"),
                 .id = columns.at("id"),
                 .lower_is_positive = json.value("lower_is_positive", false),
                 .as_stored = !json.value("typed_values", false)};
  saved.held_out_exceeds = json.value("held_out_exceeds", false);
  saved.merges_names = json.value("merges_names", false);
  model.hides_groups = json.value("hides_groups", false);
  model.hides_many = json.value("hides_many", false);
  model.group_columns = columns.at("remedy_groups").get<std::vector<std::string>>();
  for (const Json& each : stored_list(json, "outcomes"))
    saved.classes.push_back(
        {each.at("values"), each.at("name"), each.value("codes", std::vector<std::string>())});
  expect(saved.classes.size() == (model.task == Task::binary ? 2 : 0),
         "its outcomes do not fit its task");
  model.groups = read_groups(json, model.group_columns.size());

  model.schema = read_schema(json);
  const bool takes_scores = !saved.roles.score.empty();
  if (json.contains("adjustment")) model.adjustment = read_adjustment(json.at("adjustment"), model);
  expect((takes_scores && !model.adjustment) == model.schema->features().empty(),
         "it needs either features or a score column");
  if (takes_scores) {
    model.scorer = given_scores_scorer();
  } else {
    read_transforms(json, model);
    model.scorer = scorer ? std::move(scorer) : read_scorer(json, model);
  }
  model.rule = read_rule(json.at("rule"), model.groups.size());
  for (const Input& input : model.inputs()) {
    expect(!model.rule.flip || input.name != model.rule.flip->column ||
               (input.kind != Input::Kind::words && !input.name.empty()),
           "its flip reads no numeric column");
  }
  if (json.contains("promise")) {
    const Json& promise = json.at("promise");
    model.promise = Promise{promise.at("criterion"),
                            promise.at("bound"),
                            promise.at("certified"),
                            promise.at("counted"),
                            promise.value("cross_fitted", false),
                            promise.value("all_limits", false)};
    expect(model.promise->counted.size() == model.groups.size(),
           "its promise does not fit the groups");
  }
  saved.profile = read_profile(json.at("training"));
  for (const auto& histogram : saved.profile.histograms) {
    const auto is_its_input = [&](const Input& input) {
      return input.name == histogram.name && input.kind != Input::Kind::words;
    };
    expect(std::ranges::any_of(model.inputs(), is_its_input) ||
               (takes_scores && histogram.name == saved.roles.score),
           "a histogram has no numeric column");
  }
  return saved;
}

}  // namespace

std::shared_ptr<const SavedModel> parse_model(std::string_view text, std::string_view name,
                                              std::shared_ptr<const Scorer> scorer) {
  constexpr int kDeepest = 16;
  const auto refuse = [&](const Message& why) {
    return InputError("damaged_model", "{} {}.", name, why);
  };
  Json json;
  try {
    json = Json::parse(text, [&](int depth, Json::parse_event_t, Json&) {
      if (depth > kDeepest)
        throw refuse(phrase("is not an Evenhand model: it is nested too deeply"));
      return true;
    });
  } catch (const Json::parse_error& error) {
    if (error.byte > text.size())
      throw refuse(phrase("is cut short: its JSON ends before it is complete"));
    throw refuse(
        phrase("is damaged, or is not a model file: it stops being JSON at byte {}", error.byte));
  } catch (const Json::exception&) {
    throw refuse(phrase("is damaged: it holds a number that is out of range"));
  }
  if (!json.is_object() || json.value("format", Json()) != "evenhand model") {
    throw refuse(
        phrase("is not an Evenhand model; save one with fit {@output} or compare {@output}"));
  }
  const Json format = json.value("format_version", Json());
  if (format.is_number() && format > kModelFormat) {
    throw refuse(
        phrase("has format version {}, which is newer than the {} that this Evenhand reads; "
               "upgrade Evenhand",
               format.dump(), kModelFormat));
  }
  try {
    expect(format == 1 || format == kModelFormat, "it has no valid format version");
    auto saved = std::make_shared<const SavedModel>(read_saved_model(json, std::move(scorer)));
    expect(json.at("checksum") == model_checksum(json),
           "its content does not match its checksum, so it was changed after it was saved");
    return saved;
  } catch (const InputError& error) {
    if (error.message().code == "unknown_scorer")
      throw InputError("unknown_scorer", "{} {}.", name, error.message());
    throw refuse(phrase("is damaged: {}", error.message()));
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw refuse(phrase("is damaged: {}", what.substr(what.find(']') + 2)));
  }
}

std::shared_ptr<const SavedModel> load_model(const std::string& path) {
  return parse_model(read_file(path, "the model"), "The model " + quote(path));
}

}  // namespace evenhand
