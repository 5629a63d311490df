// Seeded simulations of verdicts on people whose true rates and errors are known.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "evenhand/base/random.hpp"
#include "evenhand/metrics/audit.hpp"
#include "evenhand/metrics/gap_builder.hpp"
#include "evenhand/metrics/judged.hpp"

namespace evenhand {
namespace {

constexpr double kLeastCoverage = 0.93;
constexpr double kMostAlarms = 0.06;

// Limits that any true gap breaks, so that every `exceeds` among equal groups is a false alarm.
const Policy kNoSlack{.tolerance = 0, .ratio = 1};

bool holds(const Interval& limits, double truth) {
  return limits.low <= truth + kRoundoff && truth <= limits.high + kRoundoff;
}

double share_of_runs(int runs, const std::function<bool()>& happens) {
  int count = 0;
  for (int run = 0; run < runs; ++run) count += happens() ? 1 : 0;
  return static_cast<double>(count) / runs;
}

struct TrueGroup {
  double size;
  double rate;
};

Gap gap_of(const std::vector<Measure>& measures, const Policy& policy) {
  Family family{{"tpr"}};
  for (const Measure& measure : measures) family.members.push_back({&measure, measure.people});
  return find_gap(find_criterion("equal_opportunity"), {family},
                  std::vector<Group>(measures.size()), policy, 0.95);
}

Gap draw_gap(const std::vector<TrueGroup>& groups, const Policy& policy, Random& random) {
  std::vector<Measure> measures;
  measures.reserve(groups.size());
  for (const auto [size, rate] : groups) {
    const double hits = random.binomial(static_cast<std::int64_t>(size), rate);
    measures.push_back(rate_measure("tpr", hits / size, size));
  }
  return gap_of(measures, policy);
}

TEST(RatioInterval, HoldsItsLevel) {
  Random random(1, "ratios");
  double least = 1;
  double most_alarms = 0;
  for (const std::size_t count : {2, 5}) {
    for (const auto& [first_size, size] :
         {std::pair{30, 30}, {200, 200}, {5000, 5000}, {30, 5000}, {5000, 50}}) {
      for (const auto& [first_rate, rate] : {std::pair{0.02, 0.02},
                                             {0.1, 0.1},
                                             {0.5, 0.5},
                                             {0.95, 0.95},
                                             {0.03, 0.06},
                                             {0.4, 0.5},
                                             {0.9, 0.3}}) {
        std::vector groups(count, TrueGroup{1.0 * size, rate});
        groups[0] = {1.0 * first_size, first_rate};
        const double truth = std::min(first_rate, rate) / std::max(first_rate, rate);
        double alarms = 0;
        const double coverage = share_of_runs(4000, [&] {
          const Gap gap = draw_gap(groups, kNoSlack, random);
          alarms += truth == 1 && gap.verdict == Verdict::exceeds ? 1.0 / 4000 : 0;
          return holds(gap.ratio->interval, truth);
        });
        const std::string what = fmt::format("{} groups of {} and {} at {} and {}", count,
                                             first_size, size, first_rate, rate);
        EXPECT_GE(coverage, kLeastCoverage) << what;
        EXPECT_LE(alarms, kMostAlarms) << what;
        least = std::min(least, coverage);
        most_alarms = std::max(most_alarms, alarms);
      }
    }
  }
  fmt::print("ratios: least coverage {:.3f}, most false alarms {:.3f}\n", least, most_alarms);
}

TEST(SmallGroups, SettingThemAsideRaisesNeitherMissesNorAlarms) {
  Random random(2, "small groups");
  double least = 1;
  double most_alarms = 0;
  for (const int small : {1, 5, 30}) {
    for (const double rate : {0.03, 0.2, 0.5}) {
      for (const double apart : {0.0, 0.1}) {
        std::vector<TrueGroup> groups = {{1000, rate}, {300, rate + apart}};
        for (int at = 0; at < small; ++at) groups.push_back({1.0 + (at * 7 + 20) % 29, rate});
        double alarms = 0;
        const double coverage = share_of_runs(2000, [&] {
          const Gap gap = draw_gap(groups, kNoSlack, random);
          alarms += apart == 0 && gap.verdict == Verdict::exceeds ? 1.0 / 2000 : 0;
          return holds(gap.widest.estimate.interval, apart);
        });
        EXPECT_GE(coverage, kLeastCoverage) << small << " small groups at " << rate;
        EXPECT_LE(alarms, kMostAlarms) << small << " small groups at " << rate;
        least = std::min(least, coverage);
        most_alarms = std::max(most_alarms, alarms);
      }
    }
  }
  fmt::print("small groups: least coverage {:.3f}, most false alarms {:.3f}\n", least, most_alarms);
}

TEST(ManyGroups, GiveTheGapOfAllTheirPairs) {
  constexpr std::size_t kCount = 100;
  Random random(7, "many groups");
  const Criterion& criterion = find_criterion("demographic_parity");
  for (int run = 0; run < 60; ++run) {
    const Policy policy{.effect = Effect::helps};
    const double usual = std::array{0.03, 0.5, 0.96}[run % 3];
    std::vector<Group> groups(kCount);
    std::vector<Measure> measures;
    for (Group& group : groups) {
      group.is_protected = run % 2 == 1 && random.uniform() < 0.2;
      const double size =
          std::round(30 * std::pow(1000, random.uniform()) * (run % 5 == 0 ? 1000 : 1));
      const double hits =
          random.binomial(static_cast<std::int64_t>(size), usual + 0.02 * random.uniform());
      measures.push_back(rate_measure("selection_rate", hits / size, size));
    }
    Family family{{"selection_rate"}};
    for (const Measure& measure : measures) family.members.push_back({&measure, measure.people});
    const Gap quick = find_gap(criterion, {family}, groups, policy, 0.95);

    const double tail = tail_for_pairs(0.95, pairs_among(kCount));
    GapBuilder builder(criterion, policy, groups);
    builder.begin(family);
    std::vector<GapBuilder::Side> sides;
    for (const Measure& measure : measures) {
      const GapBuilder::Side side{sides.size(), measure.limits(tail, true)};
      for (const auto& other : sides) builder.add_pair(side, other, tail);
      sides.push_back(side);
    }
    const Gap whole = builder.finish();
    EXPECT_EQ(quick.verdict, whole.verdict);
    for (const auto end : {&Interval::value, &Interval::low, &Interval::high}) {
      EXPECT_NEAR(quick.widest.estimate.interval.*end, whole.widest.estimate.interval.*end, 1e-12);
      EXPECT_NEAR(quick.ratio->interval.*end, whole.ratio->interval.*end, 1e-12);
    }
  }
}

TEST(RowsToSettle, SettleThreeCasesInFour) {
  Random random(3, "settling");
  double all_given = 0;
  double all_settled = 0;
  for (const std::size_t count : {2, 3, 4, 8}) {
    for (const double size : {100, 1000}) {
      double given = 0;
      double settled = 0;
      for (int run = 0; run < 1500; ++run) {
        const double rate = 0.05 + 0.75 * random.uniform();
        std::vector groups(count, TrueGroup{size, rate});
        groups[0].rate += 0.15 * random.uniform();
        const double growth = draw_gap(groups, {}, random).growth_needed;
        if (std::isnan(growth)) continue;
        for (TrueGroup& group : groups) group.size = std::ceil(size * growth);
        ++given;
        settled += draw_gap(groups, {}, random).verdict == Verdict::inconclusive ? 0 : 1;
      }
      EXPECT_GT(given, 200);
      EXPECT_GE(settled / given, 0.75) << count << " groups of " << size;
      fmt::print("{} groups of {}: {:.3f} of {} settled\n", count, size, settled / given, given);
      all_given += given;
      all_settled += settled;
    }
  }
  EXPECT_LT(all_settled / all_given, 0.95) << "far more rows are asked for than are needed";
}

Population two_groups(Task task) {
  Population population{task, {{{"0"}, "no"}, {{"1"}, "yes"}}};
  population.groupings.push_back({{"g"}, std::vector<Group>(2)});
  return population;
}

struct Repeats {
  int people;
  int least_rows;
  int most_rows;
  /// Between two rows of one person.
  double correlation;
  double rate;
  double apart;
};

// A row repeats its person's own decision with the chance √correlation, or else is drawn anew.
Gap draw_repeated_gap(const Repeats& design, Random& random) {
  const double chance_of_own = std::sqrt(design.correlation);
  std::vector<Measure> measures;
  for (const double rate : {design.rate, design.rate + design.apart}) {
    Confusion counts;
    PersonTally persons;
    for (int person = 0; person < design.people / 2; ++person) {
      const double own = random.uniform() < rate ? 1 : 0;
      const auto rows = static_cast<std::int64_t>(
          design.least_rows + random.below(design.most_rows - design.least_rows + 1));
      const std::int64_t hits =
          random.binomial(rows, chance_of_own * own + (1 - chance_of_own) * rate);
      Confusion of_person;
      for (Confusion* each : {&counts, &of_person}) {
        each->by_cell[kTp].add({1, 1, 1}, hits);
        each->by_cell[kFn].add({1, 1, 1}, rows - hits);
      }
      persons.add(of_person);
    }
    measures.push_back(rate_measure(kTpr, counts, "", &persons));
  }
  return gap_of(measures, kNoSlack);
}

TEST(RepeatedRows, HoldTheirLevelWithPersonsAsTheUnit) {
  Random random(4, "repeated rows");
  double least = 1;
  double most_alarms = 0;
  for (const int people : {50, 200}) {
    for (const auto& [least_rows, most_rows] : {std::pair{1, 2}, {1, 50}, {50, 50}}) {
      for (const double correlation : {0.0, 0.1, 0.5, 1.0}) {
        for (const auto& [rate, apart] : {std::pair{0.05, 0.0}, {0.5, 0.0}, {0.1, 0.2}}) {
          const Repeats design{people, least_rows, most_rows, correlation, rate, apart};
          const int runs = people == 50 ? 2000 : 1000;
          double alarms = 0;
          const double coverage = share_of_runs(runs, [&] {
            const Gap gap = draw_repeated_gap(design, random);
            alarms += design.apart == 0 && gap.verdict == Verdict::exceeds ? 1.0 / runs : 0;
            return holds(gap.widest.estimate.interval, design.apart);
          });
          const std::string what = fmt::format("{} people, {} to {} rows, correlation {}, rate {}",
                                               people, least_rows, most_rows, correlation, rate);
          EXPECT_GE(coverage, kLeastCoverage) << what;
          EXPECT_LE(alarms, kMostAlarms) << what;
          least = std::min(least, coverage);
          most_alarms = std::max(most_alarms, alarms);
        }
      }
    }
  }
  fmt::print("repeated rows: least coverage {:.3f}, most false alarms {:.3f}\n", least,
             most_alarms);
}

TEST(RepeatedRows, AreWhatMakesIntervalsOverRowsFail) {
  Random random(5, "like rows");
  // 300 people with 24 like rows each, at rates of 0.4 and 0.5.
  const auto coverage = [&](bool with_ids) {
    return share_of_runs(500, [&] {
      Population population = two_groups(Task::binary);
      Outcomes outcomes;
      for (int person = 0; person < 300; ++person) {
        population.rows += 24;
        outcomes.decisions.resize(population.rows,
                                  random.uniform() < 0.4 + 0.1 * (person % 2) ? 1 : 0);
        population.groupings[0].codes.resize(population.rows, person % 2);
        if (with_ids) population.persons.resize(population.rows, person);
      }
      const Gap gap =
          one_gap(population, outcomes, 0, find_criterion("demographic_parity"), {}, true);
      return holds(gap.widest.estimate.interval, 0.1);
    });
  };
  EXPECT_GE(coverage(true), kLeastCoverage);
  EXPECT_LT(coverage(false), 0.5);
}

// The second group's errors are `factor` times the first's.
Gap draw_error_gap(std::pair<int, int> sizes, double sigma, double factor, Random& random) {
  Population population = two_groups(Task::regression);
  population.rows = sizes.first + sizes.second;
  population.labels.assign(population.rows, 0.0);
  Outcomes outcomes;
  for (int row = 0; row < sizes.first + sizes.second; ++row) {
    const bool second = row >= sizes.first;
    population.groupings[0].codes.push_back(second ? 1 : 0);
    outcomes.decisions.push_back((second ? factor : 1) * std::exp(sigma * random.normal()));
  }
  return one_gap(population, outcomes, 0, find_criterion("error_parity"),
                 {.policy = {.tolerance = 0}}, true);
}

TEST(LognormalErrors, HoldTheirLevel) {
  Random random(6, "lognormal");
  for (const auto& sizes : {std::pair{50, 50}, {50, 1000}, {500, 500}, {500, 5000}}) {
    const auto alarms = [&](double sigma) {
      return share_of_runs(1000, [&] {
        return draw_error_gap(sizes, sigma, 1, random).verdict == Verdict::exceeds;
      });
    };
    // The root of the mean square of a lognormal is exp(σ²).
    const auto coverage = [&](double factor) {
      return share_of_runs(1000, [&] {
        return holds(draw_error_gap(sizes, 0.5, factor, random).widest.estimate.interval,
                     std::abs(factor - 1) * std::exp(0.25));
      });
    };
    const double most_alarms = std::max(alarms(0.5), alarms(1));
    const double least = std::min(coverage(0.7), coverage(1.3));
    EXPECT_LE(most_alarms, kMostAlarms) << sizes.first << " and " << sizes.second;
    EXPECT_GE(least, kLeastCoverage) << sizes.first << " and " << sizes.second;
    fmt::print("lognormal, {} and {}: least coverage {:.3f}, most false alarms {:.3f}\n",
               sizes.first, sizes.second, least, most_alarms);
  }
}

}  // namespace
}  // namespace evenhand
