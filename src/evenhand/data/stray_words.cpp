#include "evenhand/data/stray_words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "evenhand/base/text.hpp"
#include "evenhand/data/learn_schema.hpp"

namespace evenhand {
namespace {

// More different words than this are values in their own right, not ways to say "no value".
constexpr std::size_t kMostStandIns = 5;
// Codes seldom run to more different whole numbers than this.
constexpr std::size_t kMostCodes = 100;

// As one word of a shell's command line.
std::string as_argument(const std::string& word) {
  const bool plain = std::ranges::all_of(word, [](unsigned char c) { return std::isalnum(c); });
  return plain ? word : quote(word);
}

Message advice_for(const std::vector<CellCensus>& columns, bool training) {
  std::set<std::string> offered;
  std::vector<std::string> coded;
  std::vector<std::string> labelled;
  Message options;
  for (const CellCensus& column : columns) {
    if (training && column.may_hold_codes()) coded.push_back(column.name);
    if (!training && column.words > column.numbers && column.some_words.size() > 2) {
      labelled.push_back(column.name);
      continue;
    }
    if (column.some_words.size() > kMostStandIns) continue;
    for (const std::string& word : column.some_words) {
      // `65+` or `12 kg` says something of the number, which would be lost.
      const bool has_digit = word.find_first_of("0123456789") != std::string::npos;
      if (has_digit || !offered.insert(word).second) continue;
      options = phrase("{} {@missing} {}", options, as_argument(word));
    }
  }
  Message advice = phrase("Correct such cells.");
  if (!options.empty()) {
    advice = phrase("If that means that there is no value, give{}. Otherwise correct such cells.",
                    options);
  }
  if (!labelled.empty())
    return phrase(
        "Training had numbers in {}: are these the labels of their codes? Export the codes.",
        quote_all(labelled));
  if (coded.empty()) return advice;
  return phrase("{} If the numbers in {} are codes, use {@categorical}.", advice, quote_all(coded));
}

}  // namespace

CellCensus::CellCensus(const Column& column, const Source& source)
    : name(column.name), read_as_numbers(column.numeric) {
  numbers = std::ranges::count_if(column.numbers, [](double x) { return !std::isnan(x); });
  for (const double number : Values(column.numbers).first(std::min(numbers, 2 * kMostCodes)))
    add_number(number);
  std::vector<std::size_t> counts(column.levels.size());
  for (const auto code : column.codes) ++counts[code];
  std::vector<bool> is_word(counts.size());
  for (std::size_t code = 0; code < counts.size(); ++code) {
    if (counts[code] == 0) continue;
    const auto number = level_number(column.levels[code], source);
    if (!number) {
      is_word[code] = true;
      words += counts[code];
      add_word(column.levels[code].text);
    } else if (!std::isnan(*number)) {
      numbers += counts[code];
      add_number(*number);
    }
  }
  first_word_row = std::ranges::find_if(column.codes, [&](auto code) { return is_word[code]; }) -
                   column.codes.begin();
}

void CellCensus::add_word(const std::string& word) {
  if (some_words.size() <= kMostStandIns && std::ranges::count(some_words, word) == 0)
    some_words.push_back(word);
}

void CellCensus::add_number(double number) {
  if (some_numbers_.size() <= kMostCodes && !std::isnan(number)) some_numbers_.insert(number);
}

void CellCensus::add(const CellCensus& more) {
  if (words == 0) first_word_row = more.first_word_row;
  if (name.empty()) name = more.name;
  numbers += more.numbers;
  words += more.words;
  read_as_numbers |= more.read_as_numbers;
  for (const std::string& word : more.some_words) add_word(word);
  for (const double number : more.some_numbers_) add_number(number);
}

bool CellCensus::may_hold_codes() const {
  const bool whole =
      std::ranges::all_of(some_numbers_, [](double x) { return x == std::floor(x); });
  return some_numbers_.size() <= (whole ? kMostCodes : kMostPlainCategories);
}

bool CellCensus::categorical() const {
  return words > 0 && words >= numbers && (may_hold_codes() || some_words.size() > kMostStandIns);
}

RowError stray_words(std::vector<CellCensus> columns, bool training) {
  std::ranges::stable_sort(columns, {}, &CellCensus::first_word_row);
  const CellCensus& first = columns.front();
  std::vector<std::string> listed;
  for (const CellCensus& column : columns) {
    listed.push_back(fmt::format("{} holds {}{}", quote(column.name),
                                 column.some_words.size() > kMostStandIns ? "words such as " : "",
                                 quote_all(column.some_words)));
  }
  Message others;
  if (columns.size() > 1 || first.some_words.size() > 1)
    others = phrase(" In place of numbers, {}.", join(listed, "; "));
  return {first.first_word_row,
          {"bad_number", "{} in column {} is not a number.{} {}", quote(first.some_words.front()),
           quote(first.name), others, advice_for(columns, training)}};
}

}  // namespace evenhand
