#pragma once

#include <arrow/type_fwd.h>

#include "evenhand/io/cells.hpp"

/// From Arrow's arrays to the columns of a batch.
namespace evenhand::io {

using ArrayPointer = std::shared_ptr<arrow::Array>;

/// The key that marks a field of Parquet's INTERVAL type, which Arrow reads as mere bytes.
inline constexpr const char* kParquetInterval = "evenhand:interval";

Header header_of(const arrow::Schema& schema, std::string_view source);

/// Reads a batch from Arrow arrays, which `array_at` gives by their place in the schema.
Batch batch_from_arrays(const arrow::Schema& schema, const Header& header, const Request& request,
                        std::size_t rows, const std::function<ArrayPointer(std::size_t)>& array_at,
                        const NumberReader& numbers);

/// Dates, times, durations and periods as text in their one spelling. Others are left as they are.
ArrayPointer with_times_spelt(ArrayPointer array, const arrow::Field& field);

/// An array of any plain type as words. Levels may repeat a text, as when both NaN and null are
/// missing, and need not be UTF-8.
Column code_words(const ArrayPointer& given, const std::string& name);

}  // namespace evenhand::io
