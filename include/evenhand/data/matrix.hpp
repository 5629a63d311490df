#pragma once

#include <span>
#include <vector>

#include "evenhand/base/buffer.hpp"

namespace evenhand {

using Vector = std::vector<double>;

double dot(Values left, Values right);
/// to += scale · from.
void add_scaled(std::span<double> to, double scale, Values from);

/// Dense, stored column by column, and zero to begin with.
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns)
      : rows_(rows), columns_(columns), entries_(rows * columns) {}

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  std::span<double> column(std::size_t j) { return {entries_.data() + j * rows_, rows_}; }
  Values column(std::size_t j) const { return {entries_.data() + j * rows_, rows_}; }
  Vector& entries() { return entries_; }
  const Vector& entries() const { return entries_; }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  Vector entries_;
};

/// A symmetric matrix held as its upper triangle. Its first `lead` rows and columns form a
/// diagonal block, as those of one categorical feature do, and that block takes no room.
class Symmetric {
 public:
  Symmetric() = default;
  /// Zero. Refuses a size past `limits::kMatrixEntries`.
  Symmetric(std::size_t size, std::size_t lead);

  std::size_t size() const { return size_; }
  std::size_t lead() const { return lead_; }
  std::size_t stride() const { return stride_; }
  /// Entries 0 to j of column j, for j of at least `lead`. Those past j hold nothing of use.
  double* column(std::size_t j) { return entries_.data() + (j - lead_) * stride_; }
  const double* column(std::size_t j) const { return entries_.data() + (j - lead_) * stride_; }
  double& diagonal(std::size_t j) { return j < lead_ ? leading_[j] : column(j)[j]; }
  double diagonal(std::size_t j) const { return j < lead_ ? leading_[j] : column(j)[j]; }

  /// Adds scale · `block` with its corner at row and column `at`. It must fit the structure.
  void add(const Symmetric& block, double scale, std::size_t at = 0);
  /// Adds scale · left · right', which must be symmetric. For `lead` 0 only.
  void add_products(const Matrix& left, const Matrix& right, double scale);
  Vector times(Values vector) const;

 private:
  std::size_t size_ = 0;
  std::size_t lead_ = 0;
  std::size_t stride_ = 0;
  Vector leading_;
  Buffer<double> entries_;
};

}  // namespace evenhand
