#include "evenhand/results/shareable/mentions.hpp"

#include <fmt/core.h>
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
  for (const GroupingResult& grouping : audit.groupings) add(grouping, least);
}

void SmallGroups::add(const GroupingResult& grouping, double least) {
  for (const StratumResult& stratum : grouping.strata) {
    double people = 0;
    for (const GroupResult& group : stratum.groups) people += group.people;
    if (people >= least) continue;
    for (const auto& value : stratum.values)
      strata_.emplace(fold(grouping.control), value_key(value.value_or("")));
  }
  const std::string column = grouping.columns.size() == 1 ? fold(grouping.columns[0]) : "";
  if (!column.empty()) columns_.insert(column);
  for (const GroupResult& group : grouping.groups) {
    if (group.people >= least) continue;
    names_.insert(group.name);
    std::vector<std::string> texts;
    for (const auto& value : group.values) texts.push_back(value.value_or(""));
    for (const std::string& key : {value_key(group.name), value_key(join(texts, ","))}) {
      spellings_.insert(key);
      if (!column.empty()) spellings_.insert(fmt::format("{}={}", column, key));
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
  const auto is_small_in = [&](const std::string& column, const std::string& text) {
    const std::string key = value_key(text);
    return spellings_.contains(fold(column) + "=" + key) ||
           std::ranges::any_of(strata_, [&](const auto& stratum) {
             return stratum.second == key && holds_word(stratum.first, fold(column));
           });
  };
  const std::size_t equals = mention == GroupMention::names ? value.find('=') : value.rfind('=');
  const std::string before = value.substr(0, equals);
  const std::string after = equals == std::string::npos ? "" : value.substr(equals + 1);
  switch (mention) {
    case GroupMention::none:
      break;
    case GroupMention::value:
      // The same value may be small in one column and large in another.
      if (!after.empty() && columns_.contains(fold(before)))
        return is_small_in(before, after) ? kHidden : value;
      if (is_small(value) || (!after.empty() && (is_small(after) || is_small_in(before, after))))
        return kHidden;
      break;
    case GroupMention::value_and_number:
      if (is_small(before)) return kHidden + ("=" + after);
      break;
    case GroupMention::names: {
      std::vector<std::string> pairs = split(after, ',');
      std::erase_if(pairs, [&](const std::string& pair) {
        // A merged group goes by its name.
        return std::ranges::any_of(
            split(pair, ':'), [&](const std::string& part) { return is_small_in(before, part); });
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
