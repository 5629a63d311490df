#pragma once

#include <arrow/io/type_fwd.h>

#include <memory>

#include "evenhand/io/bytes.hpp"

namespace evenhand::io {

/// The bytes as a file that Arrow can read.
std::shared_ptr<arrow::io::RandomAccessFile> arrow_file(SharedBytes bytes);

}  // namespace evenhand::io
