#include "evenhand/io/record_source.hpp"

#include <arrow/array/concatenate.h>
#include <arrow/compute/cast.h>
#include <arrow/record_batch.h>

#include <algorithm>

#include "evenhand/io/arrow/arrow_columns.hpp"
#include "evenhand/io/arrow/arrow_status.hpp"
#include "evenhand/io/arrow/strided.hpp"
#include "evenhand/io/table_source.hpp"

namespace evenhand::io {
namespace {

std::shared_ptr<arrow::Array> joined_column(const arrow::RecordBatchVector& pieces, int column) {
  arrow::ArrayVector arrays;
  for (const auto& piece : pieces) arrays.push_back(piece->column(column));
  if (arrays.size() == 1) return arrays.front();
  if (auto joined = arrow::Concatenate(arrays); joined.ok()) return *joined;
  // Dictionaries cannot be merged if they hold nulls or outgrow their type of index.
  for (auto& array : arrays) {
    const auto* type = dynamic_cast<const arrow::DictionaryType*>(array->type().get());
    if (type != nullptr) array = value_of(arrow::compute::Cast(*array, type->value_type()));
  }
  return value_of(arrow::Concatenate(arrays));
}

class RecordSource : public TableSource {
 public:
  RecordSource(const std::string& name, SharedBytes original, std::optional<char> mark,
               const arrow::Schema& schema, RecordPass pass, std::vector<StridedColumn> strided,
               std::size_t expected_rows)
      : TableSource(name, [mark] { return typed_notation(mark); }),
        original_(std::move(original)),
        pass_(std::move(pass)),
        strided_(std::move(strided)),
        expected_rows_(expected_rows) {
    header_ = header_of(schema, name);
  }

  std::size_t expected_rows() const override { return expected_rows_; }
  std::string checksum() override { return original_ ? checksum_of(*original_) : ""; }

 private:
  std::function<Task()> tasks(const Request& request, const Deliver& deliver) override {
    const std::vector<int> places = places_needed(header_, request);
    return [this, &request, &deliver, places, next = pass_(places), rest = Records(),
            passed = std::int64_t{0}]() mutable -> Task {
      const auto wanted = static_cast<std::int64_t>(batch_rows(request));
      arrow::RecordBatchVector pieces;
      std::int64_t rows = 0;
      double done = 0;
      while (rows < wanted) {
        if (!rest.batch) rest = next();
        if (!rest.batch) break;
        const std::int64_t taken = std::min(wanted - rows, rest.batch->num_rows());
        if (taken > 0) pieces.push_back(rest.batch->Slice(0, taken));
        rest.batch = taken < rest.batch->num_rows() ? rest.batch->Slice(taken) : nullptr;
        rows += taken;
        done = rest.done;
      }
      if (rows == 0) return {};
      return [this, &request, &deliver, places, pieces, rows, done,
              first = std::exchange(passed, passed + rows)] {
        const arrow::ArrayVector copied = copy_strided(strided_, places, first, rows);
        const auto at = [&](std::size_t place) {
          const auto column = std::ranges::lower_bound(places, place) - places.begin();
          return copied[column] ? copied[column] : joined_column(pieces, column);
        };
        return std::vector{
            deliver([&] { return batch_from_arrays(header_, request, rows, at, numbers_); }, done)};
      };
    };
  }

  SharedBytes original_;
  RecordPass pass_;
  std::vector<StridedColumn> strided_;
  std::size_t expected_rows_;
};

}  // namespace

RecordPass records_in_memory(arrow::RecordBatchVector batches) {
  return [batches = std::move(batches)](const std::vector<int>& places) {
    return [&batches, places, next = std::size_t{0}]() mutable -> Records {
      if (next == batches.size()) return {};
      auto selected = value_of(batches[next++]->SelectColumns(places));
      return {std::move(selected), static_cast<double>(next) / batches.size()};
    };
  };
}

std::unique_ptr<Source> open_records(const std::string& name, SharedBytes original,
                                     const std::string& decimal, const arrow::Schema& schema,
                                     RecordPass pass, std::vector<StridedColumn> strided,
                                     std::size_t expected_rows) {
  return std::make_unique<RecordSource>(name, std::move(original), decimal_mark(decimal), schema,
                                        std::move(pass), std::move(strided), expected_rows);
}

}  // namespace evenhand::io
