#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <type_traits>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/study/options.hpp"

/// Turns a member of `Options` into the `set` and `get` of an `OptionSpec`.
namespace evenhand::option_kinds {

/// What a value must be, beyond its type.
struct Rule {
  double least = -kInfinity;
  double most = kInfinity;
  /// Whether `most` itself is ruled out.
  bool below_most = false;
  std::vector<std::string> choices;
  bool path = false;
};

double parse_number(std::string_view name, const std::string& text, const Rule& rule, bool whole);
std::string parse_text(std::string_view name, const std::string& text, const Rule& rule);
bool parse_flag(std::string_view name, const std::string& text);

template <class T>
struct Holder {
  using Value = T;
  static void put(T& member, T value) { member = std::move(value); }
  static std::span<const T> values(const T& member) {
    if constexpr (std::is_same_v<T, std::string>) return {&member, member.empty() ? 0U : 1U};
    return {&member, 1};
  }
};

template <class T>
struct Holder<std::optional<T>> {
  using Value = T;
  static void put(std::optional<T>& member, T value) { member = std::move(value); }
  static std::span<const T> values(const std::optional<T>& member) {
    return member ? std::span<const T>(&*member, 1) : std::span<const T>();
  }
};

template <class T>
struct Holder<std::vector<T>> {
  using Value = T;
  static void put(std::vector<T>& member, T value) { member.push_back(std::move(value)); }
  static std::span<const T> values(const std::vector<T>& member) { return member; }
};

/// The part of `Options` that has members of `Owner`.
template <class Owner, class Whole>
auto& owner_in(Whole& options) {
  if constexpr (std::is_same_v<Owner, Roles>) {
    return options.roles;
  } else if constexpr (std::is_same_v<Owner, MethodOptions>) {
    return options.method;
  } else if constexpr (std::is_same_v<Owner, ReadOptions>) {
    return options.read;
  } else {
    return options;
  }
}

template <class Member, class Owner>
void bind(OptionSpec& spec, Member Owner::* member, const Rule& rule) {
  using Value = typename Holder<Member>::Value;
  constexpr bool kFlag = std::is_same_v<Value, bool>;
  constexpr bool kText = std::is_same_v<Value, std::string>;
  using enum OptionSpec::Kind;
  spec.kind = kFlag ? flag : !kText ? number : rule.path ? path : text;
  spec.repeated = std::is_same_v<Member, std::vector<Value>>;
  spec.set = [=, name = spec.name](Options& options, const std::string& typed) {
    Member& target = owner_in<Owner>(options).*member;
    if constexpr (kFlag) {
      target = parse_flag(name, typed);
    } else if constexpr (kText) {
      Holder<Member>::put(target, parse_text(name, typed, rule));
    } else {
      Holder<Member>::put(
          target, static_cast<Value>(parse_number(name, typed, rule, std::is_integral_v<Value>)));
    }
  };
  spec.get = [=](const Options& options) {
    std::vector<std::string> texts;
    for (const Value& value : Holder<Member>::values(owner_in<Owner>(options).*member)) {
      if constexpr (kFlag) {
        if (value) texts.emplace_back("true");
      } else if constexpr (kText) {
        texts.push_back(value);
      } else {
        texts.push_back(number_text(value));
      }
    }
    return texts;
  };
}

}  // namespace evenhand::option_kinds
