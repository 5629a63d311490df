#include "evenhand/base/random.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <boost/random/binomial_distribution.hpp>
#include <boost/random/mersenne_twister.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_int_distribution.hpp>
#include <cmath>

namespace evenhand {
namespace {

std::uint64_t hash_word(std::uint64_t word, std::uint64_t seed) {
  return XXH3_64bits_withSeed(&word, sizeof word, seed);
}

double log_choose(double n, double k) {
  int sign = 0;
  return lgamma_r(n + 1, &sign) - lgamma_r(k + 1, &sign) - lgamma_r(n - k + 1, &sign);
}

}  // namespace

std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::uint64_t hash_number(double number, std::uint64_t seed) {
  // Adding zero turns -0 into 0.
  return hash_word(std::bit_cast<std::uint64_t>(std::isnan(number) ? kMissing : number + 0.0),
                   seed);
}

Random::Random(std::uint64_t seed, std::string_view task, std::uint64_t index)
    : key_(hash_word(index, hash_bytes(task, seed))) {}

Random::result_type Random::operator()() { return hash_word(counter_++, key_); }

double Random::uniform() { return unit_interval((*this)()); }

double Random::normal() { return boost::random::normal_distribution<double>()(*this); }

std::uint64_t Random::below(std::uint64_t bound) {
  return boost::random::uniform_int_distribution<std::uint64_t>(0, bound - 1)(*this);
}

std::int64_t Random::binomial(std::int64_t trials, double chance) {
  return boost::random::binomial_distribution<std::int64_t>(trials, chance)(*this);
}

// Inversion, walking out from the mode, so that the cost follows the standard deviation.
std::int64_t Random::hypergeometric(std::int64_t total, std::int64_t marked, std::int64_t drawn) {
  const double least = std::max<std::int64_t>(0, drawn + marked - total);
  const double most = std::min(marked, drawn);
  if (least == most) return static_cast<std::int64_t>(least);
  const double rest = total - marked;
  const double mode = std::floor((drawn + 1.0) * (marked + 1.0) / (total + 2.0));
  double up = mode;
  double down = mode;
  double chance_up = std::exp(log_choose(marked, mode) + log_choose(rest, drawn - mode) -
                              log_choose(total, drawn));
  double chance_down = chance_up;
  double left = uniform() - chance_up;
  while (left > 0 && chance_up + chance_down > 1e-18) {
    chance_up *= (marked - up) * (drawn - up) / ((up + 1) * (rest - drawn + up + 1));
    if (chance_up > 0) ++up;
    left -= chance_up;
    if (left <= 0) return static_cast<std::int64_t>(up);
    chance_down *= down * (rest - drawn + down) / ((marked - down + 1) * (drawn - down + 1));
    if (chance_down > 0) --down;
    left -= chance_down;
    if (left <= 0) return static_cast<std::int64_t>(down);
  }
  return static_cast<std::int64_t>(mode);
}

Rows spread_sample(std::size_t count, std::size_t most) {
  if (count <= most) return all_rows(count);
  Random random(0, "spread sample");
  Rows rows(most);
  for (std::size_t at = 0; at < most; ++at) {
    const std::size_t begin = at * count / most;
    rows[at] = begin + random.below((at + 1) * count / most - begin);
  }
  return rows;
}

Rows numpy_permutation(std::size_t count, std::uint32_t seed) {
  boost::random::mt19937 twister(seed);
  Rows order = all_rows(count);
  // NumPy shuffles from the top, and draws each position by masking and rejection.
  for (auto last = static_cast<std::uint32_t>(count); last-- > 1;) {
    const std::uint32_t mask = UINT32_MAX >> std::countl_zero(last);
    std::uint32_t other = twister() & mask;
    while (other > last) other = twister() & mask;
    std::swap(order[last], order[other]);
  }
  return order;
}

}  // namespace evenhand
