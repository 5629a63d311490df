#include "evenhand/analyses/units.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace evenhand {
namespace {

// How far from the usual sizes a number must be before it alone suggests other units.
constexpr double kFar = 16;

bool has_size(double number) { return std::abs(number) > 0; }

}  // namespace

Magnitudes learn_magnitudes(Values numbers, Codes persons, const NumberStyle& style,
                            double min_cell) {
  // Each person's largest.
  std::vector<double> sizes;
  std::unordered_map<std::int32_t, std::size_t> places;
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    if (!has_size(numbers[row])) continue;
    const std::size_t at =
        persons.empty() ? sizes.size() : places.emplace(persons[row], sizes.size()).first->second;
    if (at == sizes.size()) sizes.push_back(0);
    sizes[at] = std::max(sizes[at], std::abs(numbers[row]));
  }
  const auto few = static_cast<std::size_t>(std::max(min_cell, 1.0));
  if (sizes.size() < 2 * few) return {.percent = style.percent};
  const auto power_at = [&](std::size_t rank) {
    std::ranges::nth_element(sizes, sizes.begin() + rank);
    return std::exp2(std::clamp(std::ilogb(sizes[rank]), -1000, 1000));
  };
  const double middle = power_at(sizes.size() / 2);
  const double low = power_at(std::max(sizes.size() / 20, few - 1));
  return {std::min(low, middle / kFar), middle, 2 * power_at(sizes.size() - few), style.percent};
}

double count_outsized(const Column& column, const Magnitudes& trained) {
  if (trained.high == 0) return 0;
  return std::ranges::count_if(column.numbers,
                               [most = 2 * trained.high](double x) { return std::abs(x) > most; });
}

void MagnitudeCounts::add(const MagnitudeCounts& more) {
  all += more.all;
  zeros += more.zeros;
  too_small += more.too_small;
  too_large += more.too_large;
  far_too_large += more.far_too_large;
  wrong_sign += more.wrong_sign;
  stray += more.stray;
}

MagnitudeCounts count_magnitudes(const Column& column, const Magnitudes& trained, double limit) {
  // Units belong to a whole column, so a sample shows them.
  constexpr std::size_t kSampled = 512;
  const NumberStyle& style = column.style;
  const bool lacks_sign = trained.percent && (!style.percent || style.mixed);
  // Fractions that a spreadsheet stored, and showed as percentages, are mostly under 2.
  const bool gains_sign = style.percent && !trained.percent && trained.middle >= 2;
  const double high = trained.high > 0 ? trained.high : std::max(limit, 1.0);
  MagnitudeCounts counts;
  if (trained.high == 0 && limit == 0) return counts;
  const std::size_t step = style.mixed ? 1 : column.size() / kSampled + 1;
  for (std::size_t row = 0; row < column.size(); row += step) {
    counts.zeros += column.numbers[row] == 0;
    if (!has_size(column.numbers[row])) continue;
    const double size = std::abs(column.numbers[row]);
    const bool too_large = size > 2 * high;
    ++counts.all;
    counts.too_small += size < trained.low;
    counts.too_large += too_large;
    counts.far_too_large += size > std::max(kFar * high, limit);
    counts.wrong_sign += (lacks_sign && too_large) || (gains_sign && 100 * size <= 2 * high);
    counts.stray += lacks_sign && too_large && style.mixed;
  }
  return counts;
}

Units compare_units(const MagnitudeCounts& counts) {
  constexpr double kRowsToTell = 10;
  constexpr double kNearlyAll = 0.8;
  const auto is_plain = [&](double count) {
    return counts.all >= kRowsToTell && count >= kNearlyAll * counts.all;
  };
  // Among many zeros, one or two numbers are just unusual people.
  const auto is_most = [&](double count) {
    return 2 * count > counts.all && (count >= 3 || count > counts.zeros);
  };
  if (counts.stray > 0 || is_most(counts.wrong_sign)) return Units::percent_sign;
  if (is_plain(counts.too_large) || is_most(counts.far_too_large)) return Units::larger;
  return is_plain(counts.too_small) ? Units::smaller : Units::alike;
}

}  // namespace evenhand
