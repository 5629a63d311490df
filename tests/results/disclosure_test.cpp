#include "evenhand/results/shareable/disclosure.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace evenhand {
namespace {

using CellSet = std::vector<std::size_t>;
constexpr double kLeast = 10;

// What a reader knows: an orthonormal basis of the published totals.
class Reader {
 public:
  explicit Reader(std::vector<double> people) : people_(std::move(people)) {}

  void learn(const CellSet& cells) {
    std::vector<double> rest = unexplained(cells);
    const double length = std::sqrt(inner(rest, rest));
    if (length < 1e-6) return;
    for (double& each : rest) each /= length;
    known_.push_back(std::move(rest));
  }

  // Tries every set of cells.
  bool can_isolate_a_few() const {
    for (unsigned mask = 1; mask < 1U << people_.size(); ++mask) {
      CellSet cells;
      double people = 0;
      for (std::size_t cell = 0; cell < people_.size(); ++cell) {
        if ((mask >> cell & 1) == 0) continue;
        cells.push_back(cell);
        people += people_[cell];
      }
      if (people == 0 || people >= kLeast) continue;
      const std::vector<double> rest = unexplained(cells);
      if (inner(rest, rest) < 1e-12) return true;
    }
    return false;
  }

 private:
  static double inner(const std::vector<double>& one, const std::vector<double>& other) {
    return std::inner_product(one.begin(), one.end(), other.begin(), 0.0);
  }

  std::vector<double> unexplained(const CellSet& cells) const {
    std::vector<double> rest(people_.size());
    for (const auto cell : cells) rest[cell] = people_[cell] > 0 ? 1 : 0;
    for (const auto& direction : known_) {
      const double along = inner(rest, direction);
      for (std::size_t at = 0; at < rest.size(); ++at) rest[at] -= along * direction[at];
    }
    return rest;
  }

  std::vector<double> people_;
  std::vector<std::vector<double>> known_;
};

// The margins of a 2 x 2 x 3 table, and then its cells.
std::vector<CellSet> totals_of_the_table() {
  std::vector<CellSet> totals(7 + 12);
  for (std::size_t cell = 0; cell < 12; ++cell) {
    for (const std::size_t total : {cell % 2, 2 + cell / 2 % 2, 4 + cell / 4, 7 + cell})
      totals[total].push_back(cell);
  }
  return totals;
}

TEST(Disclosure, NoSmallSetFollowsFromWhatIsPublishedThoughOneDoesIfOnlySmallTotalsAreHidden) {
  constexpr double kSizes[] = {0, 0, 1, 2, 4, 7, 12, 40, 40, 200};
  std::mt19937 random(7);
  int naive_leaks = 0;
  int published = 0;
  for (int table = 0; table < 150; ++table) {
    std::vector<double> people(12);
    for (double& size : people) size = kSizes[random() % std::size(kSizes)];
    DisclosureGuard guard(people, kLeast);
    Reader guarded(people);
    Reader naive(people);
    for (Reader* reader : {&guarded, &naive}) reader->learn({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
    for (const CellSet& cells : totals_of_the_table()) {
      double size = 0;
      for (const auto cell : cells) size += people[cell];
      if (size >= kLeast) naive.learn(cells);
      if (!guard.publish(cells, true)) continue;
      guarded.learn(cells);
      ++published;
    }
    EXPECT_FALSE(guarded.can_isolate_a_few()) << "table " << table;
    naive_leaks += naive.can_isolate_a_few() ? 1 : 0;
  }
  EXPECT_GT(naive_leaks, 75);
  EXPECT_GT(published, 150 * 6);
}

TEST(Disclosure, ASmallGroupCostsOneOtherUnlessThereAreEnoughSmallOnes) {
  DisclosureGuard lone({700, 400, 50, 3}, kLeast);
  EXPECT_TRUE(lone.publish({0}, false));
  EXPECT_TRUE(lone.publish({1}, false));
  EXPECT_FALSE(lone.publish({2}, false));
  EXPECT_FALSE(lone.publish({3}, false));

  DisclosureGuard several({700, 400, 6, 4}, kLeast);
  EXPECT_TRUE(several.publish({0}, false));
  EXPECT_TRUE(several.publish({1}, false));
}

}  // namespace
}  // namespace evenhand
