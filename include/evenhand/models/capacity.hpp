#pragma once

#include <string>
#include <string_view>

namespace evenhand {

struct RowWeights;

/// A number of places, or a percentage of the people.
struct Capacity {
  double amount = 0;
  bool percent = false;
  /// If above 0, `amount` places are meant for this many people, and a part gets its share.
  double among = 0;

  /// Reads "150" or "15%".
  static Capacity parse(std::string_view text);
  std::string text() const;

  /// Rounded down, and at most `people`.
  double places(double people) const;
  /// The weight that fills the places. Sampling weights count relative to their mean.
  double room(const RowWeights& row_weights, std::size_t rows) const;

  bool operator==(const Capacity&) const = default;
};

}  // namespace evenhand
