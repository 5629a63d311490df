#pragma once

#include <array>
#include <memory>
#include <vector>

#include "evenhand/models/scorer.hpp"

namespace evenhand {

/// Turns a score into the chance of the positive outcome, by a rising line in the log odds.
struct Calibration {
  /// Whether the scores are probabilities, so that the line starts from their log odds.
  bool from_log_odds = true;
  double slope = 1;
  double intercept = 0;

  double chance(double score) const;
  /// The reverse; infinite outside 0 to 1.
  double score_at(double chance) const;
};

/// The line that fits best, or nothing if it does not rise.
std::optional<Calibration> fit_calibration(Values scores, Values labels, Values weights,
                                           bool from_log_odds);

/// Which people a part of a rate is about.
enum class Among { everybody, positives, negatives };
inline constexpr std::array<std::string_view, 3> kAmongWords = {"everybody", "positives",
                                                                "negatives"};

/// How likely a person with this chance of the positive outcome is to be among them.
inline double chance_among(Among among, double chance) {
  if (among == Among::everybody) return 1;
  return among == Among::positives ? chance : 1 - chance;
}

/// A bar of its own for each person, from what the features say of the group. It reads no group.
/// With p the chance of the positive outcome, a person is selected where
/// intercept + slope · p + the sum over terms of weight · P(among) · P(group | features, among) ≥
/// 0.
struct Adjustment {
  struct Term {
    Among among = Among::everybody;
    double weight = 0;
    std::shared_ptr<const Scorer> membership;
  };

  Calibration calibration;
  double intercept = 0;
  double slope = 1;
  std::vector<Term> terms;
  /// The highest AUC with which the sum of the terms tells one group from the others.
  double reveals_group = 0.5;
  /// How far it departs from the order of the scores: nearly the lowest that it selects among the
  /// training rows, and nearly the highest that it does not. They are not saved.
  double lowest_selected = kMissing;
  double highest_refused = kMissing;

  /// The left side of that rule.
  Buffer<double> margins(Values scores, const FeatureTable& features) const;
};

}  // namespace evenhand
