#include "evenhand/analyses/row_sketch.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

#include "evenhand/base/random.hpp"
#include "evenhand/base/text.hpp"

namespace evenhand {

namespace {

constexpr std::size_t kMostSums = 512;
constexpr std::size_t kLeastRowsInASum = 4;
// The sums' own noise is far above that of a sample of this size.
constexpr std::size_t kRowsSketched = 16384;

// The finaliser of SplitMix64.
std::uint64_t mixed(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
  return bits ^ bits >> 31;
}

std::vector<double> signed_sums(const std::vector<std::uint64_t>& distinct, std::size_t count) {
  std::vector<double> sums(count);
  for (const std::uint64_t hash : distinct) sums[(hash >> 1) % count] += (hash & 1U) != 0 ? 1 : -1;
  return sums;
}

}  // namespace

Buffer<std::uint64_t> hash_rows(const Cohort& cohort, const Schema& schema, const Rows& rows) {
  std::vector<const Column*> columns;
  for (const Feature& feature : schema.features()) columns.push_back(&cohort.input(feature.name));
  if (columns.empty()) columns.push_back(&cohort.score);
  std::vector<std::vector<std::uint64_t>> level_hashes;
  for (const Column* column : columns) {
    auto& hashes = level_hashes.emplace_back();
    // Only a whole column shows whether `NA` is missing, and rows are also hashed by the batch.
    for (const Level& level : column->levels)
      hashes.push_back(hash_bytes(means_missing(level.text) ? "" : level.key, 0));
  }
  Buffer<std::uint64_t> hashes(rows.size(), 1);
  Partition(rows.size()).run([&](std::size_t, std::size_t begin, std::size_t end) {
    for (std::size_t at = 0; at < columns.size(); ++at) {
      const Column& column = *columns[at];
      for (std::size_t i = begin; i < end; ++i) {
        std::uint64_t cell = ~std::uint64_t{0};
        if (!column.numeric) {
          cell = level_hashes[at][column.codes[rows[i]]];
        } else if (const double number = column.numbers[rows[i]]; !std::isnan(number)) {
          cell = std::bit_cast<std::uint64_t>(number + 0.0);
        }
        hashes[i] = mixed(hashes[i] + cell);
      }
    }
  });
  return hashes;
}

Buffer<std::uint64_t> with_ids(Buffer<std::uint64_t> hashes, const Identifiers& ids,
                               const Rows& rows) {
  for_each_row(rows.size(),
               [&](std::size_t i) { hashes[i] = hash_bytes(trim(ids.key(rows[i])), hashes[i]); });
  return hashes;
}

RowSketch sketch_rows(const Buffer<std::uint64_t>& hashes, Codes persons, Values people) {
  RowSketch sketch{static_cast<int>(std::bit_width(hashes.size() / kRowsSketched))};
  // Each row's hash, its person, and the people that it stands for. A person's like rows are one.
  std::vector<std::tuple<std::uint64_t, std::size_t, double>> rows;
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    if (!sketch.counts(hashes[row])) continue;
    if (persons.empty()) {
      rows.emplace_back(hashes[row], row, or_one(people, row));
    } else {
      rows.emplace_back(hashes[row], persons[row], 1);
    }
  }
  std::ranges::sort(rows);
  rows.erase(std::ranges::unique(rows).begin(), rows.end());

  std::vector<std::uint64_t> distinct;
  std::vector<double> holders;
  double all = 0;
  for (const auto& [hash, person, count] : rows) {
    if (distinct.empty() || distinct.back() != hash) {
      distinct.push_back(hash);
      holders.push_back(0);
    }
    holders.back() += count;
    all += count;
  }
  const std::size_t count = std::min(kMostSums, distinct.size() / kLeastRowsInASum);
  if (count == 0) return {};
  sketch.distinct = distinct.size();
  sketch.chance = 1 - std::ranges::count(holders, 1.0) / all;
  sketch.sums = signed_sums(distinct, count);
  return sketch;
}

double chance_of_like_neighbour(const Buffer<std::uint64_t>& hashes, Codes persons) {
  double pairs = 0;
  double alike = 0;
  for (std::size_t row = 1; row < hashes.size(); ++row) {
    if (!persons.empty() && persons[row] == persons[row - 1]) continue;
    ++pairs;
    alike += hashes[row] == hashes[row - 1] ? 1 : 0;
  }
  return alike / std::max(1.0, pairs);
}

Overlap find_overlap(const RowSketch& training, std::vector<std::uint64_t> hashes) {
  // In standard errors: new rows are then taken for training rows about once in 700 files.
  constexpr double kClearly = 3;
  std::ranges::sort(hashes);
  hashes.erase(std::ranges::unique(hashes).begin(), hashes.end());
  if (training.sums.empty() || hashes.empty()) return Overlap::cannot_tell;
  const std::vector<double> sums = signed_sums(hashes, training.sums.size());
  double shared = 0;
  for (std::size_t at = 0; at < sums.size(); ++at) shared += sums[at] * training.sums[at];

  // As shares of the file's distinct rows. Which rows are alike by chance is itself random.
  const double size = hashes.size();
  const double chance = training.chance;
  const double of_sketch = (training.distinct / size + chance * chance) / sums.size();
  const double error = std::sqrt(of_sketch + chance * (1 - chance) / size);
  if (shared / size > chance + kClearly * error) return Overlap::training_rows;
  // Only if a file of training rows would have been found out.
  return chance + (kClearly + 2) * error < 1 ? Overlap::new_rows : Overlap::cannot_tell;
}

}  // namespace evenhand
