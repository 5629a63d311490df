#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "evenhand/data/column.hpp"

/// Which texts are the same value.
namespace evenhand {

/// The level of a trimmed cell. A date, a time or a duration gets its one spelling.
Level level_of(std::string_view text, std::optional<double> number = std::nullopt);

/// The key that a model of format 1 knows a value by. Unlike `value_key`, it takes a date for a
/// word, and anything that parses as a number for that number.
std::string plain_key(std::string_view text, std::optional<double> number = std::nullopt);

/// Finds values among a model's levels, though the file that trained it may have spelt them
/// otherwise: a date in another form, `0.50` for `0.5`, or a code for its label.
class LevelFinder {
 public:
  explicit LevelFinder(const std::vector<Level>& levels);

  /// For each of a column's levels, the position of the one that stands for it, or -1. Throws if
  /// they could be either labels or codes, as with the labels 0, 1, 2 for the codes 1, 2, 3.
  std::vector<std::int32_t> find(const std::vector<Level>& levels, const std::string& column) const;

 private:
  using Positions = std::unordered_map<std::string, std::int32_t>;

  Positions by_key_;
  Positions by_loose_key_;
  Positions labelled_by_code_;
  Positions unlabelled_by_key_;
};

}  // namespace evenhand
