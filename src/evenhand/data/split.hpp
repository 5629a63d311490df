#pragma once

#include <cstdint>
#include <vector>

#include "evenhand/data/column.hpp"

namespace evenhand {

/// Both in rising order.
struct Split {
  Rows train;
  Rows test;
};

/// Each row's person, numbered in order of first appearance. Rows that share an identifier are
/// one person, and a row without one is a person alone. Empty if no identifier is repeated.
Buffer<std::int32_t> number_people(const Identifiers& ids);

/// The rows of scikit-learn's `train_test_split(test_size, random_state=seed)`. With `people`,
/// the same draw is made among people, and each one's rows stay together.
Split split_rows(std::size_t rows, double test_size, std::uint32_t seed, Codes people);

/// Splits positions 0 to `strata.size()` - 1 into `count` folds, each held out once. People are
/// shuffled and then dealt stratum by stratum, so that every fold gets its share of a small group.
std::vector<Split> make_folds(Codes strata, Codes people, std::size_t count, std::uint64_t seed);

/// Renumbers codes in order of first appearance, and returns the old code of each new one.
/// Work that follows this order cannot depend on how values are spelt.
std::vector<std::int32_t> renumber_by_appearance(Buffer<std::int32_t>& codes);

}  // namespace evenhand
