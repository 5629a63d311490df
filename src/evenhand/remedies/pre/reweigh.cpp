#include "evenhand/remedies/method.hpp"
#include "evenhand/remedies/weighting.hpp"

namespace evenhand {
namespace {

// Each cell weighs P(group)·P(label) / P(group, label) (Kamiran and Calders 2012).
Model fit_reweigh(Training& training, const MethodOptions& options) {
  const std::vector<Confusion> groups = training.tally({});
  const Confusion all = merged(groups);
  Vector factors;
  for (const Confusion& group : groups) {
    for (const Cells label : {kNegatives, kPositives}) {
      const double expected =
          group.in(kEveryone).weight / all.in(kEveryone).weight * all.in(label).weight;
      factors.push_back(group.in(label).weight > 0 ? expected / group.in(label).weight : 1);
    }
  }
  return fit_with_cell_factors(training, factors, options);
}

}  // namespace

Method reweigh_method() {
  return {.name = "reweigh",
          .stage = "pre",
          .summary = "Weights training rows so that group and outcome are unrelated.",
          .needs = {.binary_label = true},
          .fit = fit_reweigh};
}

}  // namespace evenhand
