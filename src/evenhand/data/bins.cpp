#include "evenhand/data/bins.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "evenhand/base/sort.hpp"
#include "evenhand/base/text.hpp"

namespace evenhand {

std::string Binned::describe(std::size_t first, std::size_t last, const Names& names) const {
  if (!ordered) return fmt::format("{} = {}", name, names.of(name, levels[first]));
  if (first == edges.size() + 1) return fmt::format("{} = (missing)", name);
  if (exact && first == last) {
    const std::string text = number_text(first == 0 ? least : edges[first - 1]);
    return fmt::format("{} = {}", name, names.of(name, {text, text}));
  }
  if (first == 0 && last == edges.size()) return fmt::format("{} is not missing", name);
  if (first == 0) return fmt::format("{} < {}", name, edges[last]);
  if (last == edges.size()) return fmt::format("{} >= {}", name, edges[first - 1]);
  return fmt::format("{} {} to <{}", name, edges[first - 1], edges[last]);
}

Binned bin_column(const Column& column, std::size_t most_bins) {
  if (!column.numeric) return {column.name, column.codes, column.levels};
  Buffer<double> sorted = column.numbers;
  std::erase_if(sorted, [](double number) { return std::isnan(number); });
  sort_ascending(sorted);

  std::vector<std::size_t> starts;  // of each run of equal numbers
  for (std::size_t at = 0; at < sorted.size(); ++at) {
    if (at == 0 || sorted[at] != sorted[at - 1]) starts.push_back(at);
  }
  Binned binned{
      column.name, {}, {}, {}, true, starts.size() <= most_bins, sorted.empty() ? 0 : sorted[0]};
  starts.push_back(sorted.size());
  const std::size_t share = (sorted.size() + most_bins - 1) / most_bins;
  std::size_t bin_start = 0;
  for (std::size_t run = 1; run + 1 < starts.size(); ++run) {
    if (binned.exact || starts[run] - bin_start >= share ||
        starts[run + 1] - starts[run] >= share) {
      bin_start = starts[run];
      binned.edges.push_back(sorted[bin_start]);
    }
  }
  binned.codes.resize(column.size());
  for (std::size_t row = 0; row < column.size(); ++row) {
    binned.codes[row] = band_of(column.numbers[row], binned.edges);
  }
  return binned;
}

}  // namespace evenhand
