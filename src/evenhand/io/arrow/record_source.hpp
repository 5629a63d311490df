#pragma once

#include <arrow/type_fwd.h>

#include "evenhand/io/table_source.hpp"

namespace evenhand::io {

/// A table of record batches. Its own batches are cut at fixed rows, however those are.
class RecordSource : public TableSource {
 protected:
  /// Some columns of a record batch, and the share of the table that is read with them.
  struct Records {
    std::shared_ptr<arrow::RecordBatch> batch;
    double done = 0;
  };

  using TableSource::TableSource;

  /// Starts a pass over the columns at some places. The pass ends by giving no batch.
  virtual std::function<Records()> start_pass(const std::vector<int>& places) = 0;
  /// Replaces those of `arrays`, which hold `places` from row `first` on, whose values lie
  /// elsewhere.
  virtual void fill_in(arrow::ArrayVector& /*arrays*/, const std::vector<int>& /*places*/,
                       std::int64_t /*first*/) const {}

  std::shared_ptr<arrow::Schema> schema_;

 private:
  std::function<OrderedTask()> tasks(const Request& request, const Deliver& deliver) override;
};

}  // namespace evenhand::io
