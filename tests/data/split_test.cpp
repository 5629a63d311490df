#include "evenhand/data/split.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "evenhand/data/groups.hpp"
#include "support/designs.hpp"

namespace evenhand {
namespace {

TEST(Folds, HoldEachRowOutOnceAndSpreadASmallStratum) {
  Buffer<std::int32_t> strata(103, 0);
  std::fill_n(strata.begin() + 40, 5, 1);
  std::vector<int> held(strata.size());
  for (const Split& fold : make_folds(strata, {}, 5, 7)) {
    EXPECT_EQ(fold.train.size() + fold.test.size(), strata.size());
    EXPECT_NEAR(fold.test.size(), 20.6, 1);
    EXPECT_EQ(std::ranges::count(take(strata, fold.test), 1), 1);
    for (const auto row : fold.test) ++held[row];
  }
  EXPECT_THAT(held, testing::Each(1));
}

TEST(Folds, KeepAPersonsRowsTogether) {
  Random random(1, "test");
  const Buffer<std::int32_t> people = testing_support::random_codes(300, 40, random);
  std::vector<Split> splits =
      make_folds(testing_support::random_codes(300, 4, random), people, 5, 7);
  splits.push_back(split_rows(300, 0.3, 7, people));
  for (const Split& split : splits) {
    const Buffer<std::int32_t> trained = take(people, split.train);
    ASSERT_FALSE(split.test.empty());
    for (const auto row : split.test) EXPECT_EQ(std::ranges::count(trained, people[row]), 0);
  }
}

TEST(Combinations, NumberTuplesInOrderHoweverManyArePossible) {
  Random random(2, "test");
  for (const std::size_t levels : {3, 900}) {
    std::vector<Column> columns(3);
    for (Column& column : columns)
      column = {"",
                false,
                {},
                testing_support::random_codes(1000, levels, random),
                std::vector<Level>(levels)};
    const auto tuple_of = [&](std::size_t row) {
      return std::array{columns[0].codes[row], columns[1].codes[row], columns[2].codes[row]};
    };
    std::set<std::array<std::int32_t, 3>> tuples;
    for (std::size_t row = 0; row < 1000; ++row) tuples.insert(tuple_of(row));
    const Combinations found = combine_codes({columns.data(), &columns[1], &columns[2]}, 1000);
    for (std::size_t row = 0; row < 1000; ++row) {
      ASSERT_EQ(found.codes[row], std::distance(tuples.begin(), tuples.find(tuple_of(row))));
    }
  }
}

TEST(NumberPeople, GoesByFirstAppearanceHoweverIdsAreWritten) {
  using ::testing::ElementsAre;
  for (const std::int64_t far : {std::int64_t{9}, INT64_MAX}) {
    const Identifiers ids{"id", true, {7, -2, 7, far, -2}};
    EXPECT_THAT(number_people(ids), ElementsAre(0, 1, 0, 2, 1));
  }
  Identifiers words{"id"};
  for (const char* id : {"b", "", "a", ""}) words.push_back(id);
  EXPECT_TRUE(number_people(words).empty());
  words.push_back("b");
  EXPECT_THAT(number_people(words), ElementsAre(0, 1, 2, 3, 0));
}

}  // namespace
}  // namespace evenhand
