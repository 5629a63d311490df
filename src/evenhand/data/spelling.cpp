#include "evenhand/data/spelling.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/temporal.hpp"

namespace evenhand {
namespace {

// Longer codes differ in digits that a double does not hold.
constexpr double kExactBelow = 1e15;

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// Such as `00000e10`. Programs that write a number with an exponent give it a point or a sign.
bool is_code_with_e(std::string_view text) {
  const std::size_t at = text.find_first_of("eE");
  return at != std::string_view::npos && is_digits(text.substr(0, at)) &&
         is_digits(text.substr(at + 1));
}

// The zeros by which `1.10` differs from `1.1`. Those of `1.0` come from a column of floats.
std::string_view closing_zeros(std::string_view text) {
  const std::size_t last = text.find_last_not_of('0');
  const std::size_t mark = text.find_first_of(".,");
  const bool is_decimal =
      mark < last && is_digits(text.substr(0, mark)) && is_digits(text.substr(mark + 1));
  return is_decimal ? text.substr(last + 1) : "";
}

std::string word_key(std::string_view text, std::optional<double> number) {
  if (is_code_with_e(text)) return fold(text);
  std::string key = plain_key(text, number);
  const std::string_view zeros = closing_zeros(text);
  if (!zeros.empty() && key.find_first_not_of("0123456789") == key.rfind('.') && !is_digits(key))
    key += zeros;
  return key;
}

std::string loose_key(const Level& level) {
  if (const auto temporal = parse_temporal(level.text)) return temporal->text();
  return is_code_with_e(level.key) ? level.key : plain_key(level.key);
}

}  // namespace

bool means_missing(std::string_view text) {
  constexpr std::array<std::string_view, 19> kSpellings = {
      "",     "na",   "n/a", "n.a.", "n.a", "#n/a", "#na",     "<na>", "nan",   "-nan",
      "null", "none", "?",   "-",    "--",  ".",    "missing", "\\n",  "#null!"};
  constexpr std::array<std::string_view, 2> kDashes = {"\xE2\x80\x93", "\xE2\x80\x94"};
  text = trim(text);
  if (text.size() > 7) return false;
  if (text == "NaT") return true;  // a missing time in pandas, whereas Nat is a name
  return std::ranges::count(kSpellings, fold(text)) + std::ranges::count(kDashes, text) > 0;
}

std::string plain_key(std::string_view text, std::optional<double> number) {
  std::string key = fold(text);
  if (!number || !std::isfinite(*number)) number = plain_number(key);
  if (number && std::abs(*number) < kExactBelow) return number_text(*number);
  if (key == "true") return "1";
  if (key == "false") return "0";
  if (key.size() > 1 && key.back() == '.') key.pop_back();
  return key;
}

Level level_of(std::string_view text, std::optional<double> number) {
  const auto temporal = parse_temporal(text);
  if (!temporal) return {std::string(text), word_key(text, number)};
  const std::string spelt = temporal->text();
  return {temporal->brief ? std::string(text) : spelt, spelt};
}

std::string value_key(std::string_view text, std::optional<double> number) {
  return level_of(trim(text), number).key;
}

std::string Identifiers::key(std::size_t row) const {
  std::string id = text(row);
  if (id.find_first_of(".+") == std::string::npos) return id;
  const auto number = plain_number(id);
  if (!number || *number != std::floor(*number) || std::abs(*number) >= kExactBelow) return id;
  // `+4930123` is a telephone number, and `007.0` was never a float.
  if (id.starts_with('+') || (id.starts_with('0') && *number != 0)) return id;
  return number_text(*number);
}

LevelFinder::LevelFinder(const std::vector<Level>& levels) {
  for (std::size_t at = 0; at < levels.size(); ++at) {
    const Level& level = levels[at];
    by_key_.emplace(level.key, at);
    by_loose_key_.emplace(loose_key(level), at);
    if (level.code.empty()) {
      unlabelled_by_key_.emplace(level.key, at);
    } else {
      labelled_by_code_.emplace(level.code, at);
    }
  }
}

std::vector<std::int32_t> LevelFinder::find(const std::vector<Level>& levels,
                                            const std::string& column) const {
  const auto among = [](const Positions& positions, const std::string& key) {
    const auto found = positions.find(key);
    return found == positions.end() ? -1 : found->second;
  };
  std::vector<std::int32_t> as_values;
  std::vector<std::int32_t> as_codes;
  bool shows_values = false;
  bool shows_codes = false;
  for (const Level& level : levels) {
    std::int32_t value = among(by_key_, level.key);
    if (value < 0) value = among(by_loose_key_, loose_key(level));
    // Two labels that differ are two values, though they have one code.
    if (value < 0 && !level.code.empty()) value = among(unlabelled_by_key_, level.code);
    // A batch may be too short to show that `NA` in its column means "missing".
    if (value < 0 && means_missing(level.text)) value = among(by_key_, "");
    const std::int32_t code = level.code.empty() ? among(labelled_by_code_, level.key) : -1;
    shows_values = shows_values || (value >= 0 && code < 0 && !means_missing(level.text));
    shows_codes = shows_codes || (code >= 0 && value < 0);
    as_values.push_back(value < 0 ? code : value);
    as_codes.push_back(code < 0 ? value : code);
  }
  if (as_values == as_codes || shows_values != shows_codes)
    return shows_codes ? as_codes : as_values;
  throw InputError(
      "ambiguous_value",
      "Column {} may hold either the codes or the value labels that it had in training, "
      "since some labels are numbers too. Give a file that has its value labels.",
      quote(column));
}

}  // namespace evenhand
