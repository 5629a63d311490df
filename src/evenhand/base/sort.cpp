#include "evenhand/base/sort.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <bit>

namespace evenhand {

void sort_ascending(std::span<double> values) {
  hwy::Sorter()(values.data(), values.size(), hwy::SortAscending());
}

Rows order_descending(Values values) {
  Buffer<hwy::uint128_t> keys(values.size());
  for_each_row(values.size(), [&](std::size_t row) {
    // As unsigned numbers, these bits rise as the value falls.
    const auto bits = std::bit_cast<std::uint64_t>(values[row] + 0.0);
    keys[row].hi = (bits >> 63) != 0 ? bits : bits ^ (UINT64_MAX >> 1);
    keys[row].lo = row;
  });
  hwy::Sorter()(keys.data(), keys.size(), hwy::SortAscending());
  Rows order(values.size());
  for (std::size_t i = 0; i < keys.size(); ++i) order[i] = static_cast<std::uint32_t>(keys[i].lo);
  return order;
}

}  // namespace evenhand
