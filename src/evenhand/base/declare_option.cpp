#include "evenhand/base/declare_option.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"

namespace evenhand {

double parse_number(std::string_view name, const std::string& text, const OptionRule& rule,
                    bool whole) {
  if (const auto number = plain_number(trim(text))) {
    const bool too_high = rule.below_most ? *number >= rule.most : *number > rule.most;
    const bool fractional = *number != std::floor(*number);
    if (*number >= rule.least && !too_high && !(whole && fractional)) return *number;
  }
  std::string range;
  if (std::isfinite(rule.most)) {
    range = fmt::format(" from {} to {}{}", rule.least, rule.below_most ? "below " : "", rule.most);
  } else if (std::isfinite(rule.least)) {
    range = fmt::format(" of at least {}", rule.least);
  }
  throw InputError("bad_option_value", "{} is {}; it must be a {}number{}.", OptionName{name},
                   quote(text), whole ? "whole " : "", range);
}

std::string parse_text(std::string_view name, const std::string& text, const OptionRule& rule) {
  if (rule.choices.empty()) return text;
  const auto plain = [](const std::string& word) { return join(split(fold(word), '_'), "-"); };
  const auto found = std::ranges::find(rule.choices, plain(text), plain);
  if (found != rule.choices.end()) return *found;
  throw InputError("bad_option_value", "{} cannot be {}. {}", OptionName{name}, quote(text),
                   nearest(text, rule.choices));
}

bool parse_flag(std::string_view name, const std::string& text) {
  return parse_text(name, text, {.choices = {"true", "false"}}) == "true";
}

std::string option_member::as_typed(double number) { return number_text(number); }

OptionInfo option_member::describe(std::string_view name, std::string_view placeholder,
                                   std::string help, OptionInfo::Kind kind, bool repeated,
                                   const OptionRule& rule) {
  if (!rule.choices.empty()) help += " One of: " + join(rule.choices, ", ") + ".";
  if (rule.path) kind = OptionInfo::Kind::path;
  return {name, placeholder, std::move(help), kind, repeated, rule};
}

}  // namespace evenhand
