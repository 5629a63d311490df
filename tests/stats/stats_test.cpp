#include <gtest/gtest.h>

#include <cmath>

#include "evenhand/base/random.hpp"
#include "evenhand/stats/intervals.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {
namespace {

// Newcombe (1998), "Interval estimation for the difference between independent proportions",
// gives 0.0524 to 0.3339 for 56/70 against 48/80.
TEST(Intervals, SquareAndAddGivesNewcombesExample) {
  const Interval limits = difference(wilson(56.0 / 70, 70, 0.025), wilson(48.0 / 80, 80, 0.025));
  EXPECT_NEAR(limits.low, 0.0524, 5e-5);
  EXPECT_NEAR(limits.high, 0.3339, 5e-5);
}

TEST(Intervals, ARatiosLimitsAreWhereTheDifferenceJustTouchesZero) {
  const Interval top = wilson(0.3, 40, 0.025);
  const Interval bottom = wilson(0.55, 90, 0.025);
  const auto scaled = [&](double by) {
    return Interval{by * bottom.value, by * bottom.low, by * bottom.high};
  };
  const Interval limits = ratio(top, bottom);
  EXPECT_NEAR(difference(top, scaled(limits.low)).low, 0, 1e-12);
  EXPECT_NEAR(difference(top, scaled(limits.high)).high, 0, 1e-12);
}

TEST(Quantiles, InterpolateBetweenRanksAndPassOverMissingValues) {
  const Quantiles values({4, kMissing, 1, 10, 2}, {}, {});
  EXPECT_DOUBLE_EQ(values.at(0), 1);
  EXPECT_DOUBLE_EQ(values.at(0.5), 3);
  EXPECT_DOUBLE_EQ(values.at(0.9), 8.2);
  EXPECT_DOUBLE_EQ(values.at(1), 10);
}

TEST(Quantiles, CountsEqualRepeatedValues) {
  Random random(1, "test");
  Buffer<double> values;
  Buffer<double> counts;
  Buffer<double> repeated;
  for (int row = 0; row < 40; ++row) {
    values.push_back(random.normal());
    counts.push_back(1.0 + random.below(4));
    repeated.insert(repeated.end(), static_cast<std::size_t>(counts.back()), values.back());
  }
  const Quantiles counted(values, counts, counts);
  const Quantiles plain(repeated, {}, {});
  for (int percent = 0; percent <= 100; ++percent)
    EXPECT_DOUBLE_EQ(counted.at(percent / 100.0), plain.at(percent / 100.0));
}

TEST(Moments, HoldAtAnyScale) {
  for (const double scale : {1e-300, 1.0, 1e300}) {
    const Moments found =
        moments(std::vector{scale, 2 * scale, 6 * scale}, std::vector{2.0, 1.0, 1.0});
    EXPECT_NEAR(found.mean / scale, 2.5, 1e-14);
    EXPECT_NEAR(found.deviation / scale, std::sqrt(4.25), 1e-14);
  }
}

}  // namespace
}  // namespace evenhand
