#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "evenhand/report/report.hpp"
#include "evenhand/results/result_json.hpp"
#include "evenhand/results/shareable/shareable.hpp"
#include "evenhand/study/options/option_values.hpp"
#include "support/people.hpp"

namespace evenhand {

namespace {

using ::testing::HasSubstr;
using ::testing::Not;

// One of each kind of result, with a small group in it.
std::vector<Result> every_kind() {
  const std::string csv = testing::people_csv(600, 6);
  const auto run_with = [&](Command command, Settings settings) {
    settings.insert({{"label", {"y"}}, {"group", {"g"}}, {"feature", {"x", "z", "kind"}}});
    return testing::run_on(csv, command, settings);
  };
  std::vector<Result> all = {
      run_with(Command::fit, {{"method", {"thresholds"}}, {"randomize", {"true"}}}),
      run_with(Command::fit, {{"method", {"convex"}},
                              {"separate", {"true"}},
                              {"min-cell", {"0"}},
                              {"label", {"real"}},
                              {"task", {"regression"}}}),
      run_with(Command::explore, {{"feature", {"x", "z", "s"}}}),
      run_with(Command::audit, {{"score", {"s"}},
                                {"threshold", {"0.3", "0.6"}},
                                {"control", {"h"}},
                                {"scan", {"true"}},
                                {"weight", {"real"}}}),
      run_with(Command::audit, {{"task", {"multiclass"}},
                                {"label", {"kind"}},
                                {"prediction", {"kind"}},
                                {"feature", {}}}),
      run_with(Command::compare, {{"folds", {"2"}}}),
      run_with(Command::fit, {{"method", {"reweigh"}},
                              {"group", {"h", "g"}},
                              {"criterion", {"equal_opportunity", "demographic_parity"}},
                              {"ratio-for", {"g=0.7"}},
                              {"costs", {"1,3"}}}),
      run_with(Command::frontier, {{"folds", {"2"}}, {"points", {"3"}}}),
      run_with(Command::frontier, {{"method", {"thresholds"}}, {"points", {"3"}}})};
  all.push_back(testing::run_on(csv, Command::audit, {}, all[0].model));
  return all;
}

TEST(TypedResult, ItsJsonReadsBackToTheSameJsonAndTheSameReports) {
  for (const Result& result : every_kind()) {
    SCOPED_TRACE(result.typed->command);
    const TypedResult read = read_result(Json::parse(result.json->dump()));
    EXPECT_EQ(result_json(read, JsonDetail::complete).dump(), result.json->dump());
    EXPECT_EQ(render_terminal(*result.json, {}), render_terminal(*result.typed, {}));
    EXPECT_EQ(render_html(read, 10), render_html(*result.typed, 10));
    EXPECT_THAT(render_markdown(*result.json, 10), Not(HasSubstr("Zyxwv")));
  }
}

TEST(Result, ItKeepsNoModelOfACandidateUnlessAsked) {
  const Result result = testing::run_on(
      testing::people_csv(600, 0), Command::compare,
      {{"label", {"y"}}, {"group", {"g"}}, {"feature", {"x"}}, {"method", {"reweigh"}}});
  EXPECT_TRUE(result.models.empty());
  EXPECT_THROW(result.model_of("reweigh"), InputError);
}

TEST(TypedResult, OtherJsonIsRefused) {
  EXPECT_THROW(read_result(Json::array()), InputError);
  EXPECT_THROW(read_result({{"command", "fly"}}), InputError);
  EXPECT_THROW(read_result({{"command", "audit"}, {"groupings", 3}}), InputError);
}

TypedResult fitted(int rare) {
  return *testing::run_on(testing::people_csv(600, rare), Command::fit,
                          {{"label", {"y"}},
                           {"group", {"g"}},
                           {"feature", {"x", "kind"}},
                           {"test-size", {"0"}}})
              .typed;
}

bool report_shows(TypedResult result, const Message& note) {
  result.notes = {note};
  return render_markdown(result, 10).find("A new note") != std::string::npos;
}

TEST(Shareable, ANoteIsHiddenUntilItSaysWhomItRestsOn) {
  const TypedResult large = fitted(0);
  const auto note = [] { return Message("new", "A new note."); };
  EXPECT_FALSE(report_shows(large, note()));
  EXPECT_FALSE(report_shows(large, phrase("Wrapped: {}", note())));
  EXPECT_FALSE(report_shows(large, note().rests_on(9)));
  EXPECT_TRUE(report_shows(large, note().rests_on(10)));
  EXPECT_TRUE(report_shows(large, note().about_nobody()));
  EXPECT_TRUE(report_shows(large, note().rests_on_groups()));

  const TypedResult pooled = fitted(4);
  EXPECT_TRUE(report_shows(pooled, note().about_nobody()));
  EXPECT_FALSE(report_shows(pooled, note().rests_on_groups()));
  EXPECT_FALSE(report_shows(pooled, phrase("A new note on the column {}.", "is_Zyxwv")));
}

TEST(Shareable, ATermIsHiddenUntilItSaysWhomItRestsOn) {
  TypedResult result = fitted(0);
  auto& terms = std::get<FitResult>(result.answer).model.main_terms;
  terms = {{.name = "silent"}, {.name = "declared", .share = 0.5}};
  const std::string report = render_markdown(result, 10);
  EXPECT_THAT(report, HasSubstr("declared"));
  EXPECT_THAT(report, Not(HasSubstr("silent")));
}

TEST(Shareable, ItHoldsNothingThatNoRuleAllows) {
  for (const Result& result : every_kind()) {
    const ShareableResult shared = make_shareable(*result.typed, 10, group_mention);
    const std::string all = result_json(shared.result).dump();
    EXPECT_THAT(result.json->dump(), HasSubstr("Zyxwv"));
    for (const char* withheld : {"Zyxwv", "(intercept)", "\"sums\"", "\"parts\""})
      EXPECT_THAT(all, Not(HasSubstr(withheld))) << result.typed->command;
  }
}

}  // namespace

}  // namespace evenhand
