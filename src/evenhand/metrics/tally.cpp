#include "evenhand/metrics/tally.hpp"

#include <algorithm>

#include "evenhand/base/parallel.hpp"

namespace evenhand {

Amount Confusion::in(Cells set) const {
  Amount sum;
  for (unsigned cell = 0; cell < by_cell.size(); ++cell) {
    if ((set & cells(cell)) != 0) sum.add(by_cell[cell]);
  }
  return sum;
}

void Confusion::add(const Confusion& other) {
  for (unsigned cell = 0; cell < by_cell.size(); ++cell) by_cell[cell].add(other.by_cell[cell]);
}

Confusion merged(const std::vector<Confusion>& tables) {
  Confusion all;
  for (const Confusion& table : tables) all.add(table);
  return all;
}

double Costs::per_person(const Confusion& counts) const {
  return (false_positive * counts.by_cell[kFp].weight +
          false_negative * counts.by_cell[kFn].weight) /
         counts.in(kEveryone).weight;
}

std::vector<Confusion> tally_decisions(std::size_t rows, Codes codes, std::size_t count,
                                       Values labels, Values selected,
                                       const RowWeights& row_weights) {
  const Partition blocks(rows, std::max<std::size_t>(32768, 64 * count), 16);
  std::vector<std::vector<Confusion>> tallies(blocks.count());
  blocks.run([&](std::size_t block, std::size_t begin, std::size_t end) {
    std::vector<Confusion>& tally = tallies[block] = std::vector<Confusion>(count);
    // Most rows are one person with a definite decision, and whole numbers count fastest.
    std::vector<std::uint32_t> plain(4 * count);
    const bool single = row_weights.weight.empty();
    for (std::size_t row = begin; row < end; ++row) {
      const std::size_t code = codes.empty() ? 0 : codes[row];
      const int unselected_cell = labels.empty() ? 0 : 2 * static_cast<int>(labels[row]);
      const double share = selected.empty() ? 0 : selected[row];
      const auto whole = static_cast<int>(share);
      if (single && whole == share) {
        ++plain[4 * code + unselected_cell + whole];
        continue;
      }
      const Amount amount = Amount::of(row_weights, row);
      tally[code].by_cell[unselected_cell].add(amount, 1 - share);
      tally[code].by_cell[unselected_cell + 1].add(amount, share);
    }
    for (std::size_t at = 0; at < plain.size(); ++at)
      tally[at / 4].by_cell[at % 4].add({1, 1, 1}, plain[at]);
  });
  for (std::size_t block = 1; block < tallies.size(); ++block) {
    for (std::size_t code = 0; code < count; ++code) tallies[0][code].add(tallies[block][code]);
  }
  return std::move(tallies[0]);
}

std::vector<std::vector<Confusion>> tally_classes(Codes codes, std::size_t count, Values labels,
                                                  Values predictions, std::size_t classes,
                                                  const RowWeights& row_weights) {
  std::vector<std::vector<Confusion>> tallies(count, std::vector<Confusion>(classes));
  for (std::size_t row = 0; row < std::max(labels.size(), predictions.size()); ++row) {
    const Amount amount = Amount::of(row_weights, row);
    std::vector<Confusion>& tally = tallies[codes.empty() ? 0 : codes[row]];
    for (std::size_t each = 0; each < classes; ++each) {
      const bool is = !labels.empty() && labels[row] == each;
      const bool given = !predictions.empty() && predictions[row] == each;
      tally[each].by_cell[(is ? 2 : 0) + (given ? 1 : 0)].add(amount);
    }
  }
  return tallies;
}

void MeanTally::add_all(Values values, const RowWeights& row_weights) {
  if (!row_weights.weight.empty() || values.empty()) {
    for (std::size_t row = 0; row < values.size(); ++row)
      add(values[row], Amount::of(row_weights, row));
    return;
  }
  if (amount_.weight == 0) origin_ = values[0];
  const std::size_t count = values.size();
  double sum = 0;
  double squares = 0;
#pragma omp simd reduction(+ : sum, squares) simdlen(8)
  for (std::size_t row = 0; row < count; ++row) {
    sum += values[row] - origin_;
    squares += (values[row] - origin_) * (values[row] - origin_);
  }
  amount_.add({1, 1, 1}, count);
  sum_ += sum;
  first_ += sum;
  second_ += squares;
}

void MeanTally::merge(const Sums& other) {
  const auto [people, weight, squares, origin, sum, first, second] = other;
  if (amount_.weight == 0) origin_ = origin;
  const double shift = origin - origin_;
  amount_.add({people, weight, squares});
  sum_ += sum + shift * weight;
  first_ += first + shift * squares;
  second_ += second + shift * (2 * first + shift * squares);
}

double MeanTally::variance_of_mean() const {
  const double size = amount_.effective();
  if (amount_.people <= 1 || size <= 1) return kInfinity;
  const double offset = sum_ / amount_.weight;
  const double spread = second_ - 2 * offset * first_ + offset * offset * amount_.squares;
  return std::max(0.0, spread) / amount_.weight / amount_.weight * size / (size - 1);
}

}  // namespace evenhand
