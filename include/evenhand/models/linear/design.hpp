#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "evenhand/data/matrix.hpp"

namespace evenhand {

/// The order of a design's columns: the levels of each categorical feature, largest feature
/// first, then the dense columns. The last dense column is the intercept's column of ones.
struct DesignLayout {
  std::vector<std::size_t> category_sizes;
  std::size_t dense = 1;

  std::size_t first_dense() const;
  std::size_t columns() const { return first_dense() + dense; }
};

/// The matrix X of a linear model: dense columns, one-hot categories held as one number a row,
/// and an optional shift by group. Copies are cheap and share their storage.
/// No operation's result depends on the number of threads.
class Design {
 public:
  /// Dense columns are stored in tiles of this many rows, so that a tile stays in the cache.
  static constexpr std::size_t kTileRows = 256;

  Design() = default;
  /// `fill_dense(j, begin, out)` writes dense column j for the rows from `begin`, and
  /// `fill_category(c, begin, out)` their levels in feature c: -1 for one that it does not know.
  Design(
      DesignLayout layout, std::size_t rows,
      const std::function<void(std::size_t, std::size_t, std::span<double>)>& fill_dense,
      const std::function<void(std::size_t, std::size_t, std::span<std::int32_t>)>& fill_category);

  /// One dense column, and the intercept.
  static Design of_column(Values values);

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return first_dense_ + layout_.dense; }
  const DesignLayout& layout() const { return layout_; }

  /// The same rows, each knowing its group.
  Design with_groups(Buffer<std::int32_t> groups) const;
  Design with_groups(std::shared_ptr<const Buffer<std::int32_t>> groups) const;
  Codes groups() const { return groups_ ? Codes(*groups_) : Codes(); }
  /// The same rows, each less its group's column of `shift`. Categories stay sparse.
  Design shifted(std::shared_ptr<const Matrix> shift) const;
  bool is_shifted() const { return shift_ != nullptr; }
  Design take(const Rows& rows) const;

  /// The entries of one row that may not be zero, by rising column.
  void read_row(std::size_t row, std::vector<std::pair<std::size_t, double>>& entries) const;

  /// X · coefficients.
  Buffer<double> times(Values coefficients) const;

  /// Takes a run of rows from `begin` and their entries of X · coefficients. Writes each row's
  /// slope and returns their loss. `length` is padded for the kernels; past the last row of all,
  /// slopes must be 0.
  using RowLoss = std::function<double(std::size_t begin, std::size_t length, const double* scores,
                                       double* slopes)>;
  /// One pass over the rows: returns the total loss, and writes X' · slopes to `gradient`.
  double sweep(Values coefficients, const RowLoss& loss, std::span<double> gradient) const;

  /// X' · diag(weights) · X.
  Symmetric gram(Values weights) const;
  /// An estimate of it from evenly spaced tiles. Nothing unless that saves much, as it does for
  /// many rows of many dense columns, and the tiles seem to be like the rest in every column.
  std::optional<Symmetric> rough_gram(Values weights) const;

  /// Column k is the sum of weight · row over the rows in cell k.
  Matrix cell_sums(Codes cells, std::size_t count, Values weights) const;

  /// As `cell_sums`, with each row spread over `width` cells in a run: `spread(row, weights)`
  /// writes its weights and returns its first cell. For a design without a shift.
  Matrix spread_sums(std::size_t count, std::size_t width,
                     const std::function<std::size_t(std::size_t, double*)>& spread) const;

 private:
  /// A little longer than a tile, so that its columns do not compete for the same cache sets.
  static constexpr std::size_t kStride = kTileRows + 8;

  struct Storage {
    Buffer<double> dense;
    /// Row by row, the column of each categorical feature; `columns()` for an unknown level.
    Buffer<std::uint16_t> categories;
  };

  std::size_t features() const { return layout_.category_sizes.size(); }
  std::size_t tiles() const { return (rows_ + kTileRows - 1) / kTileRows; }
  std::size_t rows_in(std::size_t tile) const {
    return std::min(kTileRows, rows_ - tile * kTileRows);
  }
  const double* tile_start(std::size_t tile) const {
    return storage_->dense.data() + tile * layout_.dense * kStride;
  }
  /// The row's first dense entry; the others follow at steps of `kStride`.
  const double* dense_of(std::size_t row) const {
    return tile_start(row / kTileRows) + row % kTileRows;
  }
  const std::uint16_t* categories_of(std::size_t row) const {
    return storage_->categories.data() + row * features();
  }

  /// The coefficients, then 0 for unknown levels, then each group's offset under the shift.
  Vector extended(Values coefficients) const;
  void score_tile(std::size_t tile, const Vector& extended, double* scores) const;
  /// Adds up `add(first tile, end tile, sums)` over blocks of tiles, in order.
  Vector sum_over_tiles(std::size_t size,
                        const std::function<void(std::size_t, std::size_t, double*)>& add) const;
  void add_dense_gram(Values weights, Symmetric& gram, std::size_t tile_step = 1) const;
  void add_category_gram(std::size_t feature, Values weights, Symmetric& gram) const;

  DesignLayout layout_;
  std::size_t first_dense_ = 0;
  std::size_t rows_ = 0;
  std::shared_ptr<const Storage> storage_;
  std::shared_ptr<const Buffer<std::int32_t>> groups_;
  std::shared_ptr<const Matrix> shift_;
};

}  // namespace evenhand
