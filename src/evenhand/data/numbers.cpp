#include "evenhand/data/numbers.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"

namespace evenhand {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kNarrowSpace = "\u202F";
constexpr std::string_view kMinusSign = "\u2212";

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool parse_exactly(std::string_view text, char mark, double& number) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const char* begin = text.data();
  const char* end = begin + text.size();
  const auto [stop, problem] = fast_float::from_chars_advanced(
      begin, end, number, fast_float::parse_options(fast_float::chars_format::general, mark));
  return problem != std::errc::invalid_argument && stop == end;
}

bool take_front(std::string_view& text, std::string_view part) {
  if (!text.starts_with(part)) return false;
  text.remove_prefix(part.size());
  return true;
}

bool take_back(std::string_view& text, std::string_view part) {
  if (!text.ends_with(part)) return false;
  text.remove_suffix(part.size());
  return true;
}

std::string_view without_spaces(std::string_view text) {
  take_front(text, kNarrowSpace);
  take_back(text, kNarrowSpace);
  return trim(text);
}

bool is_currency(std::string_view text) {
  constexpr std::array<std::string_view, 18> kWritten = {"USD", "EUR", "GBP", "CHF", "CAD", "AUD",
                                                         "JPY", "CNY", "INR", "BRL", "US$", "R$",
                                                         "C$",  "A$",  "kr",  "kr.", "zł",  "Kč"};
  if (std::ranges::count(kWritten, text) > 0) return true;
  if (text.empty() || text.size() > U8_MAX_LENGTH) return false;
  const auto letters = icu::UnicodeString::fromUTF8(text);
  return letters.countChar32() == 1 && u_charType(letters.char32At(0)) == U_CURRENCY_SYMBOL;
}

struct Affixes {
  bool negative = false;
  bool percent = false;
};

// Reads what stands before and after the digits: at most one sign and one unit.
std::optional<Affixes> read_affixes(std::string_view before, std::string_view after) {
  Affixes affixes;
  const auto take_either = [&](std::string_view part) {
    return take_front(before, part) || take_back(before, part);
  };
  before = without_spaces(before);
  if (after.ends_with(')') && take_either("(")) {
    affixes.negative = take_back(after, ")");
  } else if (take_either("-") || take_either(kMinusSign)) {
    affixes.negative = true;
  } else {
    take_either("+");
  }
  before = without_spaces(before);
  after = without_spaces(after);
  if (!before.empty() && !after.empty()) return std::nullopt;
  const std::string_view unit = before.empty() ? after : before;
  affixes.percent = unit == "%";
  if (!unit.empty() && !affixes.percent && !is_currency(unit)) return std::nullopt;
  return affixes;
}

// The number without its thousands separators, if they stand where they should: every three
// digits, or every two before the last three as in India.
std::optional<std::string> ungrouped(std::string_view text, char mark) {
  const std::array<std::string_view, 7> separators = {
      mark == '.' ? "," : ".", " ", "\u00A0", kNarrowSpace, "\u2009", "'", "\u2019"};
  const auto run = [&] { return std::min(text.find_first_not_of(kDigits), text.size()); };
  std::string plain(text.substr(0, run()));
  text.remove_prefix(plain.size());
  const auto* separator =
      std::ranges::find_if(separators, [&](auto each) { return text.starts_with(each); });
  if (separator != separators.end()) {
    if (plain.empty() || plain.size() > 3 || plain.front() == '0') return std::nullopt;
    const bool may_be_indian = *separator == "," && plain.size() < 3;
    std::size_t length = 0;
    while (take_front(text, *separator)) {
      const std::size_t before = std::exchange(length, run());
      if (length != 3 && !(length == 2 && may_be_indian && before != 3)) return std::nullopt;
      plain += text.substr(0, length);
      text.remove_prefix(length);
    }
    if (length != 3) return std::nullopt;
  }
  return plain += text;
}

std::optional<double> read_word(std::string_view cell) {
  if (means_missing(cell)) return kMissing;
  if (cell.size() > std::string_view("-infinity").size()) return std::nullopt;
  const std::string word = fold(cell);
  if (word == "true") return 1;
  if (word == "false") return 0;
  if (word == "inf" || word == "+inf" || word == "infinity") return kInfinity;
  if (word == "-inf" || word == "-infinity") return -kInfinity;
  return std::nullopt;
}

char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

bool has_mark(std::string_view cell) { return cell.find_first_of(".,") != std::string_view::npos; }

// Most cells are short whole numbers.
bool read_digits(std::string_view cell, double& number) {
  if (cell.empty() || cell.size() > 15) return false;
  std::int64_t whole = 0;
  for (const char letter : cell) {
    if (!is_digit(letter)) return false;
    whole = whole * 10 + (letter - '0');
  }
  number = static_cast<double>(whole);
  return true;
}

}  // namespace

std::optional<double> read_number(std::string_view cell, char mark) {
  cell = trim(cell);
  std::string narrowed;
  if (cell.find("\xEF\xBC") != std::string_view::npos)
    cell = narrowed = fold(cell);  // full-width digits
  std::size_t begin = cell.find_first_of(kDigits);
  if (begin == std::string_view::npos) return read_word(cell);
  double number = 0;
  if (parse_exactly(cell, mark, number) && !std::isnan(number)) return number;

  const std::size_t end = cell.find_last_of(kDigits) + 1;
  if (begin > 0 && cell[begin - 1] == mark && !is_currency(cell.substr(0, begin))) --begin;
  const auto affixes = read_affixes(cell.substr(0, begin), cell.substr(end));
  if (!affixes) return std::nullopt;
  auto plain = ungrouped(cell.substr(begin, end - begin), mark);
  // Shifting the exponent rounds once, so that 7.3% is the very number 0.073.
  if (plain && affixes->percent) *plain += "e-2";
  if (!plain || !parse_exactly(*plain, mark, number)) return std::nullopt;
  return affixes->negative ? -number : number;
}

bool is_any_number(std::string_view cell) {
  return read_number(cell, '.') || read_number(cell, ',');
}

bool is_unit(std::string_view cell) {
  constexpr std::array<std::string_view, 16> kUnits = {
      "%",  "years", "months", "days", "hours", "h", "min", "s",
      "ms", "kg",    "g",      "mg",   "km",    "m", "cm",  "mm"};
  cell = trim(cell);
  return (cell.starts_with('[') && cell.ends_with(']')) ||
         (cell.starts_with('(') && cell.ends_with(')') && !is_any_number(cell)) ||
         is_currency(cell) || std::ranges::count(kUnits, cell) > 0;
}

void NumberStyle::note(std::string_view cell, double number) {
  percent = percent || cell.find('%') != std::string_view::npos;
  const std::size_t start = cell.find_first_of("0123456789");
  const std::size_t first = cell.find_first_of(".,", start);
  if (first >= cell.find_last_of("0123456789") || start == std::string_view::npos) return;
  const bool parts_thousands =
      std::abs(number) >= 1000 && first - start <= 3 && plain_number(cell) != number &&
      cell.find("E+") == std::string_view::npos && cell.find("e+") == std::string_view::npos;
  decimal_comma = decimal_comma || (cell[first] == '.') == parts_thousands;
  thousands = thousands || parts_thousands;
}

void NumberStyle::add(const NumberStyle& more) {
  decimal_comma |= more.decimal_comma;
  thousands |= more.thousands;
  percent |= more.percent;
  mixed |= more.mixed;
  durations |= more.durations;
}

std::optional<char> decimal_mark(const std::string& option) {
  if (option.empty()) return std::nullopt;
  if (option == "point" || option == ".") return '.';
  if (option == "comma" || option == ",") return ',';
  throw InputError("bad_option_value", "{@decimal}: {} is neither 'point' nor 'comma'.",
                   quote(option));
}

Notation typed_notation(std::optional<char> given, std::optional<NumberStyle> usual) {
  return {given.value_or('.'), true, given.has_value(), !given && usual && usual->decimal_comma,
          true};
}

void MarkEvidence::add_column(std::span<const std::string_view> cells) {
  if (std::ranges::none_of(cells, has_mark)) return;
  std::size_t points = 0;
  std::size_t commas = 0;
  std::size_t words = 0;
  for (const auto cell : cells) {
    const bool by_point = read_number(cell, '.').has_value();
    const bool by_comma = has_mark(cell) ? read_number(cell, ',').has_value() : by_point;
    points += by_point && !by_comma ? 1 : 0;
    commas += by_comma && !by_point ? 1 : 0;
    words += !by_point && !by_comma ? 1 : 0;
  }
  if (2 * words > cells.size()) return;
  for_point_ += points > 0 && points >= commas ? 1 : 0;
  for_comma_ += commas > 0 && commas >= points ? 1 : 0;
}

Notation MarkEvidence::verdict(char separator, std::optional<NumberStyle> usual) const {
  const bool presume_point = separator == ',';
  const bool usually_comma = usual && usual->decimal_comma;
  if (found()) {
    const bool unanimous = for_point_ == 0 || for_comma_ == 0;
    const char mark = for_comma_ > for_point_ ? ',' : '.';
    const bool trusts_commas = unanimous && (mark == ',' || !usually_comma);
    return {mark, presume_point ? mark == '.' : unanimous, trusts_commas, false, true};
  }
  if (!usual) return {'.', presume_point, presume_point};
  // Every cell with a mark is then in doubt, like `1,066`. It is read only where the model's habit
  // and the separator agree: semicolons go with a decimal comma, and commas with a point.
  const bool presume_comma = separator == ';';
  if (usually_comma && usual->thousands) return {',', !presume_point, true};
  const bool commas_too = usually_comma || (presume_comma && !usual->thousands);
  return {'.', !presume_comma, presume_point, commas_too};
}

const Notation& NumberReader::notation() const {
  std::call_once(settled_, [&] { notation_ = settle_(); });
  return notation_;
}

std::optional<double> NumberReader::read(std::string_view cell) const {
  const auto by_point = read_number(cell, '.');
  if (!has_mark(cell)) return by_point;
  const auto by_comma = read_number(cell, ',');
  if (by_point == by_comma || std::isnan(by_point.value_or(0))) return by_point;
  const Notation& known = notation();
  const bool has_point = cell.find('.') != std::string_view::npos;
  if (known.commas_too && by_comma && !has_point) return by_comma;
  if (by_point && by_comma && !(has_point ? known.trusts_points : known.trusts_commas)) {
    return std::nullopt;
  }
  return known.mark == '.' ? by_point : by_comma;
}

std::size_t NumberReader::read_all(std::span<const std::string_view> cells, double* out,
                                   NumberStyle& style) const {
  std::size_t percentages = 0;
  char mark = '\0';  // until a cell shows that this column needs one, and that it can be trusted
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const std::string_view cell = cells[row];
    if (mark == '\0' ? read_digits(cell, out[row])
                     : parse_exactly(cell, mark, out[row]) && !std::isnan(out[row])) {
      continue;
    }
    if (cell.empty()) {
      out[row] = kMissing;
    } else if (cell.front() == '-' && read_digits(cell.substr(1), out[row])) {
      out[row] = -out[row];
    } else if (const auto number = read(cell)) {
      out[row] = *number;
      style.note(cell, *number);
      percentages += style.percent && cell.find('%') != std::string_view::npos;
      if (mark == '\0' && !std::isnan(*number) && has_mark(cell)) {
        const Notation& known = notation();
        if (known.mark == '.' ? known.trusts_points : known.trusts_commas) mark = known.mark;
      }
    } else {
      return row;
    }
  }
  style.mixed = style.percent &&
                std::cmp_less(percentages, std::count_if(out, out + cells.size(),
                                                         [](double x) { return !std::isnan(x); }));
  return cells.size();
}

Message NumberReader::explain(std::string_view cell, std::string_view column) const {
  const char mark = notation().mark;
  const std::string subject = fmt::format("{} in column {}", quote(trim(cell)), quote(column));
  if (read_number(cell, mark)) {
    return Message(
        "unclear_decimal_mark",
        "{} is {} with a decimal point and {} with a decimal comma, and the file does not settle "
        "which it uses. Give {@decimal} point or {@decimal} comma.",
        subject, number_text(*read_number(cell, '.')), number_text(*read_number(cell, ',')));
  }
  const auto name = [](char each) { return each == '.' ? "point" : "comma"; };
  return Message(
      "unclear_decimal_mark",
      "{} is a number only with a decimal {}, but the file is read with a decimal {}. Correct the "
      "cell, give {@decimal} {}, or name the column in {@categorical} if it holds codes.",
      subject, name(other_mark(mark)), name(mark), name(other_mark(mark)));
}

}  // namespace evenhand
