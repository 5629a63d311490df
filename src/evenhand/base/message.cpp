#include "evenhand/base/message.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "evenhand/base/text.hpp"

namespace evenhand {

std::string on_command_line(std::string_view name, std::string_view placeholder) {
  return fmt::format("--{}{}{}", name, placeholder.empty() ? "" : " ", placeholder);
}

Message::Message(OptionName option) : declared(true) { add(option, ""); }

void Message::fill(std::string_view pattern, std::span<const Argument> arguments) {
  auto next = arguments.begin();
  while (!pattern.empty()) {
    const std::size_t open = pattern.find('{');
    if (open > 0) pieces.push_back({Piece::Kind::words, std::string(pattern.substr(0, open))});
    if (open == std::string_view::npos) return;
    const std::string_view slot = pattern.substr(open, pattern.find('}', open) + 1 - open);
    pattern.remove_prefix(open + slot.size());
    if (slot[1] != '@') {
      add(*next++, slot);
      continue;
    }
    const std::vector<std::string> words = split(slot.substr(2, slot.size() - 3), ' ');
    pieces.push_back({Piece::Kind::option, words[0], words.size() > 1 ? words[1] : ""});
  }
}

void Message::add(const Argument& given, std::string_view format) {
  const auto add_value = [&](std::string value) {
    pieces.push_back({Piece::Kind::value, std::move(value)});
  };
  if (const auto* words = std::get_if<std::string_view>(&given)) {
    add_value(std::string(*words));
  } else if (const auto* whole = std::get_if<std::int64_t>(&given)) {
    add_value(std::to_string(*whole));
  } else if (const auto* real = std::get_if<double>(&given)) {
    add_value(fmt::format(fmt::runtime(format), *real));
  } else if (const auto* option = std::get_if<OptionName>(&given)) {
    pieces.push_back({Piece::Kind::option, std::string(option->name)});
  } else if (const auto* named = std::get_if<GroupNames>(&given)) {
    add_value(quote_all(named->names, named->most));
    const auto written = named->names.first(std::min(named->most, named->names.size()));
    groups.insert(groups.end(), written.begin(), written.end());
  } else if (const Message& inner = *std::get<const Message*>(given); !inner.empty()) {
    pieces.insert(pieces.end(), inner.pieces.begin(), inner.pieces.end());
    groups.insert(groups.end(), inner.groups.begin(), inner.groups.end());
    // Nobody can vouch for a message by wrapping it.
    people = std::min(people, inner.declared ? inner.people : 0);
    gives_gap |= inner.gives_gap;
  }
}

std::string Message::text(const Spelling& spell) const {
  std::string all;
  for (const Piece& piece : pieces)
    all += piece.kind == Piece::Kind::option ? spell(piece.text, piece.placeholder) : piece.text;
  return all;
}

std::vector<std::string> Message::options() const {
  std::vector<std::string> names;
  for (const Piece& piece : pieces) {
    if (piece.kind == Piece::Kind::option && std::ranges::count(names, piece.text) == 0)
      names.push_back(piece.text);
  }
  return names;
}

Message Message::about_nobody() && {
  declared = true;
  return std::move(*this);
}

Message Message::rests_on(double count) && {
  people = std::min(people, count);
  return std::move(*this).about_nobody();
}

Message Message::rests_on_groups() && {
  gives_gap = true;
  return std::move(*this).about_nobody();
}

void add_note(Notes& notes, Message note) {
  const std::string text = note.text();
  if (std::ranges::none_of(notes, [&](const Message& known) { return known.text() == text; }))
    notes.push_back(std::move(note));
}

}  // namespace evenhand
