#pragma once

#include <arrow/io/file.h>
#include <arrow/memory_pool.h>
#include <arrow/result.h>

#include <fcntl.h>
#include <parquet/exception.h>

#include <new>
#include <utility>

#include "evenhand/base/error.hpp"
#include "evenhand/io/bytes.hpp"

namespace evenhand::io {

/// Arrow's complaint about data, to which whoever knows the file adds its name.
class ArrowError : public InputError {
 public:
  using InputError::InputError;
};

/// For Parquet and Feather, on which Arrow's own pool keeps far more memory and is no faster.
inline arrow::MemoryPool* memory_pool() { return arrow::system_memory_pool(); }

inline void require_ok(const arrow::Status& status) {
  if (status.IsOutOfMemory()) throw std::bad_alloc();
  if (!status.ok()) throw ArrowError(status.message());
}

template <class T>
T value_of(arrow::Result<T> result) {
  require_ok(result.status());
  return std::move(result).ValueUnsafe();
}

/// Only for reading at an offset, since its position is shared with `bytes`.
inline std::shared_ptr<arrow::io::RandomAccessFile> arrow_file(
    const Bytes& bytes, arrow::MemoryPool* pool = memory_pool()) {
  return value_of(
      arrow::io::ReadableFile::Open(fcntl(bytes.descriptor(), F_DUPFD_CLOEXEC, 0), pool));
}

/// Runs `read`, and names the file and its format in whatever Arrow or Parquet complain of.
template <class Read>
auto reading(const std::string& name, const char* format, const Read& read) {
  const auto fault = [&](const std::exception& error) {
    return InputError("bad_file", "{} cannot be read as {}: {}", name, format, error.what());
  };
  try {
    return read();
  } catch (const ArrowError& error) {
    throw fault(error);
  } catch (const parquet::ParquetException& error) {
    throw fault(error);
  }
}

}  // namespace evenhand::io
