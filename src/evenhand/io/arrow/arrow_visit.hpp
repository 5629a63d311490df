#pragma once

#include <arrow/array.h>
#include <arrow/compute/cast.h>
#include <arrow/util/binary_view_util.h>

#include <span>
#include <string_view>

#include "evenhand/io/arrow/arrow_status.hpp"

/// Loops over Arrow arrays, compiled for each layout.
namespace evenhand::io {

using ArrayPointer = std::shared_ptr<arrow::Array>;

inline ArrayPointer cast_to(const arrow::Array& array,
                            const std::shared_ptr<arrow::DataType>& type) {
  return value_of(arrow::compute::Cast(array, type));
}

/// Calls `visit` with the array's values if they are whole numbers, and says whether they were.
template <class Visit>
bool visit_integers(const arrow::Array& array, const Visit& visit) {
  const auto as = [&]<class T>(T) {
    visit(std::span(array.data()->GetValues<T>(1), array.length()));
    return true;
  };
  switch (array.type_id()) {
    case arrow::Type::INT8:
      return as(std::int8_t{});
    case arrow::Type::INT16:
      return as(std::int16_t{});
    case arrow::Type::INT32:
      return as(std::int32_t{});
    case arrow::Type::INT64:
      return as(std::int64_t{});
    case arrow::Type::UINT8:
      return as(std::uint8_t{});
    case arrow::Type::UINT16:
      return as(std::uint16_t{});
    case arrow::Type::UINT32:
      return as(std::uint32_t{});
    case arrow::Type::UINT64:
      return as(std::uint64_t{});
    default:
      return false;
  }
}

template <class Visit>
bool visit_numbers(const arrow::Array& array, const Visit& visit) {
  if (array.type_id() == arrow::Type::DOUBLE) {
    visit(std::span(array.data()->GetValues<double>(1), array.length()));
  } else if (array.type_id() == arrow::Type::FLOAT) {
    visit(std::span(array.data()->GetValues<float>(1), array.length()));
  } else {
    return visit_integers(array, visit);
  }
  return true;
}

/// Calls `visit(text_of_row, readable_end)` if the array holds text, and says whether it did.
template <class Visit>
bool visit_texts(const arrow::Array& array, const Visit& visit) {
  const auto contiguous = [&](const auto& texts) {
    const auto* letters = reinterpret_cast<const char*>(texts.raw_data());
    const auto* offsets = texts.raw_value_offsets();
    visit(
        [=](std::size_t row) {
          return std::string_view(letters + offsets[row], offsets[row + 1] - offsets[row]);
        },
        letters + offsets[texts.length()]);
    return true;
  };
  switch (array.type_id()) {
    case arrow::Type::STRING:
    case arrow::Type::BINARY:
      return contiguous(static_cast<const arrow::BinaryArray&>(array));
    case arrow::Type::LARGE_STRING:
    case arrow::Type::LARGE_BINARY:
      return contiguous(static_cast<const arrow::LargeBinaryArray&>(array));
    case arrow::Type::STRING_VIEW:
    case arrow::Type::BINARY_VIEW: {
      // A short text lies inside its view, so the array of views bounds what may be read.
      const auto* views = array.data()->GetValues<arrow::BinaryViewType::c_type>(1);
      const auto* buffers = array.data()->buffers.data() + 2;
      visit([=](std::size_t row) { return arrow::util::FromBinaryView(views[row], buffers); },
            reinterpret_cast<const char*>(views + array.length()));
      return true;
    }
    default:
      return false;
  }
}

/// Fills `out` with `value(row)`, or with `missing()` where the array is null.
template <class T, class Value, class Missing>
void fill_rows(const arrow::Array& array, T* out, const Value& value, const Missing& missing) {
  const auto rows = static_cast<std::size_t>(array.length());
  if (array.null_count() == 0) {
    for (std::size_t row = 0; row < rows; ++row) out[row] = value(row);
    return;
  }
  const std::uint8_t* valid = array.null_bitmap_data();
  const std::size_t offset = array.offset();
  for (std::size_t row = 0; row < rows; ++row) {
    out[row] = arrow::bit_util::GetBit(valid, offset + row) ? value(row) : missing();
  }
}

}  // namespace evenhand::io
