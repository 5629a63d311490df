#include "evenhand/analyses/stand_ins.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "evenhand/base/text.hpp"

namespace evenhand {
namespace {

// The codes of questionnaires: 99, 998, 7777, and below zero also -1 to -9.
bool is_customary(double number) {
  if (number != std::floor(number) || std::abs(number) > 1e12) return false;
  const std::string digits = number_text(std::abs(number));
  if (digits.size() == 1) return number < 0;
  const std::string_view start = std::string_view(digits).substr(0, digits.size() - 1);
  return digits.back() >= '7' && digits.front() >= '7' &&
         start.find_first_not_of(digits.front()) == std::string_view::npos;
}

}  // namespace

std::optional<Message> note_stand_in(const Column& column, const Identifiers& ids) {
  constexpr std::size_t kSampled = 4096;
  constexpr double kLeastShare = 0.01;
  constexpr std::size_t kLeastRows = 3;
  std::vector<double> sample;
  for (std::size_t row = 0; row < column.size(); row += column.size() / kSampled + 1) {
    if (!std::isnan(column.numbers[row])) sample.push_back(column.numbers[row]);
  }
  if (sample.empty()) return std::nullopt;
  const auto [least, most] = std::ranges::minmax(sample);
  for (const double end : {most, least}) {
    if (!is_customary(end)) continue;
    // Such codes come in runs, as 997, 998 and 999 do.
    const auto is_code = [&](double x) { return is_customary(x) && std::abs(x - end) <= 8; };
    std::vector<double> others = sample;
    const std::size_t coded = std::erase_if(others, is_code);
    if (coded < kLeastRows || coded < kLeastShare * sample.size() || others.empty()) continue;
    const auto [low, high] = std::ranges::minmax(others);
    const bool far_off = std::max(end - high, low - end) > (high - low) / 2;
    const bool lone_negative = end < 0 && low >= 0;
    constexpr double kWidestCodes = 5;  // as on a scale from -2 to 2
    if (high - low <= kWidestCodes && std::abs(end) <= kWidestCodes) continue;
    if (!far_off && !lone_negative) continue;
    const std::size_t rows = std::ranges::count(column.numbers, end);
    std::set<std::string> persons;
    for (std::size_t row = 0; row < ids.size(); ++row) {
      if (column.numbers[row] == end) persons.insert(ids.key(row));
    }
    return Message("stand_in_number",
                   "Column {} holds {} in {} rows, apart from its other values. If that means that "
                   "there is no value, give {@missing} {}.",
                   quote(column.name), number_text(end), count_text(rows),
                   quote(column.name + "=" + number_text(end)))
        .rests_on(persons.empty() ? rows : persons.size());
  }
  return std::nullopt;
}

}  // namespace evenhand
