#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "evenhand/base/error.hpp"
#include "evenhand/base/monitor.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/base/random.hpp"
#include "evenhand/base/sort.hpp"
#include "evenhand/base/text.hpp"

namespace evenhand {
namespace {

using testing::ElementsAre;

TEST(Random, PermutesAsNumPyDoes) {
  Rows start = numpy_permutation(3630, 42);
  start.resize(5);
  EXPECT_THAT(start, ElementsAre(693, 3220, 432, 183, 2620));
}

TEST(Random, HypergeometricDrawsHaveTheLawsMeanAndVariance) {
  Random random(1, "test");
  for (const auto& [total, marked, drawn] :
       {std::array{10, 4, 7}, {5000, 30, 900}, {90000, 40000, 500}}) {
    constexpr int kDraws = 20000;
    double sum = 0;
    double squares = 0;
    for (int draw = 0; draw < kDraws; ++draw) {
      const double x = random.hypergeometric(total, marked, drawn);
      sum += x / kDraws;
      squares += x * x / kDraws;
    }
    const double share = 1.0 * marked / total;
    const double variance = drawn * share * (1 - share) * (total - drawn) / (total - 1.0);
    EXPECT_NEAR(sum, drawn * share, 4 * std::sqrt(variance / kDraws));
    EXPECT_NEAR(squares - sum * sum, variance, 0.05 * variance);
  }
}

TEST(Sort, OrdersAsAStableSortDoes) {
  Random random(2, "test");
  Buffer<double> values = {0.0, -0.0, kInfinity, -kInfinity};
  for (int i = 0; i < 3000; ++i) values.push_back(std::round(20 * random.normal()) / 4);
  Rows expected = all_rows(values.size());
  std::ranges::stable_sort(expected, std::greater(), [&](auto row) { return values[row]; });
  EXPECT_EQ(order_descending(values), expected);
}

TEST(Parallel, NestedLoopsRunEachTaskOnce) {
  Monitor monitor{4};
  const MonitorScope scope(&monitor);
  std::vector<int> runs(35);
  parallel_for(5, [&](std::size_t outer) {
    parallel_for(7, [&](std::size_t inner) { ++runs[7 * outer + inner]; });
  });
  EXPECT_THAT(runs, testing::Each(1));
}

TEST(Parallel, ThrowsTheLowestTasksError) {
  Monitor monitor{4};
  const MonitorScope scope(&monitor);
  const auto loop = [] {
    parallel_for(200, [](std::size_t task) {
      if (task >= 37) throw Error(std::to_string(task));
    });
  };
  EXPECT_THAT(loop, testing::ThrowsMessage<Error>(testing::StrEq("37")));
}

TEST(Parallel, StopsWhenCancelled) {
  Monitor monitor{2};
  const MonitorScope scope(&monitor);
  EXPECT_THROW(parallel_for(1000, [&](std::size_t) { monitor.cancelled = true; }), Cancelled);
}

TEST(Text, FoldsCaseSpacingAndAccentForms) {
  EXPECT_EQ(fold(" STRASSE\t Nord\u00A0"), fold("straße nord"));
  EXPECT_EQ(fold("E\u0301cole"), fold("École"));
  EXPECT_NE(fold("ecole"), fold("école"));
}

TEST(Text, MatchesWildcards) {
  EXPECT_TRUE(matches_wildcard("a*b*c", "a--b--bc"));
  EXPECT_TRUE(matches_wildcard("*", ""));
  EXPECT_FALSE(matches_wildcard("ab*ba", "aba"));
  EXPECT_FALSE(matches_wildcard("a(b)", "a(b) "));
}

TEST(Text, WritesCountsForProse) {
  EXPECT_EQ(count_text(999), "999");
  EXPECT_EQ(count_text(1234567), "1,234,567");
  EXPECT_EQ(count_text(-123456), "-123,456");
}

}  // namespace
}  // namespace evenhand
