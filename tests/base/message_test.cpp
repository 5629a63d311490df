#include <gmock/gmock.h>

#include "evenhand/base/declare_option.hpp"
#include "evenhand/base/error.hpp"

namespace evenhand {

namespace {

using ::testing::ElementsAre;

TEST(Message, EachFrontEndSpellsOptionsAndNoneTouchesUsersText) {
  const std::vector<std::string> groups = {"a", "b", "c"};
  const Message message("clash", "Give {@test-size F} or {}, not {}: {:.2f} of {}{}",
                        OptionName{"test"}, "--seed {@label}", 0.126, GroupNames{groups, 2},
                        phrase(", or {@test}."));
  EXPECT_EQ(
      message.text(),
      "Give --test-size F or --test, not --seed {@label}: 0.13 of 'a', 'b' and 1 more, or --test.");
  EXPECT_EQ(
      message.text([](auto name, auto) { return "<" + std::string(name) + ">"; }),
      "Give <test-size> or <test>, not --seed {@label}: 0.13 of 'a', 'b' and 1 more, or <test>.");
  EXPECT_THAT(message.options(), ElementsAre("test-size", "test"));
  EXPECT_THAT(message.groups, ElementsAre("a", "b"));
}

TEST(Message, AnErrorInARowKeepsItsCodeAndOptionsOnceItIsLocated) {
  const InputError error = RowError(3, {"bad_number", "Use {@weight}."}).located("a.csv", "line 5");
  EXPECT_STREQ(error.what(), "a.csv, line 5: Use --weight.");
  EXPECT_EQ(error.message().code, "bad_number");
  EXPECT_THAT(error.message().options(), ElementsAre("weight"));
}

struct Depth {
  int levels = 3;

  bool operator==(const Depth&) const = default;
};

TEST(OwnOptions, AreEqualWhenTheirValuesAreWhetherSetOrNot) {
  const OwnOption option = own_option("depth", "N", &Depth::levels, "How deep.", {1, 9});
  OwnOptions options;
  option.set(options, "3");
  EXPECT_TRUE(options == OwnOptions());
  option.set(options, "4");
  EXPECT_FALSE(options == OwnOptions());
  EXPECT_FALSE(OwnOptions() == options);
  EXPECT_THAT(option.get(options), ElementsAre("4"));
  EXPECT_THROW(option.set(options, "2.5"), InputError);
}

}  // namespace

}  // namespace evenhand
