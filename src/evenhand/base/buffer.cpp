#include "evenhand/base/buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <mutex>

namespace evenhand {

namespace {

constexpr std::size_t kSmallestKept = std::size_t{64} << 10;
constexpr std::size_t kMostKept = std::size_t{192} << 20;

// Sizes are rounded up to one of four steps in each doubling, so that like requests match.
std::size_t block_size(std::size_t bytes) {
  const std::size_t step = std::bit_floor(bytes) / 4;
  return (bytes + step - 1) / step * step;
}

struct SpareBlock {
  void* memory;
  std::size_t size;
};

// The newest last. It has no destructor, so buffers may be freed at any time during exit.
struct {
  std::mutex guard;
  std::array<SpareBlock, 512> blocks;
  std::size_t count;
  std::size_t bytes;

  void* remove(std::size_t at) {
    const SpareBlock block = blocks[at];
    std::copy(blocks.begin() + at + 1, blocks.begin() + count--, blocks.begin() + at);
    bytes -= block.size;
    return block.memory;
  }
} spare;

}  // namespace

void* allocate_aligned(std::size_t bytes) {
  constexpr std::size_t kCacheLine = 64;
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  if (bytes >= kSmallestKept) {
    bytes = block_size(bytes);
    const std::scoped_lock lock(spare.guard);
    for (std::size_t at = spare.count; at-- > 0;) {
      if (spare.blocks[at].size == bytes) return spare.remove(at);
    }
  }
  const bool large = bytes >= kHugePage;
  void* memory = nullptr;
  if (posix_memalign(&memory, large ? kHugePage : kCacheLine, std::max(bytes, kCacheLine)) != 0) {
    throw std::bad_alloc();
  }
#ifdef MADV_HUGEPAGE
  if (large) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

void free_aligned(void* memory, std::size_t bytes) noexcept {
#ifdef __SANITIZE_ADDRESS__
  bytes = 0;  // a block that is kept would hide its use after being freed
#endif
  if (bytes < kSmallestKept || block_size(bytes) > kMostKept / 2) {
    std::free(memory);
    return;
  }
  const std::scoped_lock lock(spare.guard);
  spare.bytes += block_size(bytes);
  while (spare.count == spare.blocks.size() || spare.bytes > kMostKept) std::free(spare.remove(0));
  spare.blocks[spare.count++] = {memory, block_size(bytes)};
}

void release_spare_memory() noexcept {
  const std::scoped_lock lock(spare.guard);
  while (spare.count > 0) std::free(spare.remove(spare.count - 1));
}

std::vector<Rows> rows_by_code(const Rows& rows, Codes codes, std::size_t count) {
  if (codes.empty() && count <= 1) return std::vector<Rows>(1, rows);
  std::vector<std::size_t> sizes(count);
  for (const auto row : rows) ++sizes[codes[row]];
  std::vector<Rows> parts(count);
  std::vector<std::uint32_t*> next(count);
  for (std::size_t code = 0; code < count; ++code) {
    parts[code].resize(sizes[code]);
    next[code] = parts[code].data();
  }
  for (const auto row : rows) *next[codes[row]]++ = row;
  return parts;
}

}  // namespace evenhand
