#include "evenhand/models/linear/linear_learner.hpp"

#include <algorithm>
#include <array>

#include "evenhand/base/declare_option.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/models/linear/linear_file.hpp"
#include "evenhand/models/linear/linear_scorer.hpp"

namespace evenhand {

namespace {

OwnOption l2_option() {
  Option<LinearOptions> l2{
      {"l2",
       "X|auto",
       "The L2 strength, scikit-learn's 1/C or alpha; auto cross-validates it.",
       OptionInfo::Kind::number,
       false,
       {.tuned = true}}};
  l2.set = [](LinearOptions& options, const std::string& text) {
    options.l2.reset();
    if (fold(text) != "auto") options.l2 = parse_number("l2", text, {0}, false);
  };
  l2.get = [](const LinearOptions& options) {
    return std::vector{options.l2 ? number_text(*options.l2) : "auto"};
  };
  return own_option(l2);
}

class LinearLearner : public Learner {
 public:
  std::string_view name() const override { return "linear"; }

  LearnerTraits traits() const override {
    return {.thread_safe = true, .overfits = false, .encodes = true, .saves = true};
  }

  std::vector<OwnOption> options() const override {
    return {l2_option(),
            own_option("scale", "NAME", &LinearOptions::scale, "How numeric features are scaled.",
                       {.choices = {"standard", "none"}})};
  }

  std::vector<OwnOptions> settings_to_try(const OwnOptions& given,
                                          double mean_weight) const override {
    // Strongest first: that fit is the quickest, and each starts from the one before.
    constexpr std::array kStrengths = {1e4,  3e3, 1e3, 300.0, 100.0, 30.0,
                                       10.0, 3.0, 1.0, 0.1,   0.01};
    std::vector<OwnOptions> settings;
    if (given.get<LinearOptions>().l2) return settings;
    // Sampling weights scale the loss, so they scale the strengths that are worth trying.
    for (const double strength : kStrengths)
      settings.emplace_back(given).edit<LinearOptions>().l2 = strength * mean_weight;
    return settings;
  }

  std::shared_ptr<const Scorer> fit(const TrainingSet& rows) const override {
    const auto& [l2, scale] = rows.options.get<LinearOptions>();
    auto scorer = std::make_shared<LinearScorer>();
    scorer->task = rows.task;
    scorer->encoder = encoder_of(rows.features);
    scorer->label = label_scale(rows.task, rows.labels, rows.weights);
    MeanLoss loss(rows.task, {encode(rows.features),
                              standardize(rows.labels, scorer->label),
                              {rows.weights.begin(), rows.weights.end()}});
    const LinearScorer* start = as_linear(rows.start);
    Newton newton(std::move(loss), ridge_factors(*scorer->encoder, scale), nullptr,
                  start != nullptr ? start->blocks[0] : Vector());
    Solution solution = newton.solve(l2.value(), 0);
    scorer->blocks = {std::move(solution.coefficients)};
    scorer->summary = solution.summary;
    return scorer;
  }

  std::shared_ptr<const Scorer> load(const Json& state, const ScorerContext& model) const override {
    return load_linear(state, model);
  }
};

}  // namespace

std::shared_ptr<const Learner> linear_learner() {
  static const auto kLearner = std::make_shared<const LinearLearner>();
  return kLearner;
}

Vector ridge_factors(const Encoder& encoder, std::string_view scale) {
  Vector factors(encoder.layout().columns(), 1.0);
  if (scale == "none") {
    std::ranges::transform(encoder.column_scales(), factors.begin(),
                           [](double unit) { return std::min(kLargestRidge, 1 / unit / unit); });
  }
  factors.back() = 0;  // the intercept is free
  return factors;
}

}  // namespace evenhand
