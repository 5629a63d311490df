#include "evenhand/io/arrow/arrow_file.hpp"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/future.h>

#include <algorithm>

#include "evenhand/io/arrow/arrow_status.hpp"

namespace evenhand::io {
namespace {

class BytesFile : public arrow::io::RandomAccessFile {
 public:
  using Count = arrow::Result<std::int64_t>;
  using Piece = arrow::Result<std::shared_ptr<arrow::Buffer>>;
  using Promised = arrow::Future<std::shared_ptr<arrow::Buffer>>;
  using RandomAccessFile::ReadAsync;
  using RandomAccessFile::ReadAt;

  explicit BytesFile(SharedBytes bytes) : bytes_(std::move(bytes)) {}

  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }
  Count GetSize() override { return static_cast<std::int64_t>(bytes_->size()); }
  Count Tell() const override { return position_; }
  arrow::Status Seek(std::int64_t position) override {
    position_ = position;
    return arrow::Status::OK();
  }

  // Arrow builds reads at an offset from `Seek` and these, under a lock.
  Count Read(std::int64_t wanted, void* out) override {
    const std::int64_t length = available(wanted);
    try {
      if (length > 0) bytes_->read(position_, std::span(static_cast<char*>(out), length));
    } catch (const Error& error) {
      return arrow::Status::IOError(error.what());
    }
    position_ += length;
    return length;
  }

  Piece Read(std::int64_t wanted) override {
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr piece,
                          arrow::AllocateBuffer(available(wanted), memory_pool()));
    ARROW_RETURN_NOT_OK(Read(piece->size(), piece->mutable_data()));
    return piece;
  }

  // At once, on this thread. Arrow's own threads would let go of buffers at a time of their
  // choosing, perhaps after the pool that they came from is gone.
  Promised ReadAsync(const arrow::io::IOContext& /*context*/, std::int64_t position,
                     std::int64_t wanted, bool allow_short_read) override {
    return Promised::MakeFinished(ReadAt(position, wanted, allow_short_read));
  }
  Promised ReadAsync(const arrow::io::IOContext& context, std::int64_t position,
                     std::int64_t wanted) override {
    return ReadAsync(context, position, wanted, true);
  }

 private:
  std::int64_t available(std::int64_t wanted) const {
    const auto size = static_cast<std::int64_t>(bytes_->size());
    if (position_ < 0 || position_ > size) return 0;
    return std::clamp<std::int64_t>(wanted, 0, size - position_);
  }

  SharedBytes bytes_;
  std::int64_t position_ = 0;
};

}  // namespace

std::shared_ptr<arrow::io::RandomAccessFile> arrow_file(SharedBytes bytes) {
  return std::make_shared<BytesFile>(std::move(bytes));
}

}  // namespace evenhand::io
