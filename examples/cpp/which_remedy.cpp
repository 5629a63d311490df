// Compares the remedies on a file of students, and prints each one's gap on held-out rows.

#include <evenhand/base/error.hpp>
#include <evenhand/study/run.hpp>
#include <iostream>
#include <nlohmann/json.hpp>

int main(int count, char** words) try {
  using namespace evenhand;
  if (count != 2) throw InputError("Usage: which_remedy STUDENTS.csv");
  const Options options = make_options(Command::compare, {{"data", {words[1]}},
                                                          {"label", {"Target"}},
                                                          {"positive", {"Graduate"}},
                                                          {"exclude", {"Target=Enrolled"}},
                                                          {"group", {"Gender"}}});
  const Result result = run(Command::compare, options);

  for (const Json& candidate : result.json->at("candidates")) {
    const Json& gap = candidate["test"]["groupings"][0]["gaps"]["equal_opportunity"];
    std::cout << candidate["method"] << ": " << gap["value"] << '\n';
  }
  std::cout << "Recommended: " << result.json->at("recommendation")["method"] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
