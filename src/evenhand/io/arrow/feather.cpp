#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>

#include <deque>

#include "evenhand/io/archive.hpp"
#include "evenhand/io/arrow/arrow_columns.hpp"
#include "evenhand/io/arrow/arrow_status.hpp"
#include "evenhand/io/arrow/record_source.hpp"
#include "evenhand/io/formats.hpp"
#include "evenhand/io/limits.hpp"

namespace evenhand::io {
namespace {

// Arrow's own threads may let go of a buffer after its reader is gone, so a pool is never freed.
arrow::MemoryPool* capped_pool(std::int64_t cap) {
  static std::mutex adding;
  static std::deque<arrow::ProxyMemoryPool> counted;
  static std::deque<arrow::CappedMemoryPool> capped;
  const std::scoped_lock lock(adding);
  return &capped.emplace_back(&counted.emplace_back(memory_pool()), cap);
}

// A Feather file, or the Arrow stream format that is its like for pipes.
class FeatherSource : public RecordSource {
 public:
  FeatherSource(const InputFile& input, std::vector<ValueLabels> labels)
      : RecordSource(input),
        labels_(std::move(labels)),
        pool_(capped_pool(static_cast<std::int64_t>(most_unpacked(input.bytes->size())))) {
    FeatherSource::start_pass({});
    header_ = header_of(*schema_, input.name);
  }

  const ValueLabels* labels(std::size_t column) const override {
    return labels_.empty() ? nullptr : &labels_.at(header_.places[column].front());
  }

 private:
  // With no places, all columns are read. The first pass gives the schema.
  std::function<Records()> start_pass(const std::vector<int>& places) override {
    arrow::ipc::IpcReadOptions options;
    options.memory_pool = pool_;
    options.use_threads = false;
    options.included_fields = places;
    options.ensure_alignment = arrow::ipc::Alignment::kDataTypeSpecificAlignment;

    if (const auto size = static_cast<std::int64_t>(input_.bytes->size());
        input_.bytes->text(0, 6) != "ARROW1") {
      // A stream is read in large blocks of uneven size, which glibc would seldom reuse.
      const auto file = arrow_file(*input_.bytes, arrow::default_memory_pool());
      const auto bytes = value_of(arrow::io::RandomAccessFile::GetStream(file, 0, size));
      const auto stream = checked(arrow::ipc::RecordBatchStreamReader::Open(bytes, options));
      if (!schema_) schema_ = stream->schema();
      return [=, this] {
        return records(stream->Next(), static_cast<double>(value_of(bytes->Tell())) / size);
      };
    }
    const auto reader =
        checked(arrow::ipc::RecordBatchFileReader::Open(arrow_file(*input_.bytes), options));
    if (!schema_) schema_ = reader->schema();
    return [this, reader, next = 0]() mutable -> Records {
      if (next++ >= reader->num_record_batches()) return {};
      return records(reader->ReadRecordBatch(next - 1),
                     static_cast<double>(next) / reader->num_record_batches());
    };
  }

  template <class T>
  T checked(const arrow::Result<T>& result) const {
    if (result.status().IsOutOfMemory()) throw unpacks_too_far(*input_.bytes);
    return reading(input_.name, "Feather", [&] { return value_of(result); });
  }

  Records records(const arrow::Result<std::shared_ptr<arrow::RecordBatch>>& read,
                  double done) const {
    const auto batch = checked(read);
    if (batch) reading(input_.name, "Feather", [&] { require_ok(batch->ValidateFull()); });
    return {batch, done};
  }

  std::vector<ValueLabels> labels_;
  arrow::MemoryPool* pool_;
};

}  // namespace

std::unique_ptr<TableSource> open_feather(const InputFile& input, std::vector<ValueLabels> labels) {
  return std::make_unique<FeatherSource>(input, std::move(labels));
}

}  // namespace evenhand::io
