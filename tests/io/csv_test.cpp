#include <gmock/gmock.h>

#include "evenhand/base/monitor.hpp"
#include "evenhand/base/random.hpp"
#include "evenhand/io/csv/csv_grid.hpp"
#include "io/reading.hpp"

namespace evenhand::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

TextRows numbers_in(std::string_view text, const ReadOptions& options = {}) {
  return rows_of(*source_of(text, {}, options), ReadAs::numbers);
}

std::string fault_in(std::string_view text, const std::vector<std::string>& named = {}) {
  try {
    rows_of(*source_of(text, named), ReadAs::numbers);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no fault";
}

std::string repeated(std::string_view line, std::size_t times) {
  std::string text;
  for (std::size_t i = 0; i < times; ++i) text += line;
  return text;
}

TEST(CsvChunks, EndWhereArrowsParserEndsARow) {
  Random random(1, "quotes");
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text;
    for (auto left = random.below(60); left > 0; --left) text += "\"\"\",,\n\na "[random.below(9)];
    const io::Dialect dialect{',', trial % 4 == 0};
    ASSERT_EQ(io::whole_csv_rows(text, dialect), io::Grid(text, dialect, 1).length()) << text;
  }
}

TEST(Csv, ReadsQuotedLinesAcrossChunksAlikeOnAnyNumberOfThreads) {
  Random random(1, "cells");
  std::string text = "id,words\r\n";
  TextRows expected;
  while (text.size() < 2'600'000) {
    const std::string cell = "x" + repeated("line, \"quoted\"\r\n", random.below(30));
    expected.push_back({std::to_string(expected.size()), cell});
    text += expected.back()[0] + "," + io::in_quotes(cell) + "\r\n";
  }
  for (const int threads : {1, 3}) {
    Monitor monitor;
    monitor.threads = threads;
    const MonitorScope scope(&monitor);
    EXPECT_TRUE(rows_of(*source_of(text)) == expected);
  }
}

TEST(Csv, ReadsAlignedColumnsAcrossChunks) {
  const auto source = source_of("  a      b\n" + repeated("  1  \"x y\" \n", 150'000));
  EXPECT_TRUE(rows_of(*source) == TextRows(150'000, {"1", "x y"}));
  EXPECT_EQ(source->locate(149'999), "line 150001");
}

TEST(Csv, LocatesRowsPastTitlesGapsAndQuotedLines) {
  const auto source = source_of("Title\n\na,b\n1,\"x\ny\"\n\n,\n2,z\n", {"a"});
  EXPECT_EQ(source->locate(0), "line 4");
  EXPECT_EQ(source->locate(1), "line 8");
  EXPECT_EQ(source_of("a,b\r" + repeated("1,2\r", 400'000))->locate(399'999), "line 400001");
}

TEST(CsvHeader, IsNotARowThatHoldsANameAsAValue) {
  EXPECT_THAT(source_of("sex,outcome\nf,Dropout\nm,Dropout\n", {"Dropout"})->names(),
              ElementsAre("sex", "outcome"));
  EXPECT_THAT(source_of("a,b\n3,4\n1,2\n", {"1", "2"})->names(), ElementsAre("a", "b"));
}

TEST(CsvHeader, IsTheLikeliestRowWhenANameIsMisspelt) {
  const std::string text = "Report\n,X1,Y\nID,SEX,default\n1,2,0\n2,1,1\n";
  EXPECT_THAT(source_of(text, {"SXE"})->names(), ElementsAre("ID", "SEX", "default"));
  EXPECT_THAT(source_of(text)->names(), ElementsAre("", "X1", "Y"));
}

TEST(CsvHeader, OfOneColumnIsNotSplitAtSpaces) {
  const std::string text = "home town\nNew York\nLos Angeles\nOslo\nRome\n\"\"\n";
  for (const auto& named : {std::vector<std::string>{}, {"home town"}}) {
    EXPECT_EQ(rows_of(*source_of(text, named)),
              (TextRows{{"New York"}, {"Los Angeles"}, {"Oslo"}, {"Rome"}, {""}}));
  }
}

TEST(CsvRows, ThatDoNotFitAreRefusedWithTheirLine) {
  EXPECT_THAT(fault_in("a,b,c\n1,2,3\n1,2\n1,2,3\n"), HasSubstr("line 3: the row has 2 cells"));
  EXPECT_THAT(fault_in("a,b,c\n1,2,3\n1,2,3\nx"), HasSubstr("line 4: the row has 1 cell,"));
  EXPECT_THAT(fault_in("a,b\n1,2\n1,2,5\n1,2\n"), HasSubstr("line 3: the row has 3 cells"));
  EXPECT_THAT(fault_in("a,b\n1,2,5\n2,2,5\n3,2,5\n", {"a"}),
              HasSubstr("line 2: the row has 3 cells"));
  EXPECT_THAT(fault_in("a,b\n1,2\n1,\"x\n1,2\n"), HasSubstr("line 3: a quotation mark"));
  EXPECT_THAT(fault_in("a,b\n1,2\n1,\"x\n1,2\n1,\"y\n1,2\n"),
              HasSubstr("line 3: a quotation mark"));
}

TEST(CsvRows, CalledTotalAreKeptIfThatIsOneOfTheirValues) {
  const auto kept = source_of("loss,n\ntotal,1\npartial,2\nTotal,3\n");
  EXPECT_EQ(rows_of(*kept).size(), 3);
  const auto dropped = source_of("loss,n\nfull,1\npartial,2\nTotal,3\n");
  rows_of(*dropped);
  EXPECT_EQ(rows_of(*dropped).size(), 2);
  EXPECT_THAT(dropped->facts().skipped, ElementsAre(Pair("totals line", 1)));
}

TEST(CsvRows, WithOnlyAnIdAreKeptAtTheEnd) {
  EXPECT_EQ(rows_of(*source_of("id,a,b\nAnn Lee,1,2\nBo Li,,\n")).size(), 2);
}

TEST(DecimalMark, IsSettledByAnyColumnHoweverFarDown) {
  const std::string start = "pay;rate\n" + repeated("1.234;1\n", 200'000);
  EXPECT_EQ(numbers_in(start + "1;0,5\n").front()[0], "1234");
  EXPECT_EQ(numbers_in(start + "1;0.5\n").front()[0], "1.234");
}

TEST(DecimalMark, IsAskedForWhenNothingSettlesIt) {
  const std::string text = "a;pay\nx;12\ny;1.234\n";
  EXPECT_THAT(fault_in(text),
              AllOf(HasSubstr("line 3"), HasSubstr("'1.234'"), HasSubstr("--decimal")));
  EXPECT_EQ(numbers_in(text, {.decimal = "comma"})[1][1], "1234");
  EXPECT_EQ(numbers_in(text, {.decimal = "point"})[1][1], "1.234");
  EXPECT_EQ(numbers_in("a,pay\nx,1.234\n")[0][1], "1.234");
}

TEST(DecimalMark, OfACommaSeparatedFileIsNotOverturnedByListsOfCodes) {
  EXPECT_THAT(fault_in("codes,mark\n\"1,2\",3.125\n"),
              AllOf(HasSubstr("'3.125'"), HasSubstr("--decimal")));
}

TEST(DecimalMark, IsOneForTheWholeFile) {
  EXPECT_THAT(fault_in("a;b\n0,5;1\n1,5;1\n2.5;1\n"),
              AllOf(HasSubstr("line 4"), HasSubstr("--decimal")));
}

TEST(Csv, WithoutRowsGivesOneEmptyBatch) {
  std::vector<std::size_t> sizes;
  source_of("a,b\n")->scan({{{1, ReadAs::words}}}, [&](Batch&& batch) -> InOrder {
    return [&sizes, read = std::move(batch)] { sizes = {read.rows, read.columns.size()}; };
  });
  EXPECT_THAT(sizes, ElementsAre(0, 1));
}

}  // namespace
}  // namespace evenhand::testing
