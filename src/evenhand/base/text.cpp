#include "evenhand/base/text.hpp"

#include <fmt/format.h>
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "evenhand/base/error.hpp"

namespace evenhand {
namespace {

bool is_blank(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

std::string fold_case(std::string_view text) {
  std::string folded;
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) {
    folded = text;
    for (char& letter : folded) letter += letter >= 'A' && letter <= 'Z' ? 'a' - 'A' : 0;
    return folded;
  }
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = icu::Normalizer2::getNFKCCasefoldInstance(status);
  if (U_FAILURE(status) != 0) throw Error("internal", "ICU failed: {}", u_errorName(status));
  icu::StringByteSink<std::string> sink(&folded);
  normalizer->normalizeUTF8(0, icu::StringPiece(text.data(), static_cast<int32_t>(text.size())),
                            sink, nullptr, status);
  return folded;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> costs(to.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = costs[0]++;
    for (std::size_t j = 0; j < to.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == to[j] ? 0 : 1);
      diagonal = costs[j + 1];
      costs[j + 1] = std::min({replaced, diagonal + 1, costs[j] + 1});
    }
  }
  return costs.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  while (!text.empty() && (is_blank(text.front()) || text.starts_with(kNoBreakSpace))) {
    text.remove_prefix(is_blank(text.front()) ? 1 : 2);
  }
  while (!text.empty() && (is_blank(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(is_blank(text.back()) ? 1 : 2);
  }
  return text;
}

std::string fold(std::string_view text) {
  const std::string folded = fold_case(text);
  std::string spaced;
  for (const char letter : trim(folded)) {
    if (!is_blank(letter)) {
      spaced += letter;
    } else if (spaced.back() != ' ') {
      spaced += ' ';
    }
  }
  return spaced;
}

std::optional<double> plain_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double number = 0;
  const char* begin = std::to_address(text.begin());
  const char* end = begin + text.size();
  const auto [stop, problem] = std::from_chars(begin, end, number);
  if (problem != std::errc() || stop != end || !std::isfinite(number)) return std::nullopt;
  return number;
}

std::string number_text(double number) { return fmt::format("{}", number + 0.0); }

std::string count_text(double count) {
  std::string text = fmt::format("{:.0f}", count);
  for (std::size_t at = text.size(); at > (count < 0 ? 4 : 3); at -= 3) text.insert(at - 3, ",");
  return text;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t at = text.find(separator); at != std::string_view::npos;
       at = text.find(separator)) {
    parts.emplace_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  parts.emplace_back(text);
  return parts;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string joined;
  for (const auto& part : parts) {
    if (&part != parts.data()) joined += separator;
    joined += part;
  }
  return joined;
}

std::string quote(std::string_view text) {
  std::size_t length = 80;
  if (text.size() <= length) return fmt::format("'{}'", text);
  while (length > 0 && (text[length] & 0xC0) == 0x80) --length;  // not inside a UTF-8 character
  return fmt::format("'{}...'", text.substr(0, length));
}

std::string quote_all(std::span<const std::string> texts, std::size_t most) {
  std::vector<std::string> parts;
  for (const auto& text : texts.first(std::min(most, texts.size()))) parts.push_back(quote(text));
  if (texts.size() > most) parts.push_back(count_text(texts.size() - most) + " more");
  if (parts.size() < 2) return join(parts, "");
  return join(std::span(parts).first(parts.size() - 1), ", ") + " and " + parts.back();
}

std::vector<std::string> by_likeness(std::string_view wrong, std::span<const std::string> choices) {
  constexpr std::size_t kComparedLength = 80;

  const std::string wanted = fold(wrong).substr(0, kComparedLength);
  std::vector<std::pair<double, std::size_t>> ranked;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    const std::string choice = fold(choices[i]).substr(0, kComparedLength);
    const double longer = std::max({wanted.size(), choice.size(), std::size_t{1}});
    const double contained = choice.find(wanted) == std::string::npos ? 1.0 : 0.4;
    ranked.emplace_back(contained * edit_distance(wanted, choice) / longer, i);
  }
  std::ranges::sort(ranked);
  std::vector<std::string> ordered;
  for (const auto& [distance, position] : ranked) ordered.push_back(choices[position]);
  return ordered;
}

std::string nearest(std::string_view wrong, std::span<const std::string> choices) {
  if (choices.empty()) return "There is nothing to choose from.";
  const bool few = choices.size() <= 6;
  std::vector<std::string> best = by_likeness(wrong, choices);
  if (!few) best.resize(3);
  if (best.size() == 1) return fmt::format("The only one is {}.", quote(best[0]));
  return fmt::format("The {} are {}.", few ? "choices" : "nearest", quote_all(best));
}

bool matches_wildcard(std::string_view pattern, std::string_view text) {
  const std::vector<std::string> pieces = split(pattern, '*');
  if (pieces.size() == 1) return pattern == text;
  if (!text.starts_with(pieces.front())) return false;
  text.remove_prefix(pieces.front().size());
  for (const auto& piece : std::span(pieces).subspan(1, pieces.size() - 2)) {
    const std::size_t at = text.find(piece);
    if (at == std::string_view::npos) return false;
    text.remove_prefix(at + piece.size());
  }
  return text.ends_with(pieces.back());
}

}  // namespace evenhand
