// A learner in one file: each feature adds the mean label of its bin to the score. A number has
// three bins: below its mean, above it, and missing.

#include <cmath>
#include <nlohmann/json.hpp>

#include "evenhand/base/declare_option.hpp"
#include "evenhand/base/error.hpp"
#include "evenhand/models/learner.hpp"

namespace evenhand {

namespace {

struct BinOptions {
  /// The weight of a prior that each bin is like everybody. Unset means cross-validated.
  std::optional<double> prior;

  bool operator==(const BinOptions&) const = default;
};

std::size_t bin_count(const Feature& feature) {
  return feature.numeric ? 3 : feature.levels.size();
}

// -1 for a category that training did not see.
Buffer<std::int32_t> bins_of(const FeatureTable& table, std::size_t at) {
  const Feature& feature = table.features()[at];
  if (!feature.numeric) return table.categories(at);
  Buffer<std::int32_t> bins;
  for (const double number : table.numbers(at)) {
    const int side = number > feature.center ? 1 : 0;
    bins.push_back(std::isnan(number) ? 2 : side);
  }
  return bins;
}

class BinScorer : public Scorer {
 public:
  std::optional<Matrix> contributions(const FeatureTable& table) const override {
    Matrix all(effects.size(), table.rows());
    for (std::size_t at = 0; at < effects.size(); ++at) {
      const Buffer<std::int32_t> bins = bins_of(table, at);
      for (std::size_t row = 0; row < bins.size(); ++row)
        all.column(row)[at] = bins[row] < 0 ? 0 : effects[at][bins[row]];
    }
    return all;
  }

  std::optional<RawScores> raw_scores(const FeatureTable& table) const override {
    const Matrix all = *contributions(table);
    RawScores raw{Buffer<double>(table.rows(), mean)};
    for (std::size_t row = 0; row < table.rows(); ++row) {
      for (const double effect : all.column(row)) raw.values[row] += effect;
    }
    return raw;
  }

  Buffer<double> score(const FeatureTable& table) const override {
    Buffer<double> scores = raw_scores(table)->values;
    if (task == Task::regression) return scores;
    for (double& score : scores) score = 1 / (1 + std::exp(-score));
    return scores;
  }

  std::string_view kind() const override { return "bins"; }
  void save(Json& state) const override { state = {{"mean", mean}, {"effects", effects}}; }

  Task task = Task::binary;
  double mean = 0;
  /// By feature and bin. Each feature's are 0 on average over the training rows.
  std::vector<Vector> effects;
};

class BinLearner : public Learner {
 public:
  std::string_view name() const override { return "bins"; }
  LearnerTraits traits() const override {
    return {.thread_safe = true, .overfits = false, .saves = true};
  }

  std::vector<OwnOption> options() const override {
    return {own_option("bin-prior", "X", &BinOptions::prior, "bins: how far to trust a small bin.",
                       {.least = 1, .tuned = true})};
  }

  std::vector<OwnOptions> settings_to_try(const OwnOptions& given,
                                          double mean_weight) const override {
    std::vector<OwnOptions> settings;
    if (given.get<BinOptions>().prior) return settings;
    for (const double people : {1e6, 2.0})
      settings.emplace_back(given).edit<BinOptions>().prior = people * mean_weight;
    return settings;
  }

  std::shared_ptr<const Scorer> fit(const TrainingSet& rows) const override {
    const double prior = rows.options.get<BinOptions>().prior.value();
    const auto link = [&](double mean) {
      return rows.task == Task::regression ? mean : std::log(mean / (1 - mean));
    };
    double total = 0;
    double sum = 0;
    for (std::size_t row = 0; row < rows.labels.size(); ++row) {
      total += or_one(rows.weights, row);
      sum += or_one(rows.weights, row) * rows.labels[row];
    }

    auto scorer = std::make_shared<BinScorer>();
    scorer->task = rows.task;
    scorer->mean = link(sum / total);
    for (const Feature& feature : rows.features.features()) {
      const Buffer<std::int32_t> bins = bins_of(rows.features, scorer->effects.size());
      Vector weights(bin_count(feature));
      Vector effects(weights.size());
      for (std::size_t row = 0; row < bins.size(); ++row) {
        weights[bins[row]] += or_one(rows.weights, row);
        effects[bins[row]] += or_one(rows.weights, row) * rows.labels[row];
      }
      for (std::size_t bin = 0; bin < effects.size(); ++bin)
        effects[bin] = link((effects[bin] + prior * sum / total) / (weights[bin] + prior));
      const double usual = dot(effects, weights) / total;
      for (double& effect : effects) effect -= usual;
      scorer->effects.push_back(std::move(effects));
    }
    return scorer;
  }

  std::shared_ptr<const Scorer> load(const Json& state, const ScorerContext& model) const override {
    auto scorer = std::make_shared<BinScorer>();
    scorer->task = model.task;
    scorer->mean = state.at("mean");
    for (const Feature& feature : model.schema->features()) {
      scorer->effects.push_back(state.at("effects").at(scorer->effects.size()));
      if (scorer->effects.back().size() != bin_count(feature))
        throw InputError("damaged_model", "the effects do not fit the bins");
    }
    return scorer;
  }
};

}  // namespace

std::shared_ptr<const Learner> bin_learner() { return std::make_shared<const BinLearner>(); }

}  // namespace evenhand
