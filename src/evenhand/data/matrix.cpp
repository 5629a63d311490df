#include "evenhand/data/matrix.hpp"

#include <algorithm>

#include "evenhand/base/error.hpp"
#include "evenhand/base/kernels.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/limits.hpp"

namespace evenhand {
namespace {

// Each row of the matrix as a vector that the kernels can take.
Buffer<double> padded_rows(const Matrix& matrix) {
  const std::size_t length = kernels::padded(matrix.columns());
  Buffer<double> rows(matrix.rows() * length, 0.0);
  for (std::size_t j = 0; j < matrix.columns(); ++j) {
    for (std::size_t i = 0; i < matrix.rows(); ++i) rows[i * length + j] = matrix.column(j)[i];
  }
  return rows;
}

}  // namespace

double dot(Values left, Values right) {
  const std::size_t count = left.size();
  double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(8)
  for (std::size_t i = 0; i < count; ++i) sum += left[i] * right[i];
  return sum;
}

void add_scaled(std::span<double> to, double scale, Values from) {
  for (std::size_t i = 0; i < from.size(); ++i) to[i] += scale * from[i];
}

Symmetric::Symmetric(std::size_t size, std::size_t lead)
    : size_(size), lead_(lead), stride_(kernels::padded(size)), leading_(lead) {
  if (size * (size - lead) > limits::kMatrixEntries) {
    throw Refusal(
        Message("over_limit",
                "With {} encoded columns, this fit needs a matrix of {} numbers; the limit is {}. "
                "Leave out features that have many categories with {@ignore}.",
                count_text(size), count_text(size * (size - lead)),
                count_text(limits::kMatrixEntries))
            .about_nobody());
  }
  entries_.assign(stride_ * (size - lead), 0.0);
}

void Symmetric::add(const Symmetric& block, double scale, std::size_t at) {
  for (std::size_t j = 0; j < block.lead(); ++j) diagonal(at + j) += scale * block.diagonal(j);
  for (std::size_t j = block.lead(); j < block.size(); ++j) {
    add_scaled({column(at + j) + at, j + 1}, scale, {block.column(j), j + 1});
  }
}

void Symmetric::add_products(const Matrix& left, const Matrix& right, double scale) {
  const std::size_t length = kernels::padded(left.columns());
  const Buffer<double> left_rows = padded_rows(left);
  const Buffer<double> right_rows = padded_rows(right);
  Partition(size_, 64).run([&](std::size_t, std::size_t begin, std::size_t end) {
    kernels::add_cross_products({left_rows.data(), length, end},
                                {right_rows.data() + begin * length, length, end - begin}, length,
                                scale, column(begin), stride_, false);
  });
}

Vector Symmetric::times(Values vector) const {
  Vector product(size_);
  for (std::size_t j = 0; j < size_; ++j) {
    product[j] += diagonal(j) * vector[j];
    if (j < lead_) continue;
    product[j] += dot({column(j), j}, vector);
    add_scaled(product, vector[j], {column(j), j});
  }
  return product;
}

}  // namespace evenhand
