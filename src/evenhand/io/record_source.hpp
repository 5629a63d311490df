#pragma once

#include <arrow/type_fwd.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "evenhand/data/source.hpp"
#include "evenhand/io/bytes.hpp"
#include "evenhand/io/stream.hpp"

namespace evenhand::io {

/// Some columns of a record batch, and the share of the table that is read with them.
struct Records {
  std::shared_ptr<arrow::RecordBatch> batch;
  double done = 0;
};

/// Starts a pass over the columns at some places. The pass ends by giving no batch.
using RecordPass = std::function<std::function<Records()>(const std::vector<int>& places)>;

RecordPass records_in_memory(arrow::RecordBatchVector batches);

/// A source whose batches are cut at fixed rows, however the record batches are. `original` is null
/// for a table in memory.
std::unique_ptr<Source> open_records(const std::string& name, SharedBytes original,
                                     const std::string& decimal, const arrow::Schema& schema,
                                     RecordPass pass, std::vector<StridedColumn> strided = {},
                                     std::size_t expected_rows = 0);

}  // namespace evenhand::io
