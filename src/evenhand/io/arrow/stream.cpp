#include "evenhand/io/stream.hpp"

#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>

#include "evenhand/base/monitor.hpp"
#include "evenhand/io/arrow/arrow_batches.hpp"
#include "evenhand/io/arrow/arrow_status.hpp"
#include "evenhand/io/record_source.hpp"

namespace evenhand {

std::unique_ptr<Source> open_stream(ArrowArrayStream* stream, const std::string& name,
                                    const std::string& decimal,
                                    std::vector<StridedColumn> strided) {
  return io::reading(name, "Arrow data", [&] {
    const auto reader = io::value_of(arrow::ImportRecordBatchReader(stream));
    arrow::RecordBatchVector batches;
    while (auto batch = io::value_of(reader->Next())) {
      check_cancelled();
      io::require_ok(batch->Validate());
      batches.push_back(std::move(batch));
    }
    std::size_t rows = 0;
    for (const auto& batch : batches) rows += batch->num_rows();
    return io::open_records(name, nullptr, decimal, *reader->schema(),
                            io::records_in_memory(std::move(batches)), std::move(strided), rows);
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
