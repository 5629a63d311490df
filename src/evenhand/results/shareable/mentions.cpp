#include "evenhand/results/shareable/mentions.hpp"

#include <algorithm>
#include <cctype>

#include "evenhand/base/text.hpp"
#include "evenhand/data/column.hpp"

namespace evenhand {

namespace {

bool holds_word(std::string_view text, const std::string& word) {
  const auto is_letter = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  // A quoted name may have been cut short.
  if (text.find(quote(word)) != std::string_view::npos) return true;
  for (auto at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if (!is_letter(at - 1) && !is_letter(at + word.size())) return true;
  }
  return false;
}

}  // namespace

void SmallGroups::add(const AuditResult& audit, double least) {
  for (const GroupingResult& grouping : audit.groupings) {
    for (const GroupResult& group : grouping.groups) {
      if (group.people >= least || !names_.insert(group.name).second) continue;
      std::vector<std::string> texts;
      for (const auto& value : group.values) texts.push_back(value.value_or(""));
      const std::string values = value_key(join(texts, ","));
      spellings_.insert({value_key(group.name), values});
      if (grouping.columns.size() == 1) spellings_.insert(fold(grouping.columns[0]) + "=" + values);
    }
  }
}

bool SmallGroups::named_in(const Message& message) const {
  for (const std::string& name : message.groups) {
    if (names_.contains(name)) return true;
  }
  for (const Message::Piece& piece : message.pieces) {
    if (piece.kind != Message::Piece::Kind::value) continue;
    for (const std::string& name : names_) {
      if (holds_word(piece.text, name)) return true;
    }
  }
  return false;
}

std::string SmallGroups::hide_in_value(std::string_view option, const std::string& value) const {
  const GroupMention mention = mentions_(option);
  const auto is_small = [&](std::string_view text) { return spellings_.contains(value_key(text)); };
  const std::size_t equals = mention == GroupMention::names ? value.find('=') : value.rfind('=');
  const std::string before = value.substr(0, equals);
  const std::string after = equals == std::string::npos ? "" : value.substr(equals + 1);
  switch (mention) {
    case GroupMention::none:
      break;
    case GroupMention::value:
      if (is_small(value) || (!after.empty() && is_small(after))) return kHidden;
      break;
    case GroupMention::value_and_number:
      if (is_small(before)) return kHidden + ("=" + after);
      break;
    case GroupMention::names: {
      std::vector<std::string> pairs = split(after, ',');
      std::erase_if(pairs, [&](const std::string& pair) {
        return spellings_.contains(fold(before) + "=" + value_key(split(pair, ':')[0]));
      });
      return pairs.empty() ? "" : before + "=" + join(pairs, ",");
    }
  }
  return value;
}

OptionValues SmallGroups::hide_in(const OptionValues& options) const {
  OptionValues shown = options;
  for (auto& [name, option] : shown) {
    for (std::string& text : option.texts) text = hide_in_value(name, text);
    std::erase(option.texts, "");
  }
  return shown;
}

std::vector<std::string> SmallGroups::hide_in(const std::vector<std::string>& command_line) const {
  std::vector<std::string> kept;
  for (const std::string& word : command_line) {
    // A value follows its option, or is joined to it if it starts with a dash.
    const bool is_option = word.starts_with("--");
    const std::size_t equals = word.find('=');
    if (is_option && equals != std::string::npos) {
      const std::string value = hide_in_value(word.substr(2, equals - 2), word.substr(equals + 1));
      if (!value.empty()) kept.push_back(word.substr(0, equals + 1) + value);
    } else if (is_option || kept.empty() || !kept.back().starts_with("--")) {
      kept.push_back(word);
    } else if (std::string value = hide_in_value(kept.back().substr(2), word);
               !value.empty() || word.empty()) {
      kept.push_back(std::move(value));
    } else {
      kept.pop_back();
    }
  }
  return kept;
}

}  // namespace evenhand
