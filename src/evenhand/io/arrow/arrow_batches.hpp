#pragma once

#include <arrow/type_fwd.h>

#include <memory>

#include "evenhand/data/source.hpp"

namespace evenhand::io {

/// A batch of results as Arrow arrays. A column of words whose levels are all plain whole numbers,
/// or all true or false, gets that type. Missing values are null.
std::shared_ptr<arrow::RecordBatch> to_arrow(Batch&& batch);

/// The batch with the types that an earlier one set, as when only some have a missing id.
std::shared_ptr<arrow::RecordBatch> with_schema(const std::shared_ptr<arrow::RecordBatch>& batch,
                                                const std::shared_ptr<arrow::Schema>& schema);

}  // namespace evenhand::io
