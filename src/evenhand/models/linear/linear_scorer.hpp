#pragma once

#include "evenhand/models/linear/encoder.hpp"
#include "evenhand/models/linear/newton.hpp"
#include "evenhand/models/link.hpp"
#include "evenhand/models/scorer.hpp"

namespace evenhand {

/// Logistic or linear regression.
class LinearScorer : public Scorer {
 public:
  Buffer<double> score(const FeatureTable& table) const override;
  std::optional<RawScores> raw_scores(const FeatureTable& table) const override;
  std::optional<Matrix> contributions(const FeatureTable& table) const override;
  ScorerSummary describe(const ScorerContext& model) const override;
  bool reads_groups() const override { return blocks.size() > 1; }
  std::string_view kind() const override { return "linear"; }
  void save(Json& state) const override;

  Task task = Task::binary;
  std::shared_ptr<const Encoder> encoder;
  /// One set of coefficients for all, or one for each group and a last for any other.
  std::vector<Vector> blocks;
  /// A real label is trained on as (label - mean) / deviation.
  Moments label{0, 1};
  FitSummary summary;
};

/// For the remedies that work on coefficients. Null for any other scorer.
const LinearScorer* as_linear(const Scorer* scorer);

}  // namespace evenhand
