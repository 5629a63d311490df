#include <arrow/io/interfaces.h>
#include <arrow/ipc/reader.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>

#include "evenhand/io/arrow/arrow_file.hpp"
#include "evenhand/io/arrow/arrow_status.hpp"
#include "evenhand/io/formats.hpp"
#include "evenhand/io/limits.hpp"
#include "evenhand/io/record_source.hpp"
#include "evenhand/io/unpack.hpp"

namespace evenhand::io {
namespace {

// A Feather file, or the Arrow stream format that is its like for pipes.
class FeatherFile {
 public:
  explicit FeatherFile(SharedBytes bytes)
      : bytes_(std::move(bytes)),
        counted_(memory_pool()),
        capped_(&counted_, static_cast<std::int64_t>(most_unpacked(bytes_->size()))) {}

  struct Pass {
    std::shared_ptr<arrow::Schema> schema;
    std::function<Records()> next;
  };

  /// With no places, all columns are read.
  Pass start(const std::vector<int>& places) {
    arrow::ipc::IpcReadOptions options;
    options.memory_pool = &capped_;
    options.use_threads = false;
    options.included_fields = places;
    options.ensure_alignment = arrow::ipc::Alignment::kDataTypeSpecificAlignment;
    const auto file = arrow_file(bytes_);
    if (bytes_->text(0, 6) != "ARROW1") {
      const auto stream = unpacked(arrow::ipc::RecordBatchStreamReader::Open(file, options));
      return {stream->schema(), [this, stream, file] {
                auto batch = stream->Next();
                return checked(batch, static_cast<double>(value_of(file->Tell())) / bytes_->size());
              }};
    }
    const auto reader = unpacked(arrow::ipc::RecordBatchFileReader::Open(file, options));
    return {reader->schema(), [this, reader, next = 0]() mutable -> Records {
              if (next == reader->num_record_batches()) return {};
              auto batch = reader->ReadRecordBatch(next++);
              return checked(batch, static_cast<double>(next) / reader->num_record_batches());
            }};
  }

 private:
  template <class T>
  T unpacked(const arrow::Result<T>& result) const {
    if (result.status().IsOutOfMemory()) throw unpacks_too_far(*bytes_);
    return value_of(result);
  }

  Records checked(const arrow::Result<std::shared_ptr<arrow::RecordBatch>>& read,
                  double done) const {
    auto batch = unpacked(read);
    if (batch) require_ok(batch->ValidateFull());
    return {std::move(batch), done};
  }

  SharedBytes bytes_;
  arrow::ProxyMemoryPool counted_;
  arrow::CappedMemoryPool capped_;
};

}  // namespace

std::unique_ptr<Source> open_feather(const InputFile& input) {
  const std::string& name = input.bytes->name();
  const auto file = std::make_shared<FeatherFile>(input.bytes);
  const auto start = [name, file](const std::vector<int>& places) {
    return reading(name, "Feather", [&] { return file->start(places); });
  };
  return open_records(name, input.original, input.options.decimal, *start({}).schema,
                      [name, start](const std::vector<int>& places) {
                        return [name, next = start(places).next] {
                          return reading(name, "Feather", next);
                        };
                      });
}

}  // namespace evenhand::io
