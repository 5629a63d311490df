#include "evenhand/metrics/label_unit.hpp"

#include <algorithm>

#include "evenhand/base/random.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {

LabelUnit label_unit(Values values, Values weights) {
  constexpr double kRangesBeyond = 10;
  // The fence is so far out that a sample places it well enough.
  constexpr std::size_t kRowsForFence = 4096;
  const Rows sampled = spread_sample(values.size(), kRowsForFence);
  const Quantiles known(take(values, sampled), {}, {});
  const double low = known.at(0.05);
  const double high = known.at(0.95);
  const double reach = kRangesBeyond * (high - low);
  const auto is_tame = [&](std::size_t row) {
    return values[row] >= low - reach && values[row] <= high + reach;
  };
  const Rows tame = rows_where(values.size(), is_tame);
  // If nearly all values are the same, the others are all the spread that there is.
  if (reach == 0 || tame.size() == values.size()) return {moments(values, weights).deviation};
  return {moments(take(values, tame), take(weights, tame)).deviation, values.size() - tame.size(),
          low - reach, high + reach};
}

}  // namespace evenhand
