#include "evenhand/analyses/column_kinds.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "evenhand/base/sort.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/time_order.hpp"

namespace evenhand {
namespace {

using Vocabulary = std::set<std::string, std::less<>>;

// In lower case. "applicantRace_1" and "IDNumber" are parted where their case changes.
std::vector<std::string> words_of_name(std::string_view name) {
  const auto letter = [&](std::size_t at) {
    return at < name.size() ? static_cast<unsigned char>(name[at]) : 0;
  };
  const auto upper = [&](std::size_t at) { return std::isupper(letter(at)) != 0; };
  const auto lower = [&](std::size_t at) { return std::islower(letter(at)) != 0; };
  std::vector<std::string> words(1);
  for (std::size_t at = 0; at < name.size(); ++at) {
    const bool in_word = upper(at) || lower(at) || letter(at) >= 0x80;
    const bool starts_word = at > 0 && upper(at) && (lower(at - 1) || lower(at + 1));
    if (!in_word || starts_word) words.emplace_back();
    if (in_word) words.back() += static_cast<char>(std::tolower(letter(at)));
  }
  std::erase(words, "");
  return words;
}

bool is_named_like_id(std::string_view name) {
  static const Vocabulary kAnywhere = {"id", "identifier", "uid", "uuid", "ssn", "mrn", "serial"};
  // Not "number of visits", nor "price index".
  static const Vocabulary kLast = {"no", "nr", "num", "number", "key", "code", "ref"};
  static const Vocabulary kAlone = {"index", "idx", "row", "rownum", "serialno", "unnamed"};
  static const Vocabulary kBeforeId = {
      "account", "app",     "case",   "client", "cust", "customer", "emp",     "employee", "loan",
      "member",  "patient", "person", "record", "row",  "student",  "subject", "user"};
  const std::vector<std::string> words = words_of_name(name);
  if (words.empty()) return false;
  const auto says_id = [](const std::string& word) {
    return kAnywhere.contains(word) ||
           (word.ends_with("id") && kBeforeId.contains(word.substr(0, word.size() - 2)));
  };
  return std::ranges::any_of(words, says_id) || kLast.contains(words.back()) ||
         (words.size() == 1 && kAlone.contains(words[0]));
}

// Nothing unless all that are not missing are whole.
Buffer<double> sorted_whole_numbers(const Column& column, const Rows& rows) {
  Buffer<double> numbers;
  for (const auto row : rows) {
    const double number = column.numbers[row];
    if (std::isnan(number)) continue;
    if (number != std::floor(number)) return {};
    numbers.push_back(number);
  }
  if (!std::ranges::is_sorted(numbers)) sort_ascending(numbers);
  return numbers;
}

double count_repeats(Values sorted) {
  double repeats = 0;
  for (std::size_t at = 1; at < sorted.size(); ++at)
    repeats += sorted[at] == sorted[at - 1] ? 1 : 0;
  return repeats;
}

bool are_nearly_distinct(Values sorted) {
  constexpr std::size_t kLeastValues = 10;
  constexpr double kMostRepeated = 0.05;
  return sorted.size() >= kLeastValues && count_repeats(sorted) <= kMostRepeated * sorted.size();
}

// A measurement would repeat at least as often as even draws from its range do.
bool avoid_repeats(Values sorted) {
  constexpr double kRepeatsToTell = 8;
  const double count = sorted.size();
  const double range = sorted.back() - sorted.front() + 1;
  const double by_chance = count + range * std::expm1(-count / range);
  return by_chance >= kRepeatsToTell && count_repeats(sorted) <= by_chance / 10;
}

// Kolmogorov's distance from the uniform distribution is within chance, or slight.
bool are_spread_evenly(Values sorted) {
  constexpr std::size_t kValuesToTell = 100;
  if (sorted.size() < kValuesToTell) return false;
  const double count = sorted.size();
  const double allowed = std::max(0.03, 1.6 / std::sqrt(count));
  for (std::size_t at = 0; at < sorted.size(); ++at) {
    const double share = (sorted[at] - sorted.front()) / (sorted.back() - sorted.front());
    if (std::abs(share - (at + 0.5) / count) > allowed) return false;
  }
  return true;
}

bool is_packed_date(double number) {
  if (!(number >= 19000101 && number <= 21001231) || number != std::floor(number)) return false;
  const int day = static_cast<int>(number) % 100;
  const int month = static_cast<int>(number) / 100 % 100;
  return day >= 1 && day <= 31 && month >= 1 && month <= 12;
}

}  // namespace

bool names_protected_trait(std::string_view name) {
  static const Vocabulary kTraits = {
      "age",        "aged",          "agegroup",    "ancestry",   "birthdate",   "birthday",
      "birthplace", "birthyear",     "caste",       "citizen",    "citizenship", "disabilities",
      "disability", "disabled",      "dob",         "ethnic",     "ethnicity",   "female",
      "gender",     "handicap",      "hispanic",    "indigenous", "latino",      "male",
      "marital",    "maritalstatus", "marriage",    "married",    "nationality", "pregnancy",
      "pregnant",   "race",          "racial",      "religion",   "religious",   "sex",
      "sexual",     "sexuality",     "transgender", "veteran"};
  static const Vocabulary kPairs = {
      "birth country",  "birth date", "birth place", "birth year", "national origin",
      "native country", "of birth",   "of origin",   "skin color", "skin colour"};
  const std::vector<std::string> words = words_of_name(name);
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (kTraits.contains(words[at]) || (at > 0 && kPairs.contains(words[at - 1] + " " + words[at])))
      return true;
  }
  return false;
}

bool holds_dates(const Column& column, const Rows& sample) {
  if (column.numeric) {
    const auto is_missing = [&](auto row) { return std::isnan(column.numbers[row]); };
    const auto fits = [&](auto row) {
      return is_missing(row) || is_packed_date(column.numbers[row]);
    };
    return std::ranges::all_of(sample, fits) && !std::ranges::all_of(sample, is_missing);
  }
  // Values are counted rather than rows, since most rows may say "never" or "ongoing".
  constexpr std::size_t kValuesToTell = 50;
  constexpr double kLeastDates = 0.75;
  std::set<std::int32_t> codes;
  for (std::size_t at = 0; at < sample.size() && codes.size() < kValuesToTell; ++at)
    codes.insert(column.codes[sample[at]]);
  std::erase_if(codes, [&](auto code) { return means_missing(column.levels[code].text); });
  const double dates = std::ranges::count_if(
      codes, [&](auto code) { return looks_like_date(column.levels[code].text); });
  return dates > 0 && dates >= kLeastDates * codes.size();
}

bool holds_id_numbers(const Column& column, const Rows& rows, const Rows& sample) {
  if (!column.numeric || column.style.durations) return false;
  if (!are_nearly_distinct(sorted_whole_numbers(column, sample))) return false;
  const Buffer<double> sorted = sorted_whole_numbers(column, rows);
  if (!are_nearly_distinct(sorted)) return false;
  if (is_named_like_id(column.name) || avoid_repeats(sorted)) return true;
  // Ids that are drawn at random are long. Those that are handed out in turn rise with the rows.
  constexpr double kLongNumber = 1e6;
  const auto number_of = [&](auto row) { return column.numbers[row]; };
  return are_spread_evenly(sorted) &&
         (sorted.front() >= kLongNumber || std::ranges::is_sorted(rows, {}, number_of));
}

}  // namespace evenhand
