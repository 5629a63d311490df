#pragma once

#include <set>
#include <string>
#include <vector>

#include "evenhand/base/error.hpp"
#include "evenhand/data/source.hpp"

/// Telling a column of numbers from one of categories, and refusing one that is neither.
namespace evenhand {

/// What a column has held so far.
class CellCensus {
 public:
  CellCensus() = default;
  CellCensus(const Column& column, const Source& source);

  /// `more` comes after the rows so far.
  void add(const CellCensus& more);

  /// At least half of its filled cells are words, and they do not merely stand in for measurements.
  bool categorical() const;

  /// Whether it has so few different numbers that they may be codes.
  bool may_hold_codes() const;

  std::string name;
  std::size_t numbers = 0;
  std::size_t words = 0;
  bool read_as_numbers = false;
  /// The first few different words, in order of arrival.
  std::vector<std::string> some_words;
  std::size_t first_word_row = 0;

 private:
  void add_word(const std::string& word);
  void add_number(double number);

  std::set<double> some_numbers_;
};

/// The refusal of all these columns, each of which has words, at the first word of any. With
/// `training`, a column could be made categorical instead.
RowError stray_words(std::vector<CellCensus> columns, bool training);

}  // namespace evenhand
