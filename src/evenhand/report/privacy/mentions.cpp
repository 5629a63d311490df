#include "evenhand/report/privacy/mentions.hpp"

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "evenhand/base/text.hpp"
#include "evenhand/data/column.hpp"

namespace evenhand::report {

void SmallGroups::add(View columns, View group) {
  const std::string name = group["name"].text();
  if (!names_.insert(name).second) return;
  const std::string values = value_key(join(group["values"].texts(), ","));
  spellings_.insert({value_key(name), values});
  if (columns.size() == 1) spellings_.insert(fold(columns.at(0).text()) + "=" + values);
}

bool SmallGroups::named_in(std::string_view sentence) const {
  const auto is_word = [&](std::size_t at) {
    return at < sentence.size() && std::isalnum(static_cast<unsigned char>(sentence[at])) != 0;
  };
  return std::ranges::any_of(names_, [&](const std::string& name) {
    if (sentence.find(quote(name)) != std::string_view::npos) return true;
    for (auto at = sentence.find(name); at != std::string_view::npos;
         at = sentence.find(name, at + 1)) {
      if (!is_word(at - 1) && !is_word(at + name.size())) return true;
    }
    return false;
  });
}

std::string SmallGroups::hide_in_value(std::string_view option, const std::string& value) const {
  const auto is_small = [&](std::string_view text) { return spellings_.contains(value_key(text)); };
  const std::size_t equals = option == "names" ? value.find('=') : value.rfind('=');
  const std::string before = value.substr(0, equals);
  const std::string after = equals == std::string::npos ? "" : value.substr(equals + 1);
  if (option == "names") {
    std::vector<std::string> pairs = split(after, ',');
    std::erase_if(pairs, [&](const std::string& pair) {
      return spellings_.contains(fold(before) + "=" + value_key(split(pair, ':')[0]));
    });
    return pairs.empty() ? "" : before + "=" + join(pairs, ",");
  }
  if (option == "group-weight") return is_small(before) ? kHidden + ("=" + after) : value;
  const bool names_a_group =
      option == "reference" || option == "flip-group" || option == "oversample-group";
  return names_a_group && (is_small(value) || (!after.empty() && is_small(after))) ? kHidden
                                                                                   : value;
}

void SmallGroups::hide_in_options(Json& options) const {
  for (const auto& [name, value] : options.items()) {
    if (value.is_string()) value = hide_in_value(name, value);
    if (!value.is_array() || value.empty() || !value[0].is_string()) continue;
    Json kept = Json::array();
    for (const Json& each : value) {
      if (std::string text = hide_in_value(name, each); !text.empty())
        kept.push_back(std::move(text));
    }
    value = std::move(kept);
  }
}

void SmallGroups::hide_in_command(Json& words) const {
  std::vector<std::string> kept;
  for (const std::string& word : View(words).texts()) {
    // A value follows its option, or is joined to it if it starts with a dash.
    const std::size_t equals = word.starts_with("--") ? word.find('=') : std::string::npos;
    if (equals != std::string::npos) {
      const std::string value = hide_in_value(word.substr(2, equals - 2), word.substr(equals + 1));
      if (!value.empty()) kept.push_back(word.substr(0, equals + 1) + value);
    } else if (word.starts_with("--") || kept.empty() || !kept.back().starts_with("--")) {
      kept.push_back(word);
    } else if (std::string value = hide_in_value(kept.back().substr(2), word);
               !value.empty() || word.empty()) {
      kept.push_back(std::move(value));
    } else {
      kept.pop_back();
    }
  }
  words = kept;
}

}  // namespace evenhand::report
