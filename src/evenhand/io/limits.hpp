#pragma once

#include <cstddef>

/// What a file may hold. docs/input.md states these.
namespace evenhand::io {

inline constexpr std::size_t kMebibyte = std::size_t{1} << 20;

inline constexpr std::size_t kMostColumns = 20'000;
inline constexpr std::size_t kLongestCell = kMebibyte;
inline constexpr std::size_t kLongestRow = 16 * kMebibyte;
/// The header is looked for among this many rows that are not empty lines.
inline constexpr std::size_t kHeaderRows = 100;

/// The size to which compressed data may unpack.
constexpr std::size_t most_unpacked(std::size_t packed) { return 256 * kMebibyte + 200 * packed; }

}  // namespace evenhand::io
