#pragma once

#include <cstdint>
#include <string_view>

#include "evenhand/base/buffer.hpp"

namespace evenhand {

/// XXH3, whose values are fixed for good: saved models key people's draws with it.
std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed);
std::uint64_t hash_number(double number, std::uint64_t seed);

/// The top 53 bits as a number in [0, 1).
inline double unit_interval(std::uint64_t bits) {
  return static_cast<double>(bits >> 11) * 0x1p-53;
}

/// A stream of variates that depends only on the user's seed and on the task it serves, and is
/// the same with every compiler and standard library.
class Random {
 public:
  Random(std::uint64_t seed, std::string_view task, std::uint64_t index = 0);

  double uniform();
  double normal();
  /// A whole number from 0 to `bound` - 1.
  std::uint64_t below(std::uint64_t bound);
  std::int64_t binomial(std::int64_t trials, double chance);
  /// How many of `marked` things among `total` turn up in `drawn` draws without replacement.
  std::int64_t hypergeometric(std::int64_t total, std::int64_t marked, std::int64_t drawn);

  using result_type = std::uint64_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT64_MAX; }
  result_type operator()();

 private:
  std::uint64_t key_;
  std::uint64_t counter_ = 0;
};

/// At most `most` of `count` rows, rising: one at random from each of as many equal stretches. Rows
/// at even steps would fall in with any pattern of the file.
Rows spread_sample(std::size_t count, std::size_t most);

/// NumPy's `RandomState(seed).permutation(count)`.
Rows numpy_permutation(std::size_t count, std::uint32_t seed);

}  // namespace evenhand
