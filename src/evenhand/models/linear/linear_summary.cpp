// What a result shows of a linear model.

#include <algorithm>
#include <cmath>

#include "evenhand/models/linear/linear_scorer.hpp"

namespace evenhand {

namespace {

ScorerSummary::Coefficients in_own_units(const Encoder& encoder, const Vector& block,
                                         const Moments& label) {
  ScorerSummary::Coefficients named;
  named.reserve(block.size());
  double intercept = block.back();
  for (std::size_t at = 0; at < encoder.features().size(); ++at) {
    const Feature& feature = encoder.features()[at];
    const Values own = encoder.entries_of(at, block);
    for (std::size_t level = 0; level < feature.levels.size(); ++level) {
      named.emplace_back(feature.name + "=" + feature.levels[level].text,
                         own[level] * label.deviation);
    }
    if (!feature.numeric) continue;
    named.emplace_back(feature.name, own[0] / feature.scale * label.deviation);
    intercept -= own[0] * (feature.center / feature.scale);
    if (own.size() > 1) named.emplace_back(feature.name + " (missing)", own[1] * label.deviation);
  }
  named.emplace_back("(intercept)", intercept * label.deviation + label.mean);
  return named;
}

// One column's coefficient. It gets its name only if it is shown.
struct ColumnTerm {
  const Feature* feature;
  /// Among the feature's columns.
  std::size_t column;
  ScorerSummary::Term term;

  std::string name() const {
    if (feature->numeric && column == 0) return feature->name;
    if (feature->numeric || feature->levels[column].missing()) return feature->name + " (missing)";
    return feature->name + "=" + feature->levels[column].text;
  }
};

ColumnTerm column_term(const Feature& feature, std::size_t column, double coefficient) {
  if (feature.numeric && column == 0)
    return {&feature, column, {"", coefficient / feature.scale, coefficient, kMissing}};
  const double share = feature.numeric ? feature.missing_share : feature.shares[column];
  const double deviation = std::sqrt(std::abs(share * (1 - share)));
  return {&feature, column, {"", coefficient, coefficient * deviation, share}};
}

// The terms that move the score most over one standard deviation of their own column.
std::vector<ScorerSummary::Term> main_terms(const LinearScorer& scorer, std::size_t groups) {
  constexpr std::size_t kShown = 8;
  const Encoder& encoder = *scorer.encoder;
  std::vector<ColumnTerm> terms;
  // The last block, for groups that training did not see, is left out.
  const std::size_t blocks = scorer.reads_groups() ? groups : 1;
  for (std::size_t block = 0; block < blocks; ++block) {
    for (std::size_t at = 0; at < encoder.features().size(); ++at) {
      if (encoder.features()[at].withheld) continue;
      const Values own = encoder.entries_of(at, scorer.blocks[block]);
      for (std::size_t column = 0; column < own.size(); ++column) {
        terms.push_back(
            column_term(encoder.features()[at], column, own[column] * scorer.label.deviation));
        if (scorer.reads_groups()) terms.back().term.group = block;
      }
    }
  }
  const auto last = terms.begin() + std::min(kShown, terms.size());
  std::ranges::partial_sort(terms, last, std::greater(),
                            [](const ColumnTerm& each) { return std::abs(each.term.effect); });
  std::vector<ScorerSummary::Term> shown;
  for (const ColumnTerm& each : std::span(terms.begin(), last))
    shown.emplace_back(each.term).name = each.name();
  return shown;
}

}  // namespace

ScorerSummary LinearScorer::describe(const ScorerContext& model) const {
  ScorerSummary shown{summary.converged, summary.loss, summary.penalty, summary.l2,
                      main_terms(*this, model.groups)};
  if (!reads_groups()) shown.coefficients = in_own_units(*encoder, blocks[0], label);
  for (std::size_t group = 0; group < model.groups; ++group) {
    if (reads_groups())
      shown.group_coefficients.push_back(in_own_units(*encoder, blocks[group], label));
    if (model.shift)
      shown.group_offsets.push_back(-dot(model.shift->column(group), blocks[0]) * label.deviation);
  }
  return shown;
}

}  // namespace evenhand
