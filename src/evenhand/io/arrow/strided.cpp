#include "evenhand/io/arrow/strided.hpp"

#include <arrow/array.h>
#include <arrow/buffer.h>

#include <algorithm>

#include "evenhand/io/arrow/arrow_status.hpp"

namespace evenhand::io {
namespace {

template <class T>
void copy_run(const StridedColumn& column, std::int64_t first_row, std::int64_t begin,
              std::int64_t end, void* out) {
  const std::ptrdiff_t step = column.step;
  const T* from = static_cast<const T*>(column.first) + first_row * step;
  for (std::int64_t row = begin; row < end; ++row) static_cast<T*>(out)[row] = from[row * step];
}

}  // namespace

arrow::ArrayVector copy_strided(const std::vector<StridedColumn>& columns,
                                const std::vector<int>& places, std::int64_t first_row,
                                std::int64_t rows) {
  arrow::ArrayVector arrays(places.size());
  std::vector<std::pair<const StridedColumn*, void*>> copies;
  for (const StridedColumn& column : columns) {
    const auto found = std::ranges::lower_bound(places, column.place);
    if (found == places.end() || *found != column.place) continue;
    const auto type = column.single ? arrow::float32() : arrow::float64();
    const std::shared_ptr buffer = value_of(arrow::AllocateBuffer(rows * type->byte_width()));
    copies.emplace_back(&column, buffer->mutable_data());
    arrays[found - places.begin()] =
        arrow::MakeArray(arrow::ArrayData::Make(type, rows, {nullptr, buffer}, 0));
  }
  constexpr std::int64_t kRun = 256;  // rows that stay in the cache while each column is read
  for (std::int64_t begin = 0; begin < rows; begin += kRun) {
    for (const auto& [column, out] : copies) {
      const auto copy = column->single ? copy_run<float> : copy_run<double>;
      copy(*column, first_row, begin, std::min(rows, begin + kRun), out);
    }
  }
  return arrays;
}

}  // namespace evenhand::io
