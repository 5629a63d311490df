#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace evenhand {

/// An option that a message refers to, by its long name without the dashes.
struct OptionName {
  std::string_view name;
};

/// Groups that a message names. They are quoted, with a count in place of all past `most`.
struct GroupNames {
  std::span<const std::string> names;
  std::size_t most = 8;
};

/// How a front end writes an option. `placeholder` stands for its value, and may be empty.
using Spelling = std::function<std::string(std::string_view name, std::string_view placeholder)>;

/// "--label COL".
std::string on_command_line(std::string_view name, std::string_view placeholder);

/// The words of a message. `{}` takes the next argument, `{:.3g}` formats a number, and `{@label}`
/// or `{@label COL}` is an option. The compiler checks the number of arguments.
template <std::size_t kArguments>
struct Pattern {
  consteval Pattern(const char* pattern) : text(pattern) {
    std::size_t slots = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (text[at] == '{' && text[at + 1] != '@') ++slots;
    }
    if (slots != kArguments) throw "the pattern does not fit its arguments";
  }

  std::string_view text;
};

/// An error or a note as data, which each front end words with its own spelling of options.
/// A report shows it only after one of the last three functions has said whom it rests on.
struct Message {
  struct Piece {
    /// Fixed words; an argument, which may be users' text; or an option.
    enum class Kind { words, value, option };

    Kind kind = Kind::words;
    std::string text;
    std::string placeholder;
  };

  /// Says what happened, for programs: "needs_label". Empty for a phrase inside another message.
  std::string code;
  std::vector<Piece> pieces;
  /// The names of the groups that it concerns.
  std::vector<std::string> groups;
  /// The fewest people whom it counts; infinite if it counts none.
  double people = std::numeric_limits<double>::infinity();
  /// Whether it gives a gap, or a bound on one, between the groups that remedies act on.
  bool gives_gap = false;
  /// Whether `people` and `gives_gap` have been vouched for.
  bool declared = false;

  Message() = default;
  Message(OptionName option);
  /// Arguments are text, numbers, an `OptionName`, `GroupNames` or other messages.
  template <class... Arguments>
  Message(std::string_view what, Pattern<sizeof...(Arguments)> pattern,
          const Arguments&... arguments)
      : code(what) {
    fill(pattern.text, std::array<Argument, sizeof...(Arguments)>{argument(arguments)...});
  }

  std::string text(const Spelling& spell = on_command_line) const;
  /// The long names of the options that it refers to.
  std::vector<std::string> options() const;
  bool empty() const { return pieces.empty(); }

  /// It gives no figure of any people, beyond those of the messages inside it.
  Message about_nobody() &&;
  /// It counts this many people.
  Message rests_on(double count) &&;
  /// It gives a gap between the groups that remedies act on.
  Message rests_on_groups() &&;

 private:
  using Argument =
      std::variant<std::string_view, std::int64_t, double, OptionName, GroupNames, const Message*>;

  template <class Value>
  static Argument argument(const Value& value) {
    if constexpr (std::same_as<Value, Message>) {
      return &value;
    } else if constexpr (std::integral<Value>) {
      return static_cast<std::int64_t>(value);
    } else if constexpr (std::convertible_to<Value, std::string_view>) {
      return std::string_view(value);
    } else {
      return value;
    }
  }

  void fill(std::string_view pattern, std::span<const Argument> arguments);
  void add(const Argument& given, std::string_view format);
};

/// A part of a message that gives no figure of any people.
template <class... Arguments>
Message phrase(Pattern<sizeof...(Arguments)> pattern, const Arguments&... arguments) {
  return Message("", pattern, arguments...).about_nobody();
}

/// What a run has to tell beside its result.
using Notes = std::vector<Message>;

/// Adds a note, unless one with the same words is there.
void add_note(Notes& notes, Message note);

}  // namespace evenhand
