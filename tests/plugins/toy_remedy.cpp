// A remedy in one file, whose scorer is made of two others: it blends the raw scores of the
// baseline with those of a model for which every group weighs the same.

#include <cmath>
#include <nlohmann/json.hpp>

#include "evenhand/base/declare_option.hpp"
#include "evenhand/remedies/method.hpp"
#include "evenhand/remedies/weighting.hpp"

namespace evenhand {

namespace {

struct BlendOptions {
  std::optional<double> share;

  bool operator==(const BlendOptions&) const = default;
};

class BlendScorer : public Scorer {
 public:
  std::optional<RawScores> raw_scores(const FeatureTable& table) const override {
    RawScores raw = plain->raw_scores(table).value();
    blend(raw.values, balanced->raw_scores(table).value().values);
    return raw;
  }

  Buffer<double> score(const FeatureTable& table) const override {
    Buffer<double> scores = raw_scores(table)->values;
    for (double& score : scores) score = 1 / (1 + std::exp(-score));
    return scores;
  }

  std::optional<Matrix> contributions(const FeatureTable& table) const override {
    Matrix all = plain->contributions(table).value();
    blend(all.entries(), balanced->contributions(table).value().entries());
    return all;
  }

  std::string_view kind() const override { return "blend"; }
  void save(Json& state) const override {
    state = {
        {"share", share}, {"plain", save_scorer(*plain)}, {"balanced", save_scorer(*balanced)}};
  }

  std::shared_ptr<const Scorer> plain;
  std::shared_ptr<const Scorer> balanced;
  double share = 0;

 private:
  void blend(std::span<double> values, Values others) const {
    for (std::size_t at = 0; at < values.size(); ++at)
      values[at] = std::lerp(values[at], others[at], share);
  }
};

// Every share blends the same two models.
struct BalancedFit {
  using Key = OwnOptions;

  BalancedFit(Training& training, const OwnOptions& learner_options) {
    const std::vector<Confusion> groups = training.tally({});
    const double each = merged(groups).in(kEveryone).weight / groups.size();
    Vector factors;
    for (const Confusion& group : groups)
      factors.insert(factors.end(), 2, each / group.in(kEveryone).weight);
    scorer = fit_with_cell_factors(training, factors, {.learner = learner_options}).scorer;
  }

  std::shared_ptr<const Scorer> scorer;
};

Model fit_blend(Training& training, const MethodOptions& options) {
  Model model = training.baseline(options);
  auto scorer = std::make_shared<BlendScorer>();
  scorer->plain = model.scorer;
  scorer->balanced = training.method_state<BalancedFit>(options.learner).scorer;
  scorer->share = options.own.get<BlendOptions>().share.value_or(0.5);
  model.scorer = std::move(scorer);
  return model;
}

std::shared_ptr<const Scorer> load_blend(const Json& state, const ScorerContext& model) {
  auto scorer = std::make_shared<BlendScorer>();
  scorer->plain = model.load_scorer(state.at("plain"));
  scorer->balanced = model.load_scorer(state.at("balanced"));
  scorer->share = state.at("share");
  return scorer;
}

}  // namespace

Method blend_method() {
  return {.name = "blend",
          .stage = "in",
          .summary = "Blends the baseline with a model for which every group weighs the same.",
          .options = {own_option("blend-share", "X", &BlendOptions::share,
                                 "blend: the second model's share.", {0, 1})},
          .needs = {.binary_label = true},
          .fit = fit_blend,
          .variants =
              [](Training&, const MethodOptions& options) {
                return vary(options, &BlendOptions::share, {0.5, 1});
              },
          .strength = {"blend-share",
                       [](Training&, MethodOptions& options, double share) {
                         options.own.edit<BlendOptions>().share = share;
                       },
                       [](Training&, const MethodOptions&, std::size_t count) {
                         return evenly_spaced(0, 1, count);
                       }},
          .load = load_blend};
}

}  // namespace evenhand
