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

// The terms that move the score most over one standard deviation of their own column.
Json main_terms_json(const Model& model, const LinearScorer& scorer) {
  constexpr std::size_t kShown = 8;
  struct Term {
    const Feature* feature;
    std::size_t block;
    std::size_t part;
    double coefficient;
    double effect;
    /// Of the training rows, for a term that is 0 or 1.
    double share;
  };
  std::vector<Term> terms;
  // With a block for each group, the last is for groups that training did not see.
  const std::size_t blocks = scorer.blocks.size() > 1 ? model.groups.size() : 1;
  for (std::size_t block = 0; block < blocks; ++block) {
    for (std::size_t at = 0; at < model.encoder->features().size(); ++at) {
      const Feature& feature = model.encoder->features()[at];
      for (std::size_t part = 0; part < feature.width(); ++part) {
        const double own =
            scorer.blocks[block][model.encoder->column_of(at) + part] * scorer.label.deviation;
        if (feature.numeric && part == 0) {
          terms.push_back({&feature, block, part, own / feature.scale, own, kMissing});
          continue;
        }
        const double share = feature.numeric ? feature.missing_share : feature.shares[part];
        terms.push_back(
            {&feature, block, part, own, own * std::sqrt(std::abs(share * (1 - share))), share});
      }
    }
  }
  const auto last = terms.begin() + std::min(kShown, terms.size());
  std::ranges::partial_sort(terms, last, std::greater(),
                            [](const Term& term) { return std::abs(term.effect); });
  Json all = Json::array();
  for (const Term& term : std::span(terms.begin(), last)) {
    const Feature& feature = *term.feature;
    const bool missing = feature.numeric ? term.part > 0 : feature.levels[term.part].missing();
    Json& json = all.emplace_back(
        Json{{"name", feature.name + (missing           ? " (missing)"
                                      : feature.numeric ? ""
                                                        : "=" + feature.levels[term.part].text)},
             {"coefficient", term.coefficient},
             {"effect", term.effect},
             {"share", number_json(term.share)}});
    if (scorer.blocks.size() > 1) json["group"] = group_json(model.groups[term.block]);
  }
  return all;
}

void describe_scorer(Json& json, const Model& model, const LinearScorer& scorer) {
  json["loss"] = scorer.summary.loss;
  json["penalty"] = scorer.summary.penalty;
  json["l2"] = scorer.summary.l2;

  json["main_terms"] = main_terms_json(model, scorer);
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
