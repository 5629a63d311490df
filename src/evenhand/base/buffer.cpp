#include "evenhand/base/buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

namespace evenhand {

void* allocate_aligned(std::size_t bytes) {
  constexpr std::size_t kCacheLine = 64;
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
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
