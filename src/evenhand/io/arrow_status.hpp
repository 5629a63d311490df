#pragma once

#include <arrow/result.h>
#include <arrow/status.h>

#include <new>
#include <utility>

#include "evenhand/base/error.hpp"

namespace evenhand::io {

/// Arrow's complaint about data, to which whoever knows the file adds its name.
class ArrowError : public InputError {
 public:
  using InputError::InputError;
};

inline void require_ok(const arrow::Status& status) {
  if (status.IsOutOfMemory()) throw std::bad_alloc();
  if (!status.ok()) throw ArrowError(status.message());
}

template <class T>
T value_of(arrow::Result<T> result) {
  require_ok(result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace evenhand::io
