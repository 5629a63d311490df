#include "evenhand/models/linear/design.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "evenhand/base/kernels.hpp"
#include "evenhand/base/parallel.hpp"

namespace evenhand {

std::size_t DesignLayout::first_dense() const {
  return std::accumulate(category_sizes.begin(), category_sizes.end(), std::size_t{0});
}

Design::Design(
    DesignLayout layout, std::size_t rows,
    const std::function<void(std::size_t, std::size_t, std::span<double>)>& fill_dense,
    const std::function<void(std::size_t, std::size_t, std::span<std::int32_t>)>& fill_category)
    : layout_(std::move(layout)), first_dense_(layout_.first_dense()), rows_(rows) {
  auto storage = std::make_shared<Storage>();
  storage->dense.resize(tiles() * layout_.dense * kStride);
  storage->categories.resize(rows * features());
  // A few tiles at a time for each column, so that the source is read in long runs.
  Partition(tiles(), 16, SIZE_MAX).run([&](std::size_t, std::size_t first, std::size_t end) {
    for (std::size_t j = 0; j < layout_.dense; ++j) {
      for (std::size_t tile = first; tile < end; ++tile) {
        double* out = storage->dense.data() + (tile * layout_.dense + j) * kStride;
        std::fill(out + rows_in(tile), out + kStride, 0.0);
        if (j + 1 < layout_.dense) {
          fill_dense(j, tile * kTileRows, {out, rows_in(tile)});
        } else {
          std::fill_n(out, rows_in(tile), 1.0);
        }
      }
    }
    const std::size_t begin = first * kTileRows;
    Buffer<std::int32_t> levels(std::min(rows, end * kTileRows) - begin);
    std::size_t start = 0;
    for (std::size_t feature = 0; feature < features(); ++feature) {
      fill_category(feature, begin, levels);
      std::uint16_t* out = storage->categories.data() + begin * features() + feature;
      for (std::size_t i = 0; i < levels.size(); ++i) {
        out[i * features()] = levels[i] < 0 ? columns() : start + levels[i];
      }
      start += layout_.category_sizes[feature];
    }
  });
  storage_ = std::move(storage);
}

Design Design::of_column(Values values) {
  const auto fill = [&](std::size_t, std::size_t begin, std::span<double> out) {
    std::copy_n(values.begin() + begin, out.size(), out.begin());
  };
  return {{{}, 2}, values.size(), fill, nullptr};
}

Design Design::with_groups(Buffer<std::int32_t> groups) const {
  return with_groups(std::make_shared<const Buffer<std::int32_t>>(std::move(groups)));
}

Design Design::with_groups(std::shared_ptr<const Buffer<std::int32_t>> groups) const {
  Design design = *this;
  design.groups_ = std::move(groups);
  return design;
}

Design Design::shifted(std::shared_ptr<const Matrix> shift) const {
  Design design = *this;
  design.shift_ = std::move(shift);
  return design;
}

Design Design::take(const Rows& rows) const {
  std::vector<std::size_t> starts(features());
  std::exclusive_scan(layout_.category_sizes.begin(), layout_.category_sizes.end(), starts.begin(),
                      std::size_t{0});
  const Design taken(
      layout_, rows.size(),
      [&](std::size_t j, std::size_t begin, std::span<double> out) {
        for (std::size_t i = 0; i < out.size(); ++i)
          out[i] = dense_of(rows[begin + i])[j * kStride];
      },
      [&](std::size_t feature, std::size_t begin, std::span<std::int32_t> out) {
        for (std::size_t i = 0; i < out.size(); ++i) {
          const std::size_t column = categories_of(rows[begin + i])[feature];
          out[i] = column == columns() ? -1 : static_cast<std::int32_t>(column - starts[feature]);
        }
      });
  return taken.with_groups(evenhand::take(groups(), rows)).shifted(shift_);
}

void Design::read_row(std::size_t row, std::vector<std::pair<std::size_t, double>>& entries) const {
  entries.clear();
  for (const std::size_t column : std::span(categories_of(row), features())) {
    if (column < columns()) entries.emplace_back(column, 1.0);
  }
  for (std::size_t j = 0; j < layout_.dense; ++j) {
    entries.emplace_back(first_dense_ + j, dense_of(row)[j * kStride]);
  }
  if (!shift_) return;
  const auto stored = std::exchange(entries, {});
  const Values shift = shift_->column(groups()[row]);
  for (std::size_t column = 0; column < columns(); ++column)
    entries.emplace_back(column, -shift[column]);
  for (const auto& [column, value] : stored) entries[column].second += value;
}

Vector Design::extended(Values coefficients) const {
  Vector all(coefficients.begin(), coefficients.end());
  all.push_back(0);
  for (std::size_t group = 0; shift_ && group < shift_->columns(); ++group) {
    all.push_back(-dot(shift_->column(group), coefficients));
  }
  return all;
}

void Design::score_tile(std::size_t tile, const Vector& extended, double* scores) const {
  const std::size_t count = rows_in(tile);
  kernels::combine({tile_start(tile), kStride, layout_.dense}, extended.data() + first_dense_,
                   kernels::padded(count), scores);
  const std::size_t width = features();
  const std::uint16_t* categories = categories_of(tile * kTileRows);
  for (std::size_t feature = 0; feature < width; ++feature) {
    for (std::size_t i = 0; i < count; ++i) scores[i] += extended[categories[i * width + feature]];
  }
  if (!shift_) return;
  const double* offsets = extended.data() + columns() + 1;
  const Codes group = groups().subspan(tile * kTileRows);
  for (std::size_t i = 0; i < count; ++i) scores[i] += offsets[group[i]];
}

Buffer<double> Design::times(Values coefficients) const {
  const Vector all = extended(coefficients);
  Buffer<double> scores(kernels::padded(rows_));
  Partition(tiles(), 32).run([&](std::size_t, std::size_t first, std::size_t end) {
    for (std::size_t tile = first; tile < end; ++tile) {
      score_tile(tile, all, scores.data() + tile * kTileRows);
    }
  });
  scores.resize(rows_);
  return scores;
}

Vector Design::sum_over_tiles(
    std::size_t size, const std::function<void(std::size_t, std::size_t, double*)>& add) const {
  // Blocks are long enough that their own sums cost little to clear and to merge.
  const std::size_t tile_work = kTileRows * (layout_.dense + features());
  const Partition blocks(tiles(), std::max<std::size_t>(16, 8 * size / tile_work), 32);
  std::vector<Vector> sums(blocks.count());
  blocks.run([&](std::size_t block, std::size_t first, std::size_t end) {
    sums[block].resize(size);
    add(first, end, sums[block].data());
  });
  for (std::size_t block = 1; block < sums.size(); ++block) add_scaled(sums[0], 1, sums[block]);
  return std::move(sums[0]);
}

double Design::sweep(Values coefficients, const RowLoss& loss, std::span<double> gradient) const {
  const Vector all = extended(coefficients);
  const std::size_t width = features();
  // The sums are laid out as `all` is, with the loss at the end.
  const Vector sums =
      sum_over_tiles(all.size() + 1, [&](std::size_t first, std::size_t end, double* sum) {
        alignas(64) std::array<double, kTileRows> scores;
        alignas(64) std::array<double, kTileRows> slopes;
        for (std::size_t tile = first; tile < end; ++tile) {
          const std::size_t begin = tile * kTileRows;
          const std::size_t count = rows_in(tile);
          score_tile(tile, all, scores.data());
          sum[all.size()] += loss(begin, kernels::padded(count), scores.data(), slopes.data());
          kernels::add_dots({tile_start(tile), kStride, layout_.dense}, slopes.data(),
                            kernels::padded(count), sum + first_dense_);
          const std::uint16_t* categories = categories_of(begin);
          for (std::size_t i = 0; width > 0 && i < count; ++i) {
            const double slope = slopes[i];
            for (std::size_t feature = 0; feature < width; ++feature) sum[*categories++] += slope;
          }
          for (std::size_t i = 0; shift_ && i < count; ++i) {
            sum[columns() + 1 + (*groups_)[begin + i]] += slopes[i];
          }
        }
      });
  std::copy_n(sums.begin(), columns(), gradient.begin());
  for (std::size_t group = 0; shift_ && group < shift_->columns(); ++group) {
    add_scaled(gradient, -sums[columns() + 1 + group], shift_->column(group));
  }
  return sums.back();
}

}  // namespace evenhand
