#include "evenhand/models/linear/linear_scorer.hpp"

#include <algorithm>

namespace evenhand {

namespace {

// Each feature's mean part in the raw score over the training rows. A number's is 0, being
// centred, but for the mark of its missing values.
Vector mean_parts(const Encoder& encoder, const Vector& coefficients) {
  Vector means(encoder.features().size());
  for (std::size_t at = 0; at < means.size(); ++at) {
    const Feature& feature = encoder.features()[at];
    const Values own = encoder.entries_of(at, coefficients);
    if (!feature.numeric) {
      means[at] = dot(feature.shares, own);
    } else if (own.size() > 1) {
      means[at] = own[1] * feature.missing_share;
    }
  }
  return means;
}

}  // namespace

std::optional<RawScores> LinearScorer::raw_scores(const FeatureTable& table) const {
  const Design design = encode(table);
  if (blocks.size() == 1) return RawScores{design.times(blocks[0]), label.mean, label.deviation};
  Buffer<double> scores(design.rows());
  const std::vector<Rows> members =
      rows_by_code(all_rows(design.rows()), design.groups(), blocks.size());
  for (std::size_t group = 0; group < members.size(); ++group) {
    const Buffer<double> own = design.take(members[group]).times(blocks[group]);
    for (std::size_t i = 0; i < own.size(); ++i) scores[members[group][i]] = own[i];
  }
  return RawScores{std::move(scores), label.mean, label.deviation};
}

Buffer<double> LinearScorer::score(const FeatureTable& table) const {
  return scores_from_raw(task, std::move(raw_scores(table)->values), label);
}

std::optional<Matrix> LinearScorer::contributions(const FeatureTable& table) const {
  const std::size_t count = encoder->features().size();
  const std::size_t intercept = encoder->layout().columns() - 1;
  std::vector<std::size_t> feature_of(intercept);
  for (std::size_t at = 0; at < count; ++at)
    std::fill_n(feature_of.begin() + encoder->column_of(at), encoder->width_of(at), at);
  std::vector<Vector> means;
  for (const Vector& block : blocks) means.push_back(mean_parts(*encoder, block));

  const Design design = encode(table);
  Matrix all(count, design.rows());
  std::vector<std::pair<std::size_t, double>> entries;
  for (std::size_t row = 0; row < design.rows(); ++row) {
    const std::size_t block = reads_groups() ? design.groups()[row] : 0;
    const std::span<double> own = all.column(row);
    std::ranges::transform(means[block], own.begin(), std::negate());
    design.read_row(row, entries);
    for (const auto& [column, value] : entries) {
      if (column != intercept) own[feature_of[column]] += value * blocks[block][column];
    }
  }
  return all;
}

const LinearScorer* as_linear(const Scorer* scorer) {
  return dynamic_cast<const LinearScorer*>(scorer);
}

}  // namespace evenhand
