#include "evenhand/io/readstat/row_spool.hpp"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/compression.h>

#include <array>

#include "evenhand/base/monitor.hpp"
#include "evenhand/io/archive.hpp"
#include "evenhand/io/arrow/arrow_status.hpp"
#include "evenhand/io/limits.hpp"

namespace evenhand::io {
namespace {

const std::shared_ptr<arrow::DataType>& spooled_type(RowSpool::Type type) {
  static const std::array types = {arrow::int32(),
                                   arrow::float32(),
                                   arrow::float64(),
                                   arrow::utf8(),
                                   arrow::date32(),
                                   arrow::timestamp(arrow::TimeUnit::MICRO),
                                   arrow::duration(arrow::TimeUnit::MICRO)};
  return types.at(static_cast<std::size_t>(type));
}

}  // namespace

RowSpool::RowSpool(const Bytes& origin)
    : origin_(origin), stream_(std::make_shared<Bytes>(origin.name())) {}

void RowSpool::add_column(std::string_view name, Type type) {
  columns_.push_back({std::string(name), type});
}

void RowSpool::add_null() {
  static constexpr std::array<char, 8> kZeros{};
  const Type type = columns_[column_].type;
  const int width = type == Type::text ? 0 : spooled_type(type)->byte_width();
  add_cell(std::string_view(kZeros.data(), width), false);
}

void RowSpool::add_cell(std::string_view bytes, bool valid) {
  Held& held = columns_[column_];
  if (held_rows_ % 8 == 0) held.valid += '\0';
  if (valid) held.valid.back() |= static_cast<char>(1 << held_rows_ % 8);
  held.values += bytes;
  row_size_ += bytes.size();
  if (held.type == Type::text) {
    held.offsets.push_back(static_cast<std::int32_t>(held.values.size()));
    row_size_ += sizeof(std::int32_t);
  }
  if (row_size_ > kLongestRow) {
    throw InputError("over_limit", "{}, row {}: the row is longer than the limit of {} MiB.",
                     origin_.name(), rows() + 1, kLongestRow / kMebibyte);
  }
  if (++column_ < columns_.size()) return;
  column_ = 0;
  ++held_rows_;
  held_size_ += std::exchange(row_size_, 0);
  if (held_size_ >= 4 * kMebibyte) write_batch();
}

void RowSpool::write_batch() {
  check_cancelled();
  written_size_ += std::exchange(held_size_, 0);
  if (written_size_ > most_unpacked(origin_.size())) throw unpacks_too_far(origin_);
  const auto rows = static_cast<std::int64_t>(held_rows_);
  arrow::FieldVector fields;
  arrow::ArrayDataVector arrays;
  for (const Held& held : columns_) {
    arrow::BufferVector buffers = {std::make_shared<arrow::Buffer>(held.valid)};
    if (held.type == Type::text) buffers.push_back(arrow::Buffer::Wrap(held.offsets));
    buffers.push_back(std::make_shared<arrow::Buffer>(held.values));
    fields.push_back(arrow::field(held.name, spooled_type(held.type)));
    arrays.push_back(arrow::ArrayData::Make(spooled_type(held.type), rows, std::move(buffers)));
  }
  const auto batch = arrow::RecordBatch::Make(arrow::schema(fields), rows, std::move(arrays));
  if (stream_->size() == 0) {
    stream_->append(
        std::string_view(*value_of(arrow::ipc::SerializeSchema(*batch->schema(), memory_pool()))));
  }
  arrow::ipc::IpcWriteOptions options;
  options.memory_pool = memory_pool();
  options.use_threads = false;
  // Uncompressed, the few columns that are read back would each keep their whole batch in memory.
  options.codec = value_of(arrow::util::Codec::Create(arrow::Compression::LZ4_FRAME));
  stream_->append(std::string_view(*value_of(arrow::ipc::SerializeRecordBatch(*batch, options))));
  written_rows_ += std::exchange(held_rows_, 0);
  // Afresh, or each column would keep the room for the longest text that it ever had.
  for (Held& held : columns_) {
    held.valid.clear();
    held.offsets.resize(1);
    if (held.type == Type::text) std::string().swap(held.values);
    held.values.clear();
  }
}

SharedBytes RowSpool::finish() {
  if (held_rows_ > 0 || stream_->size() == 0) write_batch();
  stream_->append({"\xFF\xFF\xFF\xFF\0\0\0\0", 8});
  return stream_;
}

}  // namespace evenhand::io
