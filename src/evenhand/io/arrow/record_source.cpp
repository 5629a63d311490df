#include "evenhand/io/arrow/record_source.hpp"

#include <arrow/array/concatenate.h>
#include <arrow/compute/cast.h>
#include <arrow/record_batch.h>

#include <algorithm>

#include "evenhand/io/arrow/arrow_columns.hpp"
#include "evenhand/io/arrow/arrow_status.hpp"

namespace evenhand::io {
namespace {

std::shared_ptr<arrow::Array> joined_column(const arrow::RecordBatchVector& pieces, int column) {
  arrow::ArrayVector arrays;
  for (const auto& piece : pieces) arrays.push_back(piece->column(column));
  if (arrays.size() == 1) return arrays.front();
  if (auto joined = arrow::Concatenate(arrays); joined.ok()) return *joined;
  // Dictionaries cannot be merged if they hold nulls or outgrow their type of index.
  for (auto& array : arrays) {
    const auto* type = dynamic_cast<const arrow::DictionaryType*>(array->type().get());
    if (type != nullptr) array = value_of(arrow::compute::Cast(*array, type->value_type()));
  }
  return value_of(arrow::Concatenate(arrays));
}

}  // namespace

std::function<OrderedTask()> RecordSource::tasks(const Request& request, const Deliver& deliver) {
  const std::vector<int> places = places_needed(header_, request);
  return [this, &request, &deliver, places, next = start_pass(places), rest = Records(),
          passed = std::int64_t{0}]() mutable -> OrderedTask {
    const auto wanted = static_cast<std::int64_t>(batch_rows(request));
    arrow::RecordBatchVector pieces;
    std::int64_t rows = 0;
    double done = 0;
    while (rows < wanted) {
      if (!rest.batch) rest = next();
      if (!rest.batch) break;
      const std::int64_t taken = std::min(wanted - rows, rest.batch->num_rows());
      if (taken > 0) pieces.push_back(rest.batch->Slice(0, taken));
      rest.batch = taken < rest.batch->num_rows() ? rest.batch->Slice(taken) : nullptr;
      rows += taken;
      done = rest.done;
    }
    if (rows == 0) return {};
    return [this, &request, &deliver, places, pieces, rows, done,
            first = std::exchange(passed, passed + rows)] {
      arrow::ArrayVector arrays;
      for (int column = 0; column < std::ssize(places); ++column)
        arrays.push_back(joined_column(pieces, column));
      fill_in(arrays, places, first);
      const auto at = [&](std::size_t place) {
        return arrays[std::ranges::lower_bound(places, place) - places.begin()];
      };
      return std::vector{deliver(
          [&] { return batch_from_arrays(*schema_, header_, request, rows, at, *numbers_); },
          done)};
    };
  };
}

}  // namespace evenhand::io
