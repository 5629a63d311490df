#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "evenhand/base/error.hpp"
#include "evenhand/base/random.hpp"
#include "evenhand/models/given_scores.hpp"
#include "evenhand/models/linear/linear_learner.hpp"
#include "evenhand/models/linear/linear_scorer.hpp"
#include "evenhand/remedies/bound.hpp"

namespace evenhand {
namespace {

// In each group, x is normal with deviation 1 about 0 for negatives and about its own mean for
// positives.
constexpr std::array kPositiveMeans = {2.0, 1.2, 1.6};
constexpr std::array kBaseRates = {0.5, 0.3, 0.4};

Dataset draw_dataset(const std::vector<int>& sizes, bool trained, Random& random) {
  Dataset dataset{Task::binary, {{{"0"}, "no"}, {{"1"}, "yes"}}};
  Cohort& cohort = dataset.cohort;
  Column x{"x", true};
  dataset.grouping.columns = {"g"};
  for (std::size_t group = 0; group < sizes.size(); ++group) {
    const std::string name = std::to_string(group);
    dataset.grouping.groups.push_back({{{name, name}}, name});
    for (int person = 0; person < sizes[group]; ++person, ++cohort.rows) {
      const double label = random.uniform() < kBaseRates[group] ? 1 : 0;
      dataset.grouping.codes.push_back(static_cast<std::int32_t>(group));
      cohort.label.numbers.push_back(label);
      x.numbers.push_back(label * kPositiveMeans[group] + random.normal());
    }
  }
  dataset.learner = trained ? linear_learner() : given_scores_learner();
  if (trained) dataset.features = {"x"};
  (trained ? cohort.inputs.emplace_back() : cohort.score) = x;
  return dataset;
}

double true_tpr_gap(const Model& model) {
  Vector rates;
  for (std::size_t group = 0; group < model.groups.size(); ++group) {
    double cut = model.rule.group_cuts[group][0].threshold;
    if (const auto* scorer = as_linear(model.scorer.get())) {
      const Feature& x = model.schema->features()[0];
      cut = x.center + x.scale * (logit(cut) - scorer->blocks[0][1]) / scorer->blocks[0][0];
    }
    rates.push_back(normal_tail(cut - kPositiveMeans[group]));
  }
  return std::ranges::max(rates) - std::ranges::min(rates);
}

struct Outcome {
  int returned = 0;
  int held = 0;
};

Outcome try_many(const std::vector<int>& sizes, double bound, bool trained, bool certify,
                 int runs) {
  Random random(1, "certify");
  MethodOptions options{
      .method = "thresholds", .criterion = "equal_opportunity", .tolerance = bound};
  options.own.edit<BoundOptions>().certify = certify;
  Outcome outcome;
  for (int run = 0; run < runs; ++run) {
    const Dataset dataset = draw_dataset(sizes, trained, random);
    Training training(dataset, all_rows(dataset.cohort.rows));
    try {
      outcome.held +=
          true_tpr_gap(fit_method(find_method("thresholds"), training, options)) <= bound ? 1 : 0;
      ++outcome.returned;
    } catch (const Refusal&) {
      continue;
    }
  }
  fmt::print("{} groups, the last of {}, bound {}, certified {}: returned {} of {}, held in {}\n",
             sizes.size(), sizes.back(), bound, certify, outcome.returned, runs, outcome.held);
  return outcome;
}

TEST(Certify, TheTrueGapIsWithinTheBoundWheneverAModelIsReturned) {
  constexpr int kRuns = 120;
  for (const Outcome& outcome : {try_many({8000, 8000}, 0.05, false, true, kRuns),
                                 try_many({9000, 600}, 0.16, false, true, kRuns),
                                 try_many({1500, 1500, 1500}, 0.15, false, true, kRuns),
                                 try_many({3000, 3000}, 0.1, true, true, kRuns)}) {
    EXPECT_GE(outcome.returned, kRuns / 2);
    EXPECT_GE(outcome.held, 0.93 * outcome.returned);
  }
}

TEST(Certify, WithoutItTheSameSimulationFails) {
  const Outcome outcome = try_many({8000, 8000}, 0.05, false, false, 60);
  EXPECT_LT(outcome.held, 0.85 * outcome.returned);
}

}  // namespace
}  // namespace evenhand
