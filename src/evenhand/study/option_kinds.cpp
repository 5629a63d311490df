#include "evenhand/study/option_kinds.hpp"

namespace evenhand::option_kinds {

double parse_number(std::string_view name, const std::string& text, const Rule& rule, bool whole) {
  const auto number = plain_number(trim(text));
  if (number && *number >= rule.least &&
      (rule.below_most ? *number < rule.most : *number <= rule.most) &&
      (!whole || *number == std::floor(*number))) {
    return *number;
  }
  std::string range;
  if (std::isfinite(rule.most)) {
    range = fmt::format(" from {} to {}{}", rule.least, rule.below_most ? "below " : "", rule.most);
  } else if (std::isfinite(rule.least)) {
    range = fmt::format(" of at least {}", rule.least);
  }
  throw InputError(fmt::format("--{} is {}; it must be a {}number{}.", name, quote(text),
                               whole ? "whole " : "", range));
}

std::string parse_text(std::string_view name, const std::string& text, const Rule& rule) {
  if (rule.choices.empty()) return text;
  const auto plain = [](const std::string& word) { return join(split(fold(word), '_'), "-"); };
  const auto found = std::ranges::find(rule.choices, plain(text), plain);
  if (found != rule.choices.end()) return *found;
  throw InputError(
      fmt::format("--{} cannot be {}. {}", name, quote(text), nearest(text, rule.choices)));
}

bool parse_flag(std::string_view name, const std::string& text) {
  return parse_text(name, text, {.choices = {"true", "false"}}) == "true";
}

}  // namespace evenhand::option_kinds
