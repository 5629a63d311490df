// Seeded simulations of how often intervals hold what they claim to.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <map>

#include "evenhand/base/random.hpp"
#include "evenhand/metrics/audit.hpp"
#include "evenhand/metrics/change.hpp"
#include "evenhand/metrics/judged.hpp"

namespace evenhand {
namespace {

struct Scenario {
  std::vector<int> sizes;
  std::vector<double> rates;
  bool weighted = false;

  double gap() const { return std::ranges::max(rates) - std::ranges::min(rates); }
};

// Weights are drawn apart from the outcome, and their largest is twelve times their smallest.
Confusion draw_group(int size, double rate, bool weighted, Random& random) {
  Confusion counts;
  std::int64_t left = size;
  for (const double weight : {6.0, 2.0, 0.5, 1.0}) {
    const std::int64_t people = weight == 1 ? left
                                : weighted  ? random.binomial(left, weight == 6 ? 0.1 : 0.35)
                                            : 0;
    const std::int64_t hits = random.binomial(people, rate);
    counts.by_cell[kTp].add({1, weight, weight * weight}, hits);
    counts.by_cell[kFn].add({1, weight, weight * weight}, people - hits);
    left -= people;
  }
  return counts;
}

using GapInterval = std::function<Interval(const std::vector<Confusion>&, Random&)>;

Interval our_interval(const std::vector<Confusion>& groups, Random& /*random*/) {
  std::vector<Measure> measures;
  measures.reserve(groups.size());
  Family family{{"tpr"}};
  for (const Confusion& group : groups)
    family.members.push_back({&measures.emplace_back(rate_measure(kTpr, group, ""))});
  const Policy policy{.tolerance = 0, .ratio = 0, .min_group = 0};
  return find_gap(find_criterion("equal_opportunity"), {family}, std::vector<Group>(groups.size()),
                  policy, 0.95)
      .widest.estimate.interval;
}

Interval naive_bootstrap(const std::vector<Confusion>& groups, Random& random) {
  std::vector<double> gaps(200);
  for (double& gap : gaps) {
    Scenario resampled;
    for (const Confusion& group : groups) {
      const double size = group.in(kPositives).people;
      resampled.rates.push_back(random.binomial(static_cast<std::int64_t>(size), group.rate(kTpr)) /
                                size);
    }
    gap = resampled.gap();
  }
  std::ranges::sort(gaps);
  return {0, gaps[4], gaps[195]};
}

struct Record {
  double coverage = 0;
  double alarms = 0;
  double width = 0;
};

Record simulate(const Scenario& scenario, const GapInterval& method, int runs) {
  Random random(1, "coverage");
  Random resampling(1, "resampling");
  Record record;
  for (int run = 0; run < runs; ++run) {
    std::vector<Confusion> groups;
    groups.reserve(scenario.sizes.size());
    for (std::size_t at = 0; at < scenario.sizes.size(); ++at) {
      groups.push_back(
          draw_group(scenario.sizes[at], scenario.rates[at], scenario.weighted, random));
    }
    const Interval limits = method(groups, resampling);
    record.coverage +=
        limits.low <= scenario.gap() && scenario.gap() <= limits.high ? 1.0 / runs : 0;
    record.alarms += limits.low > 0 ? 1.0 / runs : 0;
    record.width += (limits.high - limits.low) / runs;
  }
  return record;
}

// Sizes and rates each run from the first group's to the others'.
std::vector<Scenario> scenarios(int groups) {
  std::vector<Scenario> all;
  for (const auto& [first_size, size] :
       {std::pair{10, 10}, {100, 100}, {5000, 5000}, {5000, 10}, {30, 1000}}) {
    for (const auto& [first_rate, rate] :
         {std::pair{0.02, 0.02}, {0.15, 0.15}, {0.5, 0.5}, {0.02, 0.1}, {0.5, 0.2}}) {
      Scenario scenario{std::vector(groups, size), std::vector(groups, rate)};
      scenario.sizes[0] = first_size;
      scenario.rates[0] = first_rate;
      all.push_back(scenario);
      all.emplace_back(scenario).weighted = true;
    }
  }
  return all;
}

bool holds_its_level(const Scenario& scenario, const Record& record) {
  return record.coverage >= 0.93 && (scenario.gap() > 0 || record.alarms <= 0.06);
}

TEST(GapInterval, HoldsItsLevel) {
  for (const auto& [groups, runs] : {std::pair{2, 3000}, {5, 1500}, {16, 1500}}) {
    Record worst{1};
    for (const Scenario& scenario : scenarios(groups)) {
      const Record record = simulate(scenario, our_interval, runs);
      EXPECT_TRUE(holds_its_level(scenario, record)) << fmt::format(
          "{} groups of {} and {}, rates {} and {}, weighted {}: coverage {}, alarms {}", groups,
          scenario.sizes[0], scenario.sizes[1], scenario.rates[0], scenario.rates[1],
          scenario.weighted, record.coverage, record.alarms);
      worst = {std::min(worst.coverage, record.coverage),
               std::max(worst.alarms, scenario.gap() > 0 ? 0 : record.alarms)};
    }
    fmt::print("{} groups: least coverage {:.3f}, most false alarms {:.3f}\n", groups,
               worst.coverage, worst.alarms);
  }
}

TEST(GapInterval, TheSameHarnessFailsTheNaiveBootstrap) {
  const Scenario equal{std::vector(5, 100), std::vector(5, 0.5)};
  const Record record = simulate(equal, naive_bootstrap, 100);
  EXPECT_FALSE(holds_its_level(equal, record));
  EXPECT_GT(record.alarms, 0.9);
}

TEST(GapInterval, IsAboutAsNarrowAsNewcombes) {
  const auto newcombe = [](const std::vector<Confusion>& groups, Random&) {
    const auto limits = [](const Confusion& group) {
      return wilson(group.rate(kTpr), group.in(kPositives).people, 0.025);
    };
    const Interval signed_gap = difference(limits(groups[0]), limits(groups[1]));
    return Interval{0, std::max({0.0, signed_gap.low, -signed_gap.high}),
                    std::max(signed_gap.high, -signed_gap.low)};
  };
  double widest = 0;
  for (const Scenario& scenario : scenarios(2)) {
    if (scenario.weighted) continue;
    widest = std::max(widest, simulate(scenario, our_interval, 300).width /
                                  simulate(scenario, newcombe, 300).width);
  }
  fmt::print("widest against Newcombe's: {:.3f}\n", widest);
  EXPECT_LT(widest, 1.1);
}

// Groups that are alike in every way, of unequal sizes, with a score that has some skill.
std::pair<Population, Outcomes> alike_groups(Task task, Random& random) {
  Population population{task, {{{"0"}, "no"}, {{"1"}, "yes"}}};
  Grouping& grouping = population.groupings.emplace_back(Grouping{{"g"}, std::vector<Group>(3)});
  Outcomes outcomes;
  for (const auto& [group, size] : {std::pair{0, 400}, {1, 60}, {2, 25}}) {
    for (int person = 0; person < size; ++person, ++population.rows) {
      const double score = random.normal();
      const double label = score + random.normal();
      grouping.codes.push_back(group);
      population.labels.push_back(task == Task::regression ? label : label > 0.3 ? 1 : 0);
      outcomes.decisions.push_back(task == Task::regression ? score : score > 0.2 ? 1 : 0);
      outcomes.scores.push_back(score);
    }
  }
  return {population, outcomes};
}

TEST(EveryCriterion, RaisesFewAlarmsAmongGroupsThatAreAlike) {
  constexpr int kRuns = 500;
  Random random(3, "alike");
  std::map<std::string_view, double> alarms;
  for (int run = 0; run < kRuns; ++run) {
    for (const Task task : {Task::binary, Task::regression}) {
      const auto [population, outcomes] = alike_groups(task, random);
      const AuditSettings settings{.policy = {.tolerance = 0, .ratio = 0, .min_group = 0},
                                   .compare_curves = true,
                                   .seed = static_cast<std::uint64_t>(run)};
      const GroupingAudit found = audit_outcomes(population, outcomes, settings).groupings[0];
      for (const Gap& gap : found.gaps)
        alarms[gap.criterion] += gap.verdict == Verdict::exceeds ? 1.0 / kRuns : 0;
      alarms["abroca"] +=
          std::ranges::any_of(found.abroca, [](auto& pair) { return pair.p_value < 0.05; })
              ? 1.0 / kRuns
              : 0;
    }
  }
  EXPECT_EQ(alarms.size(), criteria().size() + 1);
  for (const auto& [criterion, share] : alarms) EXPECT_LE(share, 0.07) << criterion;
}

TEST(PairedCost, HoldsItsLevelWhenFewDecisionsChange) {
  constexpr int kRuns = 2000;
  Random random(4, "paired");
  const Population population{Task::binary, {}, 200, Buffer<double>(200, 1.0)};
  double covered = 0;
  for (int run = 0; run < kRuns; ++run) {
    Buffer<double> before;
    Buffer<double> after;
    for (std::size_t row = 0; row < population.rows; ++row) {
      const double draw = random.uniform();  // 2% turn wrong and 0.5% turn right
      before.push_back(draw < 0.02 || draw > 0.3 ? 1 : 0);
      after.push_back(draw > 0.295 ? 1 : 0);
    }
    const Interval limits = added_error(population, before, after, {}, 0.95);
    covered += limits.low <= 0.015 && 0.015 <= limits.high ? 1.0 / kRuns : 0;
  }
  EXPECT_GE(covered, 0.93);
}

}  // namespace
}  // namespace evenhand
