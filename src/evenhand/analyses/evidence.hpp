#pragma once

#include "evenhand/data/bins.hpp"
#include "evenhand/data/cohort.hpp"
#include "evenhand/data/split.hpp"
#include "evenhand/metrics/measure.hpp"
#include "evenhand/results/figure.hpp"

namespace evenhand {

/// The rows and columns in which proxies and leaks are sought: a random part of a cohort, in two
/// halves, with each feature in bins.
struct Evidence {
  /// So many sets of people are taken as targets, of the groups or classes of one column.
  static constexpr std::size_t kMostTargets = 6;

  /// A set of people to be told from the rest.
  struct Target {
    std::size_t code;
    /// 0 or 1 for each row.
    Buffer<double> members;
  };

  Evidence(const Cohort& whole, const std::vector<std::string>& features, Names value_names,
           double level, std::uint32_t seed);

  /// The largest of the `count` sets that `codes` give. Of two sets, one says it all.
  std::vector<Target> largest_targets(Codes codes, std::size_t count) const;
  /// How well each feature alone finds the target, on the half that it has not seen.
  std::vector<Measure> single_aucs(const Target& target) const;
  Figure figure(const Measure& measure) const;

  Cohort cohort;
  std::vector<Binned> binned;
  Split halves;
  Names names;
  double confidence;
};

}  // namespace evenhand
