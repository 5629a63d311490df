#include "evenhand/models/linear/cholesky.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/kernels.hpp"
#include "evenhand/base/parallel.hpp"

namespace evenhand {

Cholesky::Cholesky(Symmetric matrix, Values floors)
    : upper_(std::move(matrix)), inverse_(upper_.size()) {
  constexpr std::size_t kPanel = 32;
  const std::size_t size = upper_.size();
  const std::size_t lead = upper_.lead();
  for (std::size_t i = 0; i < lead; ++i) {
    inverse_[i] = upper_.diagonal(i) > floors[i] ? 1 / std::sqrt(upper_.diagonal(i)) : 0;
  }
  for (std::size_t j = lead; j < size; ++j) {
    double* column = upper_.column(j);
    for (std::size_t i = 0; i < lead; ++i) column[i] *= inverse_[i];
  }
  for (std::size_t top = lead / kernels::kLanes * kernels::kLanes; top < size; top += kPanel) {
    const std::size_t bottom = std::min(top + kPanel, size);
    eliminate(top, bottom, std::max(top, lead), bottom, floors);
    Partition(size - bottom, 128).run([&](std::size_t, std::size_t begin, std::size_t end) {
      eliminate(top, bottom, bottom + begin, bottom + end, floors);
    });
  }
}

// Finishes rows `top` to `bottom` of columns `begin` to `end`; all rows above are finished.
void Cholesky::eliminate(std::size_t top, std::size_t bottom, std::size_t begin, std::size_t end,
                         Values floors) {
  const std::size_t first = std::max(top, upper_.lead());
  if (begin >= end) return;
  const std::size_t stride = upper_.stride();
  kernels::add_cross_products({upper_.column(first), stride, bottom - first},
                              {upper_.column(begin), stride, end - begin}, top, -1,
                              upper_.column(begin) + first, stride, false);
  for (std::size_t i = first; i < bottom; ++i) {
    const Values above(upper_.column(i) + top, i - top);
    if (i >= begin) {
      const double pivot = upper_.diagonal(i) - dot(above, above);
      inverse_[i] = pivot > floors[i] ? 1 / std::sqrt(pivot) : 0;
    }
    for (std::size_t j = std::max(i + 1, begin); j < end; ++j) {
      double* column = upper_.column(j);
      column[i] = (column[i] - dot(above, {column + top, above.size()})) * inverse_[i];
    }
  }
}

Vector Cholesky::solve(Vector right) const {
  const std::size_t lead = upper_.lead();
  for (std::size_t j = 0; j < right.size(); ++j) {
    if (j >= lead) right[j] -= dot({upper_.column(j), j}, right);
    right[j] *= inverse_[j];
  }
  for (std::size_t j = right.size(); j-- > 0;) {
    right[j] *= inverse_[j];
    if (j >= lead) add_scaled(right, -right[j], {upper_.column(j), j});
  }
  return right;
}

}  // namespace evenhand
