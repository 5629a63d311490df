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
  /// `complete` says that training saw no other values. Otherwise `1.10` may be a code of its own.
  LevelFinder(const std::vector<Level>& levels, bool complete);

  /// The position of the level that stands for `level`, or -1.
  std::int32_t find(const Level& level) const;

 private:
  using Positions = std::unordered_map<std::string, std::int32_t>;

  std::string loose_key(const Level& level) const;

  bool complete_;
  Positions by_key_;
  Positions by_loose_key_;
  Positions labelled_by_code_;
  Positions unlabelled_by_key_;
};

}  // namespace evenhand
