#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "evenhand/data/cohort.hpp"
#include "evenhand/metrics/costs.hpp"

namespace evenhand {

/// Some people: how many, their total weight, and the total of their squared weights.
struct Amount {
  double people = 0;
  double weight = 0;
  double squares = 0;

  static Amount of(const RowWeights& row_weights, std::size_t row) {
    return {or_one(row_weights.people, row), or_one(row_weights.weight, row),
            row_weights.square(row)};
  }
  void add(const Amount& other, double share = 1) {
    people += share * other.people;
    weight += share * other.weight;
    squares += share * other.squares;
  }
  /// Kish's effective size.
  double effective() const { return weight / squares * weight; }
};

/// A cell of the confusion table is 2·label + decision, and a set of cells is a bit mask.
enum Cell : unsigned { kTn, kFp, kFn, kTp };
using Cells = unsigned;
template <class... Each>
constexpr Cells cells(Each... each) {
  return ((1U << each) | ...);
}
inline constexpr Cells kEveryone = cells(kTn, kFp, kFn, kTp);
inline constexpr Cells kPositives = cells(kFn, kTp);
inline constexpr Cells kNegatives = cells(kTn, kFp);
inline constexpr Cells kSelected = cells(kFp, kTp);
inline constexpr Cells kUnselected = cells(kTn, kFn);

/// The share of the people in `among` who are in `hits`.
struct Rate {
  std::string_view name;
  Cells hits;
  Cells among;

  Rate complement() const { return {name, among & ~hits, among}; }
};

inline constexpr Rate kBaseRate{"base_rate", kPositives, kEveryone};
inline constexpr Rate kSelectionRate{"selection_rate", kSelected, kEveryone};
inline constexpr Rate kAccuracy{"accuracy", cells(kTn, kTp), kEveryone};
inline constexpr Rate kTpr{"tpr", cells(kTp), kPositives};
inline constexpr Rate kFpr{"fpr", cells(kFp), kNegatives};
inline constexpr Rate kTnr{"tnr", cells(kTn), kNegatives};
inline constexpr Rate kFnr{"fnr", cells(kFn), kPositives};
inline constexpr Rate kPpv{"ppv", cells(kTp), kSelected};
inline constexpr Rate kNpv{"npv", cells(kTn), kUnselected};

struct Confusion {
  std::array<Amount, 4> by_cell;

  Amount in(Cells set) const;
  void add(const Confusion& other);
  /// NaN if nobody is in the denominator.
  double rate(const Rate& rate) const { return in(rate.hits).weight / in(rate.among).weight; }
};

Confusion merged(const std::vector<Confusion>& tables);

/// One table for each code below `count`. `selected` is the share of each row that gets the
/// positive decision. Codes, labels and shares that are not given count as 0.
std::vector<Confusion> tally_decisions(std::size_t rows, Codes codes, std::size_t count,
                                       Values labels, Values selected,
                                       const RowWeights& row_weights);

/// For each code, one table for each class against the rest.
std::vector<std::vector<Confusion>> tally_classes(Codes codes, std::size_t count, Values labels,
                                                  Values predictions, std::size_t classes,
                                                  const RowWeights& row_weights);

/// What a weighted mean and its standard error need. Values are held relative to the first one,
/// so that a large mean does not drown a small spread.
class MeanTally {
 public:
  void add(double value, const Amount& amount) {
    if (amount_.weight == 0) origin_ = value;
    const double offset = value - origin_;
    amount_.add(amount);
    sum_ += amount.weight * offset;
    first_ += amount.squares * offset;
    second_ += amount.squares * offset * offset;
  }
  /// Adds a value for each row of `row_weights`.
  void add_all(Values values, const RowWeights& row_weights);

  /// All that a tally holds: people, weight, squared weights, origin and the three sums.
  using Sums = std::array<double, 7>;
  Sums sums() const {
    return {amount_.people, amount_.weight, amount_.squares, origin_, sum_, first_, second_};
  }
  /// Adds the people of another tally.
  void merge(const Sums& other);

  const Amount& amount() const { return amount_; }
  double mean() const { return origin_ + sum_ / amount_.weight; }
  /// The linearised variance of the mean, with Bessel's correction. Infinite for one person.
  double variance_of_mean() const;

 private:
  Amount amount_;
  double origin_ = 0;
  double sum_ = 0;
  /// Of squared weight times the value, and times its square.
  double first_ = 0;
  double second_ = 0;
};

}  // namespace evenhand
