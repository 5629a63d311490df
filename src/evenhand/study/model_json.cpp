#include "evenhand/study/model_json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "evenhand/base/text.hpp"
#include "evenhand/models/linear.hpp"
#include "evenhand/study/audit_json.hpp"

namespace evenhand {
namespace {

Json coefficients_json(const Encoder& encoder, const Vector& block, const Moments& label) {
  Json::object_t named;  // filled directly: looking each of thousands of keys up would be quadratic
  named.reserve(block.size());
  double intercept = block.back();
  for (std::size_t at = 0; at < encoder.features().size(); ++at) {
    const Feature& feature = encoder.features()[at];
    const double* own = block.data() + encoder.column_of(at);
    for (std::size_t level = 0; level < feature.levels.size(); ++level) {
      named.emplace_back(feature.name + "=" + feature.levels[level].text,
                         own[level] * label.deviation);
    }
    if (!feature.numeric) continue;
    named.emplace_back(feature.name, own[0] / feature.scale * label.deviation);
    intercept -= own[0] * (feature.center / feature.scale);
    if (feature.width() > 1)
      named.emplace_back(feature.name + " (missing)", own[1] * label.deviation);
  }
  named.emplace_back("(intercept)", intercept * label.deviation + label.mean);
  return named;
}

void describe_scorer(Json& json, const Model& model, const LinearScorer& scorer) {
  json["loss"] = scorer.summary.loss;
  json["penalty"] = scorer.summary.penalty;
  json["l2"] = scorer.summary.l2;

  if (scorer.blocks.size() == 1)
    json["coefficients"] = coefficients_json(*model.encoder, scorer.blocks[0], scorer.label);
  for (std::size_t group = 0; group < model.groups.size(); ++group) {
    if (scorer.blocks.size() > 1) {
      json["coefficients"][join(level_texts(model.groups[group].values), ",")] =
          coefficients_json(*model.encoder, scorer.blocks[group], scorer.label);
    }
    if (model.shift) {
      json["group_offsets"].emplace_back(group_json(model.groups[group]))["offset"] =
          -dot(model.shift->column(group), scorer.blocks[0]) * scorer.label.deviation;
    }
  }
}

void describe_rule(Json& json, const Model& model) {
  const DecisionRule& rule = model.rule;
  if (rule.capacity) json["capacity"] = rule.capacity->text();
  if (!rule.capacity) json["threshold"] = threshold_json(rule.threshold);
  for (std::size_t group = 0; group < rule.group_cuts.size(); ++group) {
    Json& entry = json["thresholds"].emplace_back(group_json(model.groups[group]));
    for (const Cut& cut : rule.group_cuts[group]) {
      entry["cuts"].push_back({{"threshold", threshold_json(cut.threshold)}, {"share", cut.share}});
    }
  }
  if (rule.flip) {
    json["flip"] = {{"group", group_json(model.groups[rule.flip->group])},
                    {"column", rule.flip->column},
                    {"cutoff", rule.flip->cutoff}};
  }
  if (!model.promise) return;
  Json exempt = Json::array();
  for (std::size_t group = 0; group < model.groups.size(); ++group) {
    if (!model.promise->counted[group]) exempt.push_back(group_json(model.groups[group]));
  }
  json["promise"] = {{"criterion", model.promise->criterion},
                     {"bound", model.promise->bound},
                     {"certified", model.promise->certified > 0},
                     {"exempt", std::move(exempt)}};
}

}  // namespace

Json threshold_json(double threshold) {
  return std::isfinite(threshold) ? Json(threshold) : Json(threshold > 0 ? "nobody" : "everybody");
}

Json model_json(const Model& model) {
  // A fit that does not converge is an error, so any model that exists has converged.
  Json json = {{"converged", true}, {"loss", nullptr}, {"penalty", nullptr}};
  if (model.task == Task::binary) describe_rule(json, model);
  const auto* linear = dynamic_cast<const LinearScorer*>(model.scorer.get());
  if (linear != nullptr) describe_scorer(json, model, *linear);
  if (linear == nullptr) json["coefficients"] = nullptr;
  return json;
}

bool reads_group(const Model& model, const Roles& roles) {
  return model.needs_group() || std::ranges::any_of(model.inputs(), [&](const Input& input) {
           return std::ranges::count(roles.groups, input.name) > 0;
         });
}

}  // namespace evenhand
