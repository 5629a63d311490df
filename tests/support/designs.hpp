#pragma once

#include <vector>

#include "evenhand/base/random.hpp"
#include "evenhand/models/linear/design.hpp"

namespace evenhand::testing_support {

/// A seeded design, and the same matrix written out row by row.
struct KnownDesign {
  Design design;
  std::vector<Vector> rows;
};

inline KnownDesign random_design(const DesignLayout& layout, std::size_t count, Random& random) {
  std::vector<Vector> rows(count, Vector(layout.columns()));
  std::vector<std::vector<std::int32_t>> levels(count);
  for (std::size_t row = 0; row < count; ++row) {
    std::size_t start = 0;
    for (const std::size_t size : layout.category_sizes) {
      rows[row][start + levels[row].emplace_back(random.below(size))] = 1;
      start += size;
    }
    for (; start < layout.columns(); ++start) rows[row][start] = random.normal();
    rows[row].back() = 1;
  }
  const Design design(
      layout, count,
      [&](std::size_t j, std::size_t begin, std::span<double> out) {
        for (double& value : out) value = rows[begin++][layout.first_dense() + j];
      },
      [&](std::size_t feature, std::size_t begin, std::span<std::int32_t> out) {
        for (auto& level : out) level = levels[begin++][feature];
      });
  return {design, rows};
}

inline Vector random_vector(std::size_t size, Random& random, double least = -1) {
  Vector values(size);
  for (double& value : values) value = least + 2 * random.uniform();
  return values;
}

inline Buffer<std::int32_t> random_codes(std::size_t size, std::size_t count, Random& random) {
  Buffer<std::int32_t> codes(size);
  for (std::size_t row = 0; row < size; ++row) codes[row] = row < count ? row : random.below(count);
  return codes;
}

}  // namespace evenhand::testing_support
