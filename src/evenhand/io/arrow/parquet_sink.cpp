#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/writer.h>

#include <exception>

#include "evenhand/io/arrow/arrow_batches.hpp"
#include "evenhand/io/arrow/arrow_status.hpp"
#include "evenhand/io/formats.hpp"
#include "evenhand/io/output_file.hpp"

namespace evenhand::io {
namespace {

// Keeps the first failure to itself, because Parquet also writes from its destructors.
class ParquetOutput : public arrow::io::OutputStream {
 public:
  explicit ParquetOutput(const std::string& path) : file_(path) {}

  arrow::Status Write(const void* data, std::int64_t length) override {
    position_ += length;
    try {
      if (!failure_)
        file_.append({static_cast<const char*>(data), static_cast<std::size_t>(length)});
    } catch (...) {
      failure_ = std::current_exception();
    }
    return arrow::Status::OK();
  }
  arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }
  void commit() {
    rethrow_failure();
    file_.commit();
  }

 private:
  OutputFile file_;
  std::int64_t position_ = 0;
  std::exception_ptr failure_;
};

class ParquetSink : public Sink {
 public:
  explicit ParquetSink(const std::string& path) : output_(std::make_shared<ParquetOutput>(path)) {}

  InOrder write(Batch&& batch) override {
    std::vector<std::string> words;
    for (const Column& column : batch.columns) {
      if (!column.numeric) words.push_back(column.name);
    }
    return [this, words, arrays = to_arrow(std::move(batch))] {
      if (!writer_) start(arrays->schema(), words);
      require_ok(writer_->WriteRecordBatch(*with_schema(arrays, writer_->schema())));
      output_->rethrow_failure();
    };
  }

  void finish() override {
    if (!writer_) start(arrow::schema(arrow::FieldVector()), {});
    require_ok(writer_->Close());
    output_->commit();
  }

 private:
  // Scores hardly compress and ids do not repeat, so only words are worth encoding.
  void start(const std::shared_ptr<arrow::Schema>& schema, const std::vector<std::string>& words) {
    parquet::WriterProperties::Builder properties;
    properties.memory_pool(memory_pool())
        ->disable_dictionary()
        ->disable_statistics()
        ->disable_write_page_index();
    properties.max_row_group_length(std::int64_t{1} << 18)->write_batch_size(8192);
    for (const auto& name : words) properties.enable_dictionary(name);
    writer_ = value_of(
        parquet::arrow::FileWriter::Open(*schema, memory_pool(), output_, properties.build()));
  }

  std::shared_ptr<ParquetOutput> output_;
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
};

}  // namespace

std::unique_ptr<Sink> open_parquet_sink(const std::string& path) {
  return std::make_unique<ParquetSink>(path);
}

}  // namespace evenhand::io
