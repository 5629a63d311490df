#pragma once

#include <optional>
#include <type_traits>

#include "evenhand/base/option.hpp"

/// Turns a member of a struct into an option. The member's type decides the option's kind: `bool`
/// is a flag, an optional may be left unset, and a vector may be repeated.
namespace evenhand {

double parse_number(std::string_view name, const std::string& text, const OptionRule& rule,
                    bool whole);
std::string parse_text(std::string_view name, const std::string& text, const OptionRule& rule);
bool parse_flag(std::string_view name, const std::string& text);

namespace option_member {

template <class Member>
struct ValueOf {
  using Type = Member;
};
template <class Value>
struct ValueOf<std::optional<Value>> {
  using Type = Value;
};
template <class Value>
struct ValueOf<std::vector<Value>> {
  using Type = Value;
};

template <class Value>
Value parse(std::string_view name, const std::string& text, const OptionRule& rule) {
  if constexpr (std::is_same_v<Value, bool>) {
    return parse_flag(name, text);
  } else if constexpr (std::is_same_v<Value, std::string>) {
    return parse_text(name, text, rule);
  } else {
    return static_cast<Value>(parse_number(name, text, rule, std::is_integral_v<Value>));
  }
}

std::string as_typed(double number);
inline std::string as_typed(const std::string& text) { return text; }

template <class Member>
std::vector<std::string> texts_of(const Member& member) {
  using Value = typename ValueOf<Member>::Type;
  std::vector<std::string> texts;
  if constexpr (std::is_same_v<Member, std::vector<Value>>) {
    for (const Value& value : member) texts.push_back(as_typed(value));
  } else if constexpr (std::is_same_v<Member, std::optional<Value>>) {
    if (member) texts.push_back(as_typed(*member));
  } else if constexpr (std::is_same_v<Member, bool>) {
    if (member) texts.emplace_back("true");
  } else if (std::string text = as_typed(member); !text.empty()) {
    texts.push_back(std::move(text));
  }
  return texts;
}

/// `kind` is `text` for a path too.
OptionInfo describe(std::string_view name, std::string_view placeholder, std::string help,
                    OptionInfo::Kind kind, bool repeated, const OptionRule& rule);

}  // namespace option_member

template <class Member, class Owner>
Option<Owner> member_option(std::string_view name, std::string_view placeholder,
                            Member Owner::* member, std::string help, const OptionRule& rule = {}) {
  using Value = typename option_member::ValueOf<Member>::Type;
  constexpr bool kRepeated = std::is_same_v<Member, std::vector<Value>>;
  auto kind = OptionInfo::Kind::number;
  if (std::is_same_v<Value, bool>) kind = OptionInfo::Kind::flag;
  if (std::is_same_v<Value, std::string>) kind = OptionInfo::Kind::text;
  const auto set = [=](Owner& owner, const std::string& text) {
    if constexpr (kRepeated) {
      (owner.*member).push_back(option_member::parse<Value>(name, text, rule));
    } else {
      owner.*member = option_member::parse<Value>(name, text, rule);
    }
  };
  return {option_member::describe(name, placeholder, std::move(help), kind, kRepeated, rule), set,
          [=](const Owner& owner) { return option_member::texts_of(owner.*member); }};
}

/// The same option, with its struct kept among a method's or a learner's own options.
template <class Owner>
OwnOption own_option(const Option<Owner>& option) {
  return {option,
          [set = option.set](OwnOptions& own, const std::string& text) {
            set(own.edit<Owner>(), text);
          },
          [get = option.get](const OwnOptions& own) { return get(own.get<Owner>()); }};
}

template <class Member, class Owner>
OwnOption own_option(std::string_view name, std::string_view placeholder, Member Owner::* member,
                     std::string help, const OptionRule& rule = {}) {
  return own_option(member_option(name, placeholder, member, std::move(help), rule));
}

}  // namespace evenhand
