#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "evenhand/base/buffer.hpp"

namespace evenhand {

/// One value of a column of words.
struct Level {
  /// As first written in the file, trimmed; but a date has one spelling. Empty for a missing cell.
  std::string text;
  /// Equal for all spellings of the value; see `value_key`. Empty for a missing cell.
  std::string key;
  /// If `text` is a value label, the key of the code that it names.
  std::string code;

  bool missing() const { return key.empty(); }
};

/// How the numbers of a column were written. All is unset for those that were stored as numbers.
struct NumberStyle {
  /// Whether any cell showed a decimal comma, and whether any had a mark between thousands.
  bool decimal_comma = false;
  bool thousands = false;
  /// Whether any had a percent sign, and if so whether any lacked it.
  bool percent = false;
  bool mixed = false;
  /// They are the seconds of durations, or of times of day.
  bool durations = false;

  /// Learns from a cell that was read as `number`. It leaves `mixed` to the caller.
  void note(std::string_view cell, double number);
  void add(const NumberStyle& more);
};

/// Numbers, or words coded as positions in `levels`.
struct Column {
  std::string name;
  bool numeric = false;
  /// NaN where the cell is missing.
  Buffer<double> numbers;
  Buffer<std::int32_t> codes;
  std::vector<Level> levels;
  NumberStyle style;

  std::size_t size() const { return numeric ? numbers.size() : codes.size(); }
  /// The selected rows, with all the levels.
  Column take(const Rows& rows) const;
  /// Turns words into numbers, given the number of each level.
  void become_numbers(const std::vector<double>& values);
};

/// People's identifiers, exactly as written: whole numbers if the source stores them so, or text.
struct Identifiers {
  /// Empty when there is no identifier.
  std::string name;
  bool whole_numbers = false;
  Buffer<std::int64_t> numbers;
  /// The text of row i ends at `ends[i]` in `letters`; a missing cell is empty.
  std::string letters;
  Buffer<std::uint64_t> ends;

  std::size_t size() const { return whole_numbers ? numbers.size() : ends.size(); }
  void push_back(std::string_view id) {
    letters += id;
    ends.push_back(letters.size());
  }
  std::string text(std::size_t row) const;
  /// The same for all spellings of one id: `1000.0` and `1e+03` are `1000`.
  std::string key(std::size_t row) const;
  Identifiers take(const Rows& rows) const;
  void append(const Identifiers& more);
};

/// Whether a cell says "no value" in a column of numbers: empty, `NA`, `N/A`, `?`, `null` and
/// the like, in any letter case.
bool means_missing(std::string_view text);

/// What spellings of one value have in common. Letter case, spacing and a closing full stop do
/// not count; `1`, `1.0` and `TRUE` agree, as do the forms of a date; the codes `1.1` and `1.10`
/// differ. `number` is the text's value where the source reads it in a form of its own, as `1,0`.
std::string value_key(std::string_view text, std::optional<double> number = std::nullopt);

/// The position of the level that a user wrote as `text`, which may be the code of a label.
std::optional<std::int32_t> find_level(const std::vector<Level>& levels, std::string_view text);

/// The order in which levels are listed: numbers by size, then words, then the missing one.
bool comes_before(const Level& left, const Level& right);

std::vector<std::string> level_texts(const std::vector<Level>& levels);

/// Gives each distinct key one code, in order of arrival.
class LevelIndex {
 public:
  std::int32_t code(const Level& level);
  const std::vector<Level>& levels() const { return levels_; }

 private:
  std::unordered_map<std::string, std::int32_t> codes_;
  std::vector<Level> levels_;
};

/// Replaces each code c by `new_codes[c]`.
void recode(Buffer<std::int32_t>& codes, const std::vector<std::int32_t>& new_codes);

/// Puts a whole column of words in its final form: levels that no row has are dropped and the
/// rest sorted. If all its values are numbers or dates, `NA` and the like become the missing level.
void settle_levels(Column& column);

}  // namespace evenhand
