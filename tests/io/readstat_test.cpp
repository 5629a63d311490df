#include <arrow/array.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/json/from_string.h>
#include <arrow/table.h>
#include <gmock/gmock.h>
#include <readstat.h>
#include <unistd.h>

#include <filesystem>
#include <variant>

#include "evenhand/base/monitor.hpp"
#include "evenhand/io/files.hpp"
#include "evenhand/io/readstat/statistical_file.hpp"
#include "io/reading.hpp"

namespace evenhand::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using ByCode = std::map<std::string, std::string>;

// A letter is a tagged missing value, and a dot the plain one.
using StoredCell = std::variant<double, char, std::string>;

struct Stored {
  std::string name;
  std::vector<StoredCell> cells;
  std::string format;
  std::vector<std::pair<StoredCell, std::string>> labels;
  std::optional<std::pair<double, double>> missing;
  readstat_type_t number_type = READSTAT_TYPE_DOUBLE;
};

struct Package {
  readstat_error_t (*begin)(readstat_writer_t*, void*, long);
  int version = 0;
  readstat_compress_t compression = READSTAT_COMPRESS_NONE;
};

const Package kSav{readstat_begin_writing_sav};
const Package kDta{readstat_begin_writing_dta, 118};
const Package kOldDta{readstat_begin_writing_dta, 114};
const Package kSas{readstat_begin_writing_sas7bdat};
const Package kCatalog{[](readstat_writer_t* writer, void* out, long) {
  return readstat_begin_writing_sas7bcat(writer, out);
}};

void declare(readstat_writer_t* writer, const Stored& column, const Package& package) {
  const bool text = std::holds_alternative<std::string>(column.cells.at(0));
  const readstat_type_t type = text ? READSTAT_TYPE_STRING : column.number_type;
  readstat_label_set_t* set = nullptr;
  if (!column.labels.empty()) {
    set = readstat_add_label_set(writer, package.begin == kDta.begin ? READSTAT_TYPE_INT32 : type,
                                 column.name.c_str());
  }
  for (const auto& [code, label] : column.labels) {
    if (text) {
      readstat_label_string_value(set, std::get<std::string>(code).c_str(), label.c_str());
    } else if (const char* tag = std::get_if<char>(&code)) {
      readstat_label_tagged_value(set, *tag, label.c_str());
    } else {
      readstat_label_double_value(set, std::get<double>(code), label.c_str());
    }
  }
  if (package.begin == kCatalog.begin) return;
  auto* variable = readstat_add_variable(writer, column.name.c_str(), type, 8);
  if (set != nullptr) readstat_variable_set_label_set(variable, set);
  if (!column.format.empty()) readstat_variable_set_format(variable, column.format.c_str());
  if (column.missing) {
    readstat_variable_add_missing_double_range(variable, column.missing->first,
                                               column.missing->second);
  }
}

readstat_error_t insert(readstat_writer_t* writer, const readstat_variable_t* variable,
                        const StoredCell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) {
    return readstat_insert_string_value(writer, variable, text->c_str());
  }
  if (const char* tag = std::get_if<char>(&cell)) {
    return *tag == '.' ? readstat_insert_missing_value(writer, variable)
                       : readstat_insert_tagged_missing_value(writer, variable, *tag);
  }
  const double number = std::get<double>(cell);
  if (variable->type == READSTAT_TYPE_INT8) {
    return readstat_insert_int8_value(writer, variable, static_cast<std::int8_t>(number));
  }
  return variable->type == READSTAT_TYPE_FLOAT
             ? readstat_insert_float_value(writer, variable, static_cast<float>(number))
             : readstat_insert_double_value(writer, variable, number);
}

// A catalog takes only the labels, under the names of their columns.
std::string written_by(const Package& package, const std::vector<Stored>& columns) {
  std::string out;
  readstat_writer_t* writer = readstat_writer_init();
  readstat_set_data_writer(writer, [](const void* bytes, std::size_t size, void* to) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(bytes), size);
    return static_cast<ssize_t>(size);
  });
  if (package.version != 0) readstat_writer_set_file_format_version(writer, package.version);
  readstat_writer_set_compression(writer, package.compression);
  for (const Stored& column : columns) declare(writer, column, package);
  const long rows = package.begin == kCatalog.begin ? 0 : std::ssize(columns[0].cells);
  EXPECT_EQ(package.begin(writer, &out, rows), READSTAT_OK);
  for (long row = 0; row < rows; ++row) {
    EXPECT_EQ(readstat_begin_row(writer), READSTAT_OK);
    for (int at = 0; at < std::ssize(columns); ++at) {
      EXPECT_EQ(insert(writer, readstat_get_variable(writer, at), columns[at].cells.at(row)),
                READSTAT_OK);
    }
    EXPECT_EQ(readstat_end_row(writer), READSTAT_OK);
  }
  EXPECT_EQ(readstat_end_writing(writer), READSTAT_OK);
  readstat_writer_free(writer);
  return out;
}

std::optional<io::StatisticalTable> statistical(std::string_view content,
                                                const std::string& name = "data") {
  io::Bytes bytes(name);
  bytes.append(content);
  return io::read_statistical_file(bytes, "");
}

std::shared_ptr<arrow::Table> arrow_table(const io::StatisticalTable& table) {
  const auto reader =
      arrow::ipc::RecordBatchStreamReader::Open(std::make_shared<arrow::io::BufferReader>(
          arrow::Buffer::FromString(table.arrow_stream->text(0, SIZE_MAX))));
  return (*reader)->ToTable().ValueOrDie();
}

void expect_column(const Package& package, const Stored& column,
                   const std::shared_ptr<arrow::DataType>& type, std::string_view json) {
  const auto found = arrow_table(*statistical(written_by(package, {column})))->column(0)->chunk(0);
  const auto expected = arrow::json::ArrayFromJSONString(type, json).ValueOrDie();
  EXPECT_TRUE(found->Equals(expected)) << column.format << found->Diff(*expected);
}

const std::vector<Stored> kSurvey = {
    {"SEX", {1.0, 2.0, '.'}, "", {{1.0, "Female"}, {2.0, "Male"}, {3.0, "Other"}}},
    {"AGE", {-3.0, 90.0, 41.5}, "", {{90.0, "90 or more"}}},
    {"CITY", {"Oslo", "", "Lima"}}};

TEST(StatisticalFile, KeepsCodesAndGivesLabelsBesideThem) {
  std::vector<Package> packages = {kSav,
                                   {kSav.begin, 2, READSTAT_COMPRESS_ROWS},
                                   {kSav.begin, 3, READSTAT_COMPRESS_BINARY},
                                   {readstat_begin_writing_por}};
  for (const int version : {104, 105, 108, 110, 111, 113, 114, 115, 117, 118, 119}) {
    packages.push_back({kDta.begin, version});
  }
  for (const Package& package : packages) {
    SCOPED_TRACE(package.version);
    const std::string content = written_by(package, kSurvey);
    EXPECT_EQ(rows_of(*source_of(content)),
              (TextRows{{"1", "-3", "Oslo"}, {"2", "90", ""}, {"", "41.5", "Lima"}}));
    const auto table = *statistical(content);
    ASSERT_EQ(table.labels.size(), 3);
    EXPECT_EQ(table.labels[0].by_code, (ByCode{{"1", "Female"}, {"2", "Male"}, {"3", "Other"}}));
    EXPECT_TRUE(table.labels[0].complete);
    EXPECT_EQ(table.labels[1].by_code.size(), 1);
    EXPECT_FALSE(table.labels[1].complete);
    EXPECT_FALSE(table.labels[2].complete);
    EXPECT_TRUE(table.notes.empty());
  }
}

TEST(StatisticalFile, LabelsOfMissingValuesDoNotCount) {
  const std::pair<double, double> missing = {8, 9};
  const auto spss = statistical(
      written_by(kSav, {{"a", {1.0, 8.0}, "", {{1.0, "Yes"}, {9.0, "Refused"}}, missing},
                        {"b", {9.0, 9.0}, "", {{1.0, "Yes"}, {9.0, "Refused"}}, missing},
                        {"c", {5.0, 9.0}, "", {{9.0, "Refused"}}, missing}}));
  EXPECT_EQ(spss->labels[0].by_code, (ByCode{{"1", "Yes"}}));
  EXPECT_TRUE(spss->labels[0].complete);
  EXPECT_FALSE(spss->labels[1].complete);
  EXPECT_TRUE(spss->labels[2].by_code.empty());

  const Stored tagged = {"a", {-1.0, 'a'}, "", {{-1.0, "No"}, {'a', "Refused"}}};
  const auto stata = statistical(written_by(kDta, {tagged}));
  EXPECT_EQ(stata->labels[0].by_code, (ByCode{{"-1", "No"}}));
  EXPECT_TRUE(stata->labels[0].complete);
  expect_column(kDta, tagged, arrow::float64(), "[-1, null]");
  expect_column(kSas, {"a", {1.0, 'A', '.'}}, arrow::float64(), "[1, null, null]");
}

TEST(StatisticalFile, CodesOfTextAreKeyedAsValuesAre) {
  const auto table = statistical(
      written_by(kSav, {{"a", {"F", ""}, "", {{"F", "Female"}, {"01", "First"}}},
                        {"b", {"x", "y"}, "", {{"x", "Small"}, {"X", "Large"}, {"y", "Other"}}}}));
  EXPECT_EQ(table->labels[0].by_code, (ByCode{{"f", "Female"}, {"1", "First"}}));
  EXPECT_TRUE(table->labels[0].complete);
  EXPECT_EQ(table->labels[1].by_code, (ByCode{{"y", "Other"}}));
  EXPECT_FALSE(table->labels[1].complete);
}

TEST(StatisticalFile, StataKeepsItsTypesOfNumber) {
  expect_column(kDta, {"a", {0.7, '.'}, "", {}, {}, READSTAT_TYPE_FLOAT}, arrow::float32(),
                "[0.7, null]");
  expect_column(kDta, {"a", {-5.0, 'z'}, "", {}, {}, READSTAT_TYPE_INT8}, arrow::int32(),
                "[-5, null]");
}

TEST(StatisticalFile, TimesFollowTheEpochAndUnitOfEachPackage) {
  // 2 January 2024 is day 19,724 from 1970, 23,377 from 1960, and 161,152 from SPSS's epoch.
  const double spss = 161'152 * 86'400.0;
  const double days = 23'377;
  const double clock = 9.5 * 3600;
  const double seconds = days * 86'400 + clock;
  const auto timestamp = arrow::timestamp(arrow::TimeUnit::MICRO);
  const auto duration = arrow::duration(arrow::TimeUnit::MICRO);
  const std::string_view moment = R"(["2024-01-02 09:30:00.123"])";

  expect_column(kSav, {"a", {spss + clock, '.'}, "ADATE10"}, arrow::date32(), "[19724, null]");
  expect_column(kSav, {"a", {spss + clock + 0.123}, "DATETIME23.3"}, timestamp, moment);
  expect_column(kSav, {"a", {36 * 3600.0}, "DTIME11"}, duration, "[129600000000]");
  expect_column(kSav, {"a", {3.0}, "MONTH3"}, arrow::float64(), "[3]");

  expect_column(kDta, {"a", {days, -0.5}, "%tdCCYY-NN-DD"}, arrow::date32(), "[19724, -3654]");
  expect_column(kOldDta, {"a", {days}, "%-d"}, arrow::date32(), "[19724]");
  expect_column(kDta, {"a", {seconds * 1000 + 123}, "%tc"}, timestamp, moment);
  expect_column(kDta, {"a", {(seconds + 27) * 1000 + 123}, "%tC"}, timestamp, moment);
  expect_column(kDta, {"a", {clock * 1000}, "%tcHH:MM"}, duration, "[34200000000]");
  expect_column(kDta, {"a", {768.0, -1.0}, "%tm"}, arrow::utf8(), R"(["2024-01", "1959-12"])");
  expect_column(kDta, {"a", {256.0, -1.0}, "%tq"}, arrow::utf8(), R"(["2024Q1", "1959Q4"])");

  for (const Package& sas : {kSas, Package{readstat_begin_writing_xport, 5}}) {
    expect_column(sas, {"a", {days}, "YYMMDDN8."}, arrow::date32(), "[19724]");
    expect_column(sas, {"a", {seconds + 0.123}, "E8601DT"}, timestamp, moment);
    expect_column(sas, {"a", {clock, -60.0}, "TIME8."}, duration, "[34200000000, -60000000]");
    expect_column(sas, {"a", {days}, "DATEFMT"}, arrow::float64(), "[23377]");
  }
}

TEST(StatisticalFile, TimesOutOfRangeAreMissingWithANote) {
  for (const char* format : {"%td", "%tc", "%tC", "%tcHH", "%tm", "%tq"}) {
    const auto table = statistical(written_by(kDta, {{"far", {1e300, -1e300, 1e18, 0.0}, format}}));
    EXPECT_EQ(arrow_table(*table)->column(0)->null_count(), 3) << format;
    ASSERT_EQ(table->notes.size(), 1);
    EXPECT_THAT(table->notes[0].text(), HasSubstr("'far'"));
  }
}

TEST(StatisticalFile, NoCutLosesRowsOrLabelsWithoutAWord) {
  for (const Package& package :
       {kSav, Package{kSav.begin, 2, READSTAT_COMPRESS_ROWS},
        Package{kSav.begin, 3, READSTAT_COMPRESS_BINARY}, Package{readstat_begin_writing_por}, kDta,
        Package{kDta.begin, 117}, kOldDta, Package{kDta.begin, 104}, kSas,
        Package{kSas.begin, 0, READSTAT_COMPRESS_ROWS}}) {
    const std::string content = written_by(package, kSurvey);
    const auto whole = *statistical(content);
    std::size_t refused = 0;
    for (std::size_t size = 0; size < content.size(); ++size) {
      try {
        const auto cut = statistical(content.substr(0, size));
        if (!cut) continue;
        EXPECT_TRUE(arrow_table(*cut)->Equals(*arrow_table(whole))) << size;
        EXPECT_EQ(cut->notes.empty(), cut->labels[1].by_code == whole.labels[1].by_code) << size;
      } catch (const InputError& error) {
        EXPECT_THAT(error.what(), ::testing::StartsWith("data cannot be read as"));
        ++refused;
      }
    }
    EXPECT_GT(refused, content.size() / 4);
  }
}

TEST(StatisticalFile, OtherFormatsAreLeftAlone) {
  using namespace std::string_view_literals;
  for (const std::string_view content :
       {""sv, "r\2\1x\n1\2\1y\n"sv, "$FL2,b\n1,2\n"sv, "i\1\1\1,\0b\0\n\0"sv, "PAR1\x15\0\0"sv,
        "ARROW1\0\0"sv, "SPSSPORT,SPSS PORT FILE\n1,2\n"sv}) {
    EXPECT_FALSE(statistical(content)) << content;
  }
}

TEST(StatisticalFile, CanBeCancelled) {
  const std::string content = written_by(kSav, kSurvey);
  io::Bytes bytes("data");
  bytes.append(content);
  Monitor monitor;
  monitor.cancelled = true;
  const MonitorScope scope(&monitor);
  EXPECT_THROW(io::read_statistical_file(bytes, ""), Cancelled);
}

class SasCatalog : public ::testing::Test {
 protected:
  SasCatalog() {
    std::filesystem::create_directories(folder_);
    write_file(folder_ / "staff.sas7bdat", data_);
  }
  ~SasCatalog() override { std::filesystem::remove_all(folder_); }

  // Of one set, since ReadStat's writer misplaces any further ones.
  static std::string catalog(const std::string& first) {
    return written_by(kCatalog, {{"SEXF", {0.0}, "", {{1.0, first}, {2.0, "Male"}}}});
  }
  io::StatisticalTable read() const { return *statistical(data_, folder_ / "staff.sas7bdat"); }

  const std::filesystem::path folder_ =
      std::filesystem::path(::testing::TempDir()) / ("catalog-" + std::to_string(getpid()));
  const std::string data_ =
      written_by(kSas, {{"sex", {1.0, 2.0}, "sexf8."}, {"city", {"ZH", "BE"}, "$CITYF"}});
};

TEST_F(SasCatalog, GivesLabelsFromBesideTheData) {
  EXPECT_EQ(rows_of(*source_of(data_)), (TextRows{{"1", "ZH"}, {"2", "BE"}}));
  EXPECT_TRUE(read().labels[0].by_code.empty());
  EXPECT_TRUE(read().notes.empty());

  write_file(folder_ / "formats.sas7bcat", catalog("Female"));
  const auto table = read();
  EXPECT_EQ(table.labels[0].by_code, (ByCode{{"1", "Female"}, {"2", "Male"}}));
  EXPECT_TRUE(table.labels[0].complete);
  ASSERT_EQ(table.notes.size(), 1);
  EXPECT_THAT(table.notes[0].text(), HasSubstr("'formats.sas7bcat'"));

  write_file(folder_ / "staff.sas7bcat", catalog("Woman"));
  EXPECT_EQ(read().labels[0].by_code.at("1"), "Woman");

  write_file(folder_ / "staff.sas7bcat",
             written_by(kCatalog, {{"$CITYF", {""}, "", {{"ZH", "Zürich"}}}}));
  EXPECT_EQ(read().labels[1].by_code, (ByCode{{"zh", "Zürich"}}));
  EXPECT_FALSE(read().labels[1].complete);
}

TEST_F(SasCatalog, IsRefusedAsDataOrIfCutShort) {
  const std::string whole = catalog("Female");
  EXPECT_THAT([&] { statistical(whole); }, ThrowsMessage<InputError>(HasSubstr(".sas7bdat")));
  for (std::size_t size = 0; size < whole.size(); size += 997) {
    write_file(folder_ / "formats.sas7bcat", whole.substr(0, size));
    EXPECT_THAT([&] { read(); }, ThrowsMessage<InputError>(HasSubstr("formats.sas7bcat")));
  }
}

}  // namespace
}  // namespace evenhand::testing
