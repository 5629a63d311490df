#pragma once

#include <cstddef>
#include <map>
#include <vector>

namespace evenhand {

/// Decides which totals over the cells of a table may be published. A reader can add and subtract
/// published totals at will, so what is known is their linear span; a total is refused if it would
/// put into that span a set of cells with fewer than `least` people.
class DisclosureGuard {
 public:
  /// `people` is the size of each cell. The total of all cells counts as published.
  DisclosureGuard(const std::vector<double>& people, double least);

  /// Publishes the total of these cells if that is safe, and says whether it did. The search for a
  /// small set is cut short in a large sparse table, and `if_unsettled` is then the answer.
  bool publish(const std::vector<std::size_t>& cells, bool if_unsettled);

 private:
  struct Entry {
    std::size_t cell;
    double times;
  };
  /// A combination of cells, in rising order of cell.
  using Combination = std::vector<Entry>;
  /// The span in reduced echelon form, by pivot: each row is 1 at its own pivot and 0 at the
  /// others.
  using Basis = std::map<std::size_t, Combination>;
  enum class Search { safe, unsafe, unsettled };

  static double times_in(const Combination& combination, std::size_t cell);
  Combination plus(const Combination& one, double times, const Combination& other);
  Search seek_small_set(const Basis& changed);

  double least_;
  /// Cells are renumbered from the most people to the fewest.
  std::vector<std::size_t> rank_;
  std::vector<double> people_;
  Basis basis_;
  /// Entries read so far, which bounds the time spent.
  std::size_t work_ = 0;
};

}  // namespace evenhand
