#pragma once

#include <arrow/type_fwd.h>

#include <vector>

#include "evenhand/io/stream.hpp"

namespace evenhand::io {

/// For each of `places`, which rise, a copy of some rows of the strided column there, or null.
arrow::ArrayVector copy_strided(const std::vector<StridedColumn>& columns,
                                const std::vector<int>& places, std::int64_t first_row,
                                std::int64_t rows);

}  // namespace evenhand::io
