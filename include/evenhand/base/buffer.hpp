#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <new>
#include <span>
#include <utility>
#include <vector>

#include "evenhand/base/parallel.hpp"

namespace evenhand {

/// Memory aligned for the widest vector registers. Large blocks ask for huge pages, and are kept
/// for reuse when freed: a fresh page from the system costs more than a pass over it. Without that,
/// fitting 1M rows of 100 columns from Python took about 15% longer.
void* allocate_aligned(std::size_t bytes);
void free_aligned(void* memory, std::size_t bytes) noexcept;
/// Gives the blocks that are kept for reuse back to the system.
void release_spare_memory() noexcept;

template <class T>
struct BufferAllocator {
  using value_type = T;
  BufferAllocator() = default;
  template <class U>
  explicit BufferAllocator(const BufferAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_aligned(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t count) noexcept {
    free_aligned(memory, count * sizeof(T));
  }
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  bool operator==(const BufferAllocator&) const = default;
};

/// A vector with an entry for each row. `Buffer<T>(n)` and `resize(n)` leave entries
/// uninitialised, so that pages are first touched by the threads that fill them.
template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

using Values = std::span<const double>;
using Codes = std::span<const std::int32_t>;

/// A selection of rows, by position.
using Rows = Buffer<std::uint32_t>;

inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Weights and counts are held as empty buffers when they are all 1.
inline double or_one(Values values, std::size_t row) { return values.empty() ? 1.0 : values[row]; }

inline Rows all_rows(std::size_t count) {
  Rows rows(count);
  for (std::size_t row = 0; row < count; ++row) rows[row] = static_cast<std::uint32_t>(row);
  return rows;
}

template <class Predicate>
Rows rows_where(std::size_t count, const Predicate& keep) {
  Rows rows(count);
  std::size_t kept = 0;
  for (std::size_t row = 0; row < count; ++row) {
    rows[kept] = static_cast<std::uint32_t>(row);
    kept += keep(row) ? 1 : 0;
  }
  rows.resize(kept);
  return rows;
}

/// Those of the first `count` rows that are not among `rows`.
inline Rows other_rows(const Rows& rows, std::size_t count) {
  std::vector<bool> among(count);
  for (const auto row : rows) among[row] = true;
  return rows_where(count, [&](std::size_t row) { return !among[row]; });
}

/// The selected entries. An empty buffer stands for an absent column, and stays empty.
template <class Container>
Buffer<typename Container::value_type> take(const Container& values, const Rows& rows) {
  if (values.empty()) return {};
  Buffer<typename Container::value_type> taken(rows.size());
  const auto copy = [&](std::size_t, std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) taken[i] = values[rows[i]];
  };
  constexpr std::size_t kWorthAThread = 65536;
  if (rows.size() < 2 * kWorthAThread) {
    copy(0, 0, rows.size());
  } else {
    Partition(rows.size(), kWorthAThread).run(copy);
  }
  return taken;
}

template <class T>
void append(Buffer<T>& values, const Buffer<T>& more) {
  const std::size_t before = values.size();
  values.resize(before + more.size());
  std::copy(more.begin(), more.end(), values.begin() + before);
}

/// For each code below `count`, the entries of `rows` that carry it, in their order.
/// With no codes, all of them form one part.
std::vector<Rows> rows_by_code(const Rows& rows, Codes codes, std::size_t count);

}  // namespace evenhand
