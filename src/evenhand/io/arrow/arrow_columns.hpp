#pragma once

#include <arrow/type_fwd.h>

#include <functional>
#include <memory>

#include "evenhand/io/cells.hpp"

namespace evenhand::io {

/// How many rows of a table with typed columns make a batch.
std::size_t batch_rows(const Request& request);

Header header_of(const arrow::Schema& schema, std::string_view source);

/// The places in the written header that a request needs, in rising order.
std::vector<int> places_needed(const Header& header, const Request& request);

/// Reads a batch from Arrow arrays, which `array_at` gives by their place in the written header.
Batch batch_from_arrays(const Header& header, const Request& request, std::size_t rows,
                        const std::function<std::shared_ptr<arrow::Array>(std::size_t)>& array_at,
                        const NumberReader& numbers);

}  // namespace evenhand::io
