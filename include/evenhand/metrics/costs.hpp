#pragma once

namespace evenhand {

struct Confusion;

/// The price of each kind of error.
struct Costs {
  double false_positive = 1;
  double false_negative = 1;

  /// The mean price for a person; with unit costs, the error rate.
  double per_person(const Confusion& counts) const;

  bool operator==(const Costs&) const = default;
};

}  // namespace evenhand
