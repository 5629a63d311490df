#include "evenhand/study/model_file/saved_model.hpp"

#include <gtest/gtest.h>

#include <filesystem>

#include "evenhand/io/files.hpp"

namespace evenhand {
namespace {

TEST(ModelFile, LoadingAndSavingGivesTheSameBytes) {
  int files = 0;
  const std::string folder = "tests/study/models/format-" + std::to_string(kModelFormat);
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() != ".json") continue;
    EXPECT_EQ(model_text(*load_model(entry.path())), read_file(entry.path(), "the model"))
        << entry.path();
    ++files;
  }
  EXPECT_GE(files, 11);
}

}  // namespace
}  // namespace evenhand
