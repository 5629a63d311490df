// The sums over rows that are quadratic in the design, or that are kept apart by cell.

#include <algorithm>
#include <array>

#include "evenhand/base/kernels.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/models/linear/design.hpp"

namespace evenhand {

void Design::add_dense_gram(Values weights, Symmetric& gram, std::size_t tile_step) const {
  const std::size_t dense = layout_.dense;
  const Vector sums =
      sum_over_tiles(dense * dense, [&](std::size_t first, std::size_t end, double* sum) {
        Buffer<double> weighted(dense * kStride);
        alignas(64) std::array<double, kTileRows> tile_weights{};
        for (std::size_t tile = first; tile < end; ++tile) {
          if (tile % tile_step != 0) continue;
          for (std::size_t i = 0; i < rows_in(tile); ++i) {
            tile_weights[i] = tile_step * or_one(weights, tile * kTileRows + i);
          }
          const std::size_t length = kernels::padded(rows_in(tile));
          const kernels::Panel plain{tile_start(tile), kStride, dense};
          kernels::scale_entries(plain, tile_weights.data(), length, weighted.data());
          kernels::add_cross_products(plain, {weighted.data(), kStride, dense}, length, 1, sum,
                                      dense, true);
        }
      });
  for (std::size_t j = 0; j < dense; ++j) {
    std::copy_n(sums.data() + j * dense, j + 1, gram.column(first_dense_ + j) + first_dense_);
  }
}

// Fills the rows of one categorical feature: its levels against all the columns after them.
void Design::add_category_gram(std::size_t feature, Values weights, Symmetric& gram) const {
  std::size_t start = 0;
  for (std::size_t before = 0; before < feature; ++before) start += layout_.category_sizes[before];
  const std::size_t levels = layout_.category_sizes[feature];
  const std::size_t later = start + levels;
  const std::size_t width = columns() - later;
  const std::size_t dense = layout_.dense;
  const std::size_t count = features();

  Vector sums(levels * width);
  for (std::size_t row = 0; row < rows_; ++row) {
    const double weight = or_one(weights, row);
    const std::uint16_t* categories = categories_of(row);
    double* sum = sums.data() + (categories[feature] - start) * width;
    for (std::size_t other = feature + 1; other < count; ++other)
      sum[categories[other] - later] += weight;
    const double* values = dense_of(row);
    sum += first_dense_ - later;
    for (std::size_t j = 0; j < dense; ++j) sum[j] += weight * values[j * kStride];
  }
  for (std::size_t j = 0; j < width; ++j) {
    double* out = gram.column(later + j) + start;
    for (std::size_t level = 0; level < levels; ++level) out[level] = sums[level * width + j];
  }
  for (std::size_t level = 0; level < levels; ++level) {
    gram.diagonal(start + level) = sums[level * width + width - 1];  // against the intercept
  }
}

Symmetric Design::gram(Values weights) const {
  Symmetric stored(columns(), features() == 0 ? 0 : layout_.category_sizes.front());
  if (features() == 0) {
    add_dense_gram(weights, stored);
  } else {
    parallel_for(
        features() + 1,
        [&](std::size_t task) {
          task == 0 ? add_dense_gram(weights, stored)
                    : add_category_gram(task - 1, weights, stored);
        },
        rows_ > 2000);
  }
  if (!shift_) return stored;

  // With B the shift, C the groups' weighted sums and D their weights, the rows less their shift
  // give X'WX - C·B' - B·C' + B·D·B', which is X'WX - E·B' - B·E' for E = C - B·D/2.
  const std::size_t count = shift_->columns();
  const Matrix sums = shifted(nullptr).cell_sums(groups(), count, weights);
  Matrix left(columns(), 2 * count);
  Matrix right(columns(), 2 * count);
  for (std::size_t group = 0; group < count; ++group) {
    std::ranges::copy(sums.column(group), left.column(group).begin());
    add_scaled(left.column(group), -sums.column(group).back() / 2, shift_->column(group));
    std::ranges::copy(left.column(group), right.column(count + group).begin());
    std::ranges::copy(shift_->column(group), left.column(count + group).begin());
    std::ranges::copy(shift_->column(group), right.column(group).begin());
  }
  Symmetric full(columns(), 0);
  full.add(stored, 1);
  full.add_products(left, right, -1);
  // What is left of a column that the groups explain in full is rounding error.
  for (std::size_t j = 0; j < columns(); ++j) {
    if (full.diagonal(j) < 1e-11 * stored.diagonal(j)) full.diagonal(j) = 0;
  }
  return full;
}

std::optional<Symmetric> Design::rough_gram(Values weights) const {
  constexpr std::size_t kRowsForEachColumn = 500;  // which leaves an error of about 5%
  const std::size_t tile_step = rows_ / (kRowsForEachColumn * columns());
  if (features() > 0 || shift_ || columns() < 24 || tile_step < 3) return std::nullopt;
  Symmetric rough(columns(), 0);
  add_dense_gram(weights, rough, tile_step);
  // Standardised columns weigh about as much as the intercept, unless they rest on a few rows.
  for (std::size_t j = 0; j < columns(); ++j) {
    const double relative = rough.diagonal(j) / rough.diagonal(columns() - 1);
    if (!(relative > 0.1 && relative < 3)) return std::nullopt;
  }
  return rough;
}

Matrix Design::cell_sums(Codes cells, std::size_t count, Values weights) const {
  const std::size_t size = columns();
  Matrix sums(size, count);
  sums.entries() =
      sum_over_tiles(size * count, [&](std::size_t first, std::size_t end, double* all) {
        const std::size_t dense = layout_.dense;
        const std::size_t width = features();
        for (std::size_t row = first * kTileRows; row < std::min(rows_, end * kTileRows); ++row) {
          const double weight = or_one(weights, row);
          if (weight == 0) continue;
          double* sum = all + cells[row] * size;
          for (const auto column : std::span(categories_of(row), width)) sum[column] += weight;
          const double* values = dense_of(row);
          for (std::size_t j = 0; j < dense; ++j)
            sum[first_dense_ + j] += weight * values[j * kStride];
          if (shift_) add_scaled({sum, size}, -weight, shift_->column((*groups_)[row]));
        }
      });
  return sums;
}

Matrix Design::spread_sums(std::size_t count, std::size_t width,
                           const std::function<std::size_t(std::size_t, double*)>& spread) const {
  // Held column by column of the design, so that a row's run of cells is contiguous.
  const Vector by_column =
      sum_over_tiles(columns() * count, [&](std::size_t first, std::size_t end, double* all) {
        Vector weights(width);
        std::vector<std::pair<std::size_t, double>> entries;
        for (std::size_t row = first * kTileRows; row < std::min(rows_, end * kTileRows); ++row) {
          double* sum = all + spread(row, weights.data());
          read_row(row, entries);
          for (const auto& [column, value] : entries)
            add_scaled({sum + column * count, width}, value, weights);
        }
      });
  Matrix sums(columns(), count);
  for (std::size_t cell = 0; cell < count; ++cell) {
    for (std::size_t j = 0; j < columns(); ++j) sums.column(cell)[j] = by_column[j * count + cell];
  }
  return sums;
}

}  // namespace evenhand
