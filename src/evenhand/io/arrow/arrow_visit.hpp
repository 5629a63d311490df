#pragma once

#include <arrow/array.h>
#include <arrow/array/builder_binary.h>
#include <arrow/compute/cast.h>
#include <arrow/util/binary_view_util.h>

#include <span>
#include <string_view>

#include "evenhand/io/arrow/arrow_columns.hpp"
#include "evenhand/io/arrow/arrow_status.hpp"

/// Loops over Arrow arrays, compiled for each layout.
namespace evenhand::io {

inline ArrayPointer cast_to(const arrow::Array& array,
                            const std::shared_ptr<arrow::DataType>& type) {
  return value_of(arrow::compute::Cast(array, type));
}

inline ArrayPointer as_dictionary(const ArrayPointer& indices, const ArrayPointer& entries) {
  return std::make_shared<arrow::DictionaryArray>(
      arrow::dictionary(indices->type(), entries->type()), indices, entries);
}

/// `text_at(row)` for each row of `array`, and the empty text where it is null.
template <class TextAt>
ArrayPointer texts_for(const arrow::Array& array, const TextAt& text_at) {
  arrow::StringBuilder builder;
  for (std::int64_t row = 0; row < array.length(); ++row)
    require_ok(builder.Append(array.IsNull(row) ? "" : text_at(row)));
  return value_of(builder.Finish());
}

/// Calls `visit` with the array's values if they are of one of the types, and says whether they
/// were.
template <class... Types, class Visit>
bool visit_values(const arrow::Array& array, const Visit& visit) {
  const auto as = [&]<class T>(T) {
    if (array.type_id() != arrow::CTypeTraits<T>::ArrowType::type_id) return false;
    visit(std::span(array.data()->GetValues<T>(1), array.length()));
    return true;
  };
  return (as(Types()) || ...);
}

bool visit_integers(const arrow::Array& array, const auto& visit) {
  return visit_values<int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t>(
      array, visit);
}

bool visit_numbers(const arrow::Array& array, const auto& visit) {
  return visit_values<double, float>(array, visit) || visit_integers(array, visit);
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
