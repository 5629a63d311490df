#pragma once

#include <cstdint>
#include <vector>

#include "evenhand/data/cohort.hpp"
#include "evenhand/data/schema.hpp"

/// Tells whether a file holds a model's training rows, without the model's holding any.
namespace evenhand {

/// A count sketch (Charikar, Chen and Farach-Colton 2002): each distinct row adds 1 or -1 to one
/// sum, both chosen by its hash. The product of two sketches estimates the rows that they share.
/// Each sum has several rows in it, so it cannot show whether one person is among them.
struct RowSketch {
  /// Only hashes that start with so many zero bits count, which bounds the work.
  int zero_bits = 0;
  double distinct = 0;
  /// The chance that a new person's row equals some training row, by Good and Turing's estimate.
  double chance = 0;
  /// Empty if there is no sketch.
  std::vector<double> sums;

  bool counts(std::uint64_t hash) const { return zero_bits == 0 || hash >> (64 - zero_bits) == 0; }
};

/// A hash of each selected row's features, or of its score if there are none. Saved sketches
/// depend on it, so it must never change.
Buffer<std::uint64_t> hash_rows(const Cohort& cohort, const Schema& schema, const Rows& rows);
/// The same rows' hashes, each with its id. Ids are then what tells people apart.
Buffer<std::uint64_t> with_ids(Buffer<std::uint64_t> hashes, const Identifiers& ids,
                               const Rows& rows);

/// `persons` is as in `Population`.
RowSketch sketch_rows(const Buffer<std::uint64_t>& hashes, Codes persons, Values people);

/// How often a row equals the one before it, of another person. Two files that both number their
/// rows give one id to different people, who are alike about as often.
double chance_of_like_neighbour(const Buffer<std::uint64_t>& hashes, Codes persons);

enum class Overlap { cannot_tell, new_rows, training_rows };

/// `hashes` are those of another file that the sketch `counts`.
Overlap find_overlap(const RowSketch& training, std::vector<std::uint64_t> hashes);

}  // namespace evenhand
