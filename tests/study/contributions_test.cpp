// What must hold for the scorer of every learner under every method, the toys included.

#include <gtest/gtest.h>

#include <numeric>

#include "evenhand/data/gather.hpp"
#include "evenhand/remedies/method.hpp"
#include "evenhand/study/model_file/saved_model.hpp"
#include "support/people.hpp"

namespace evenhand {

namespace {

// Null if the method does not apply to the learner.
std::shared_ptr<const SavedModel> fit_if_it_applies(const std::string& csv, const Learner& learner,
                                                    const Method& method) {
  Settings settings = {{"label", {"y"}},
                       {"group", {"g"}},
                       {"feature", {"x", "z", "kind"}},
                       {"test-size", {"0"}},
                       {"learner", {std::string(learner.name())}},
                       {"method", {std::string(method.name)}}};
  const Settings needed = {{"class-weight", {"1=2"}},
                           {"group-weight", {"men=3"}},
                           {"flip-group", {"men"}},
                           {"flip-column", {"z"}}};
  for (const auto& setting : needed) {
    if (method.find_option(setting.first) != nullptr) settings.insert(setting);
  }
  try {
    return testing::run_on(csv, Command::fit, settings).model;
  } catch (const InputError& error) {
    EXPECT_EQ(error.message().code, "method_does_not_apply") << error.what();
    return nullptr;
  }
}

TEST(Contributions, AddUpToTheRawScoreLessOneNumberAlsoAfterSaving) {
  const std::string csv = testing::people_csv(500);
  std::size_t models = 0;
  for (const auto& learner : learners()) {
    for (const Method& method : methods()) {
      SCOPED_TRACE(fmt::format("{} with {}", method.name, learner->name()));
      const auto fitted = fit_if_it_applies(csv, *learner, method);
      if (!fitted) continue;
      ++models;
      const std::string text = model_text(*fitted);
      const auto saved = parse_model(text, "the model");
      EXPECT_EQ(model_text(*saved), text);

      const Model& model = saved->model;
      const Cohort cohort =
          gather(*testing::source_of(csv), nullptr, {.groups = {"g"}}, {model.inputs()}).cohort;
      const Grouping grouping = group_by(cohort, {"g"}, Names());
      const FeatureTable table =
          Subset(cohort, grouping, all_rows(cohort.rows)).features_for(model);
      const Buffer<double> raw = model.scorer->raw_scores(table).value().values;
      const Matrix parts = model.scorer->contributions(table).value();
      const auto rest = [&](std::size_t row) {
        return raw[row] - std::reduce(parts.column(row).begin(), parts.column(row).end());
      };
      for (std::size_t row = 1; row < cohort.rows; ++row) ASSERT_NEAR(rest(row), rest(0), 1e-9);
      // Remedies that weight rows may centre on the weighted mean.
      if (method.is_baseline()) {
        EXPECT_NEAR(rest(0), std::reduce(raw.begin(), raw.end()) / raw.size(), 1e-9);
      }
    }
  }
  EXPECT_GT(models, methods().size());
}

}  // namespace

}  // namespace evenhand
