#include "evenhand/io/stream.hpp"

#include <arrow/array.h>
#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/json/from_string.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <gmock/gmock.h>

#include "io/reading.hpp"

namespace evenhand::testing {
namespace {

using Texts = std::vector<std::string>;

std::shared_ptr<arrow::Array> array_of(const std::shared_ptr<arrow::DataType>& type,
                                       std::string_view json) {
  return arrow::json::ArrayFromJSONString(type, json).ValueOrDie();
}

// A table of one column, with a record batch for each piece.
std::unique_ptr<Source> stream_of(const arrow::ArrayVector& pieces) {
  const auto schema = arrow::schema({arrow::field("x", pieces[0]->type())});
  arrow::RecordBatchVector batches;
  for (const auto& piece : pieces)
    batches.push_back(arrow::RecordBatch::Make(schema, piece->length(), {piece}));
  ArrowArrayStream stream;
  EXPECT_TRUE(
      arrow::ExportRecordBatchReader(*arrow::RecordBatchReader::Make(batches), &stream).ok());
  return open_stream(&stream);
}

Texts cells_of(const arrow::ArrayVector& pieces, ReadAs as) {
  Texts cells;
  for (const auto& row : rows_of(*stream_of(pieces), as)) cells.push_back(row[0]);
  return cells;
}

TEST(Stream, ReadsEveryPlainTypeFromASlice) {
  struct Case {
    std::shared_ptr<arrow::DataType> type;
    std::string json;
    Texts words;
    Texts numbers;
  };
  std::vector<Case> cases = {
      {arrow::int8(), "[9, -1, null, 127]", {"-1", "", "127"}, {"-1", "nan", "127"}},
      {arrow::uint16(), "[9, 65535, 0]", {"65535", "0"}, {"65535", "0"}},
      {arrow::int64(), "[9, 9007199254740993]", {"9007199254740993"}, {"9007199254740992"}},
      {arrow::float32(), "[9, 1, 0.1, NaN]", {"1", "0.1", ""}, {"1", "0.10000000149011612", "nan"}},
      {arrow::float64(), "[9, -0.0, null, NaN]", {"0", "", ""}, {"0", "nan", "nan"}},
      {arrow::boolean(), "[true, false, null, true]", {"false", "", "true"}, {"0", "nan", "1"}},
      {arrow::decimal128(6, 3), R"(["9.000", "1.250"])", {"1.250"}, {"1.25"}},
      {arrow::date32(), "[9, 1]", {"1970-01-02"}, {"1970-01-02"}},
      {arrow::time32(arrow::TimeUnit::SECOND), "[9, 61]", {"00:01:01"}, {"00:01:01"}},
      {arrow::timestamp(arrow::TimeUnit::SECOND), "[9, 0]", {"1970-01-01"}, {"1970-01-01"}},
      {arrow::duration(arrow::TimeUnit::SECOND), "[9, 5]", {"00:00:05"}, {"00:00:05"}},
      {arrow::null(), "[null, null]", {""}, {"nan"}},
      {arrow::dictionary(arrow::int8(), arrow::float64()),
       "[9, 1.5, null]",
       {"1.5", ""},
       {"1.5", "nan"}}};
  const std::string long_text = "0.50000000000000000";
  for (const auto& type : {arrow::utf8(), arrow::large_utf8(), arrow::utf8_view(), arrow::binary(),
                           arrow::dictionary(arrow::int32(), arrow::utf8())}) {
    cases.push_back({type,
                     R"(["x", "12", null, "0.50000000000000000"])",
                     {"12", "", long_text},
                     {"12", "nan", "0.5"}});
  }
  for (const Case& each : cases) {
    const auto slice = array_of(each.type, each.json)->Slice(1);
    EXPECT_EQ(cells_of({slice}, ReadAs::words), each.words) << each.type->ToString();
    EXPECT_EQ(cells_of({slice}, ReadAs::numbers), each.numbers) << each.type->ToString();
  }
}

TEST(Stream, JoinsPiecesWhoseDictionariesDiffer) {
  const auto type = arrow::dictionary(arrow::int8(), arrow::utf8());
  EXPECT_EQ(cells_of({array_of(type, R"(["a", "b"])"), array_of(type, "[]"),
                      array_of(type, R"(["b", "c"])")},
                     ReadAs::words),
            (Texts{"a", "b", "b", "c"}));
}

TEST(Stream, RefusesANestedColumnOnlyIfItIsAskedFor) {
  const auto source = stream_of({array_of(arrow::list(arrow::int8()), "[[1], [2]]")});
  std::size_t rows = 0;
  source->scan({}, [&](const Batch& batch) -> InOrder {
    return [&rows, more = batch.rows] { rows += more; };
  });
  EXPECT_EQ(rows, 2);
  EXPECT_THAT([&] { rows_of(*source); },
              ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("column 'x'")));
}

TEST(StreamSink, GivesWordsTheTypeThatTheirLevelsHave) {
  const auto words = [](const std::string& first, const std::string& second) {
    return Column{"w", false, {}, {1, 0}, {{first}, {second}}};
  };
  ArrowArrayStream stream;
  {
    StreamSink sink;
    sink.write({2,
                {words("-1", "1"), words("False", "TRUE"), words("007", "1"), words("", "1"),
                 Column{"score", true, {0.5, kMissing}}},
                {"id", true, {7, 8}}})();
    sink.finish();
    sink.export_stream(&stream);
  }
  const auto batch = *(*arrow::ImportRecordBatchReader(&stream))->Next();
  const arrow::ArrayVector expected = {
      array_of(arrow::int64(), "[7, 8]"),          array_of(arrow::int64(), "[1, -1]"),
      array_of(arrow::boolean(), "[true, false]"), array_of(arrow::utf8(), R"(["1", "007"])"),
      array_of(arrow::int64(), "[1, null]"),       array_of(arrow::float64(), "[0.5, null]")};
  ASSERT_EQ(batch->num_columns(), expected.size());
  for (int i = 0; i < batch->num_columns(); ++i)
    EXPECT_TRUE(batch->column(i)->Equals(expected[i])) << i;
}

}  // namespace
}  // namespace evenhand::testing
