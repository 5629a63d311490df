#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <string>

#include "evenhand/base/error.hpp"
#include "evenhand/data/column.hpp"

namespace evenhand::io {

/// An array of any plain type as words, with one level for each distinct text.
Column read_words(const std::shared_ptr<arrow::Array>& array, const std::string& name);

/// The same unchecked: levels may repeat a text, as when both NaN and null are missing.
Column code_words(const std::shared_ptr<arrow::Array>& given, const std::string& name);

RowError not_text(std::size_t row, const std::string& name);

}  // namespace evenhand::io
