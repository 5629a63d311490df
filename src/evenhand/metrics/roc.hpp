#pragma once

#include <cstdint>
#include <vector>

#include "evenhand/metrics/tally.hpp"

namespace evenhand {

struct RocPoint {
  double fpr = 0;
  double tpr = 0;
};

struct Roc {
  /// The corners from (0, 0) to (1, 1); tied scores make a slope. Empty if a class is absent.
  std::vector<RocPoint> points;
  double area = kMissing;
  /// The number of people among whom a plain rate would be as precise as the area is: by DeLong's
  /// variance, or by Hanley and McNeil's if that is larger, as it is near an area of 1.
  double effective_size = 0;
  Amount positives;
  Amount negatives;
};

/// The rows must be in order of falling score.
Roc trace_roc(Values scores, Values labels, const RowWeights& row_weights);

/// `steps` + 1 points of a curve, evenly spaced in fpr + tpr.
std::vector<RocPoint> resample(const std::vector<RocPoint>& curve, std::size_t steps);

/// ABROCA: the area between two curves, on whichever side it lies.
double area_between(const std::vector<RocPoint>& one, const std::vector<RocPoint>& other);

/// A permutation test that two groups share a curve. Each is cut into stretches; the counts of
/// positives and of negatives in each stretch, not the rows, are dealt anew between the groups.
double same_curve_p_value(const Roc& one, const Roc& other, std::uint64_t seed);

}  // namespace evenhand
