#pragma once

#include <string>
#include <vector>

#include "evenhand/data/groups.hpp"

namespace evenhand {

/// A column as a few codes: numbers are cut near their quantiles, and words are kept.
struct Binned {
  std::string name;
  Buffer<std::int32_t> codes;
  /// For words.
  std::vector<Level> levels;
  /// For numbers: each bin after the first starts at an edge, and the last code means missing.
  std::vector<double> edges;
  bool ordered = false;
  /// Whether each bin holds a single number; the first then holds `least`.
  bool exact = false;
  double least = 0;

  std::size_t size() const { return ordered ? edges.size() + 2 : levels.size(); }
  /// The codes from `first` to `last` in words: "Age 25 to <35", "Course = Nursing".
  std::string describe(std::size_t first, std::size_t last, const Names& names) const;
};

/// A number that alone fills a bin's share of the rows gets a bin to itself.
Binned bin_column(const Column& column, std::size_t most_bins);

}  // namespace evenhand
