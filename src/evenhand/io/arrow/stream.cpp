#include "evenhand/io/stream.hpp"

#include <arrow/array.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>

#include "evenhand/base/monitor.hpp"
#include "evenhand/io/arrow/arrow_batches.hpp"
#include "evenhand/io/arrow/arrow_columns.hpp"
#include "evenhand/io/arrow/arrow_status.hpp"
#include "evenhand/io/arrow/record_source.hpp"

namespace evenhand {
namespace io {
namespace {

template <class T>
void copy_run(const StridedColumn& column, std::int64_t first_row, std::int64_t begin,
              std::int64_t end, void* out) {
  const std::ptrdiff_t step = column.step;
  const T* from = static_cast<const T*>(column.first) + first_row * step;
  for (std::int64_t row = begin; row < end; ++row) static_cast<T*>(out)[row] = from[row * step];
}

class MemorySource : public RecordSource {
 public:
  MemorySource(const InputFile& input, arrow::RecordBatchReader& reader,
               std::vector<StridedColumn> strided)
      : RecordSource(input), strided_(std::move(strided)) {
    while (auto batch = value_of(reader.Next())) {
      check_cancelled();
      require_ok(batch->Validate());
      rows_ += batch->num_rows();
      batches_.push_back(std::move(batch));
    }
    schema_ = reader.schema();
    header_ = header_of(*schema_, input.name);
  }

  std::size_t expected_rows() const override { return rows_; }

 private:
  std::function<Records()> start_pass(const std::vector<int>& places) override {
    return [this, places, next = std::size_t{0}]() mutable -> Records {
      if (next == batches_.size()) return {};
      auto selected = value_of(batches_[next++]->SelectColumns(places));
      return {std::move(selected), static_cast<double>(next) / batches_.size()};
    };
  }

  void fill_in(arrow::ArrayVector& arrays, const std::vector<int>& places,
               std::int64_t first) const override {
    const std::int64_t rows = arrays.empty() ? 0 : arrays.front()->length();
    std::vector<std::pair<const StridedColumn*, void*>> copies;
    for (const StridedColumn& column : strided_) {
      const auto found = std::ranges::lower_bound(places, column.place);
      if (found == places.end() || *found != column.place) continue;
      const auto type = column.single ? arrow::float32() : arrow::float64();
      const std::shared_ptr buffer = value_of(arrow::AllocateBuffer(rows * type->byte_width()));
      copies.emplace_back(&column, buffer->mutable_data());
      arrays[found - places.begin()] =
          arrow::MakeArray(arrow::ArrayData::Make(type, rows, {nullptr, buffer}, 0));
    }
    constexpr std::int64_t kRun = 256;  // rows that stay in the cache while each column is read
    for (std::int64_t begin = 0; begin < rows; begin += kRun) {
      for (const auto& [column, out] : copies) {
        const auto copy = column->single ? copy_run<float> : copy_run<double>;
        copy(*column, first, begin, std::min(rows, begin + kRun), out);
      }
    }
  }

  arrow::RecordBatchVector batches_;
  std::vector<StridedColumn> strided_;
  std::size_t rows_ = 0;
};

}  // namespace
}  // namespace io

std::unique_ptr<Source> open_stream(ArrowArrayStream* stream, const std::string& name,
                                    const std::string& decimal,
                                    std::vector<StridedColumn> strided) {
  return io::reading(name, "Arrow data", [&] {
    const auto reader = io::value_of(arrow::ImportRecordBatchReader(stream));
    return std::make_unique<io::MemorySource>(io::InputFile{name, {.decimal = decimal}}, *reader,
                                              std::move(strided));
  });
}

struct StreamSink::Collected {
  std::shared_ptr<arrow::Schema> schema = arrow::schema(arrow::FieldVector());
  arrow::RecordBatchVector batches;
};

StreamSink::StreamSink() : collected_(std::make_unique<Collected>()) {}

StreamSink::~StreamSink() = default;

InOrder StreamSink::write(Batch&& batch) {
  return [this, arrays = io::to_arrow(std::move(batch))] {
    if (collected_->batches.empty()) collected_->schema = arrays->schema();
    collected_->batches.push_back(io::with_schema(arrays, collected_->schema));
  };
}

void StreamSink::export_stream(ArrowArrayStream* out) const {
  io::require_ok(arrow::ExportRecordBatchReader(
      io::value_of(arrow::RecordBatchReader::Make(collected_->batches, collected_->schema)), out));
}

}  // namespace evenhand
