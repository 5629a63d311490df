#include "evenhand/data/numbers.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>

#include "evenhand/base/random.hpp"
#include "evenhand/base/text.hpp"

namespace evenhand {
namespace {

TEST(ReadNumber, ReadsWhatSpreadsheetsShow) {
  const std::vector<std::tuple<std::string, char, double>> cases = {{" 12 ", '.', 12},
                                                                    {"+1.5", '.', 1.5},
                                                                    {"+7.", '.', 7},
                                                                    {"1,5", ',', 1.5},
                                                                    {".5", '.', 0.5},
                                                                    {"1,5E+03", ',', 1500},
                                                                    {"1,234,567.5", '.', 1234567.5},
                                                                    {"1.234.567,5", ',', 1234567.5},
                                                                    {"12,34,567", '.', 1234567},
                                                                    {"1 234,5", ',', 1234.5},
                                                                    {"1\u202F234", '.', 1234},
                                                                    {"1'234.5", '.', 1234.5},
                                                                    {"7.3%", '.', 0.073},
                                                                    {"7,3\u00A0%", ',', 0.073},
                                                                    {"$1,200", '.', 1200},
                                                                    {"-$5", '.', -5},
                                                                    {"$-5", '.', -5},
                                                                    {"$.50", '.', 0.5},
                                                                    {"12,50 €", ',', 12.5},
                                                                    {"CHF 3", '.', 3},
                                                                    {"($1,200.50)", '.', -1200.5},
                                                                    {"\u22123", '.', -3},
                                                                    {"007", '.', 7},
                                                                    {"TRUE", '.', 1},
                                                                    {"false", '.', 0},
                                                                    {"-Inf", '.', -kInfinity},
                                                                    {"1e999", '.', kInfinity}};
  for (const auto& [cell, mark, value] : cases) EXPECT_EQ(read_number(cell, mark), value) << cell;
}

TEST(ReadNumber, LeavesWordsAlone) {
  for (const char* cell :
       {"1,5",        "1,23,4", "0,123", "1234,567", "1,234 567", "1.2.3",  "1-2",
        "<5",         "5+",     "12kg",  "$5%",      "--5",       "(-5)",   "(5",
        "2024-01-02", "1e",     "0x10",  "1 2",      "$",         "nan(1)", "1.234,5"}) {
    EXPECT_EQ(read_number(cell, '.'), std::nullopt) << cell;
  }
}

TEST(ReadNumber, KnowsMissingValues) {
  for (const char* cell : {"", " ", "NA", "n/a", "?", "null", "NaN", "#N/A"}) {
    EXPECT_TRUE(std::isnan(read_number(cell, '.').value_or(0))) << cell;
  }
}

TEST(NumberReader, AgreesWithTheCLibraryToTheLastBit) {
  Random random(1, "numbers");
  std::vector<std::string> texts;
  texts.reserve(5000);
  for (int i = 0; i < 5000; ++i) {
    const double number = random.normal() * std::pow(10, 12 * random.normal());
    texts.push_back(number_text(i % 3 == 0 ? std::round(number) : number));
  }
  const std::vector<std::string_view> cells(texts.begin(), texts.end());
  std::vector<double> read(cells.size());
  NumberStyle style;
  ASSERT_EQ(NumberReader(Notation{}).read_all(cells, read.data(), style), cells.size());
  for (std::size_t i = 0; i < texts.size(); ++i) {
    ASSERT_EQ(read[i], std::strtod(texts[i].c_str(), nullptr)) << texts[i];
  }
}

}  // namespace
}  // namespace evenhand
