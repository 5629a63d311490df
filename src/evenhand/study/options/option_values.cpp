#include "evenhand/study/options/option_values.hpp"

#include <algorithm>

namespace evenhand {

const OptionSpec* find_option(std::string_view name) {
  const auto found = std::ranges::find(option_table(), name, &OptionSpec::name);
  return found == option_table().end() ? nullptr : &*found;
}

GroupMention group_mention(std::string_view name) {
  const OptionSpec* option = find_option(name);
  return option != nullptr ? option->rule.mention : GroupMention::none;
}

OptionValues option_values(Command command, const Options& options) {
  std::vector<std::string_view> names;
  for (const OptionSpec& option : option_table()) {
    if (option.serves(command) && !option.incidental) names.push_back(option.name);
  }
  return option_values(names, options);
}

OptionValues option_values(const std::vector<std::string_view>& names, const Options& options) {
  OptionValues all;
  for (const OptionSpec& option : option_table()) {
    if (std::ranges::count(names, option.name) == 0) continue;
    OptionValue value{.texts = option.get(options)};
    if (value.texts.empty()) continue;
    const bool is_number = option.kind == OptionSpec::Kind::number;
    if (is_number) value.kind = OptionValue::Kind::number;
    if (option.kind == OptionSpec::Kind::flag) value.kind = OptionValue::Kind::flag;
    const bool usually_one = is_number || option.name == "control" || option.name == "criterion";
    value.list = option.repeated && (!usually_one || value.texts.size() > 1);
    all.emplace_back(option.name, std::move(value));
  }
  return all;
}

std::vector<std::string> command_line(Command command, const Options& options) {
  std::vector<std::string> words = {"evenhand", std::string(command_name(command)),
                                    options.data.empty() ? "DATA" : options.data};
  const Options defaults;
  for (const OptionSpec& option : option_table()) {
    if (!option.serves(command) || option.incidental) continue;
    const std::vector<std::string> values = option.get(options);
    // Even their usual number cross-validates a frontier, and overrules the two of plentiful rows.
    const bool asks_for_folds = option.name == "folds" && options.given.contains("folds");
    const bool beside_ratio = option.name == "tolerance" && options.method.gives_a_ratio();
    if (values == option.get(defaults) && !asks_for_folds && !beside_ratio) continue;
    for (const std::string& value : values) {
      words.push_back(on_command_line(option.name, ""));
      if (option.kind == OptionSpec::Kind::flag) continue;
      if (value.starts_with('-')) {
        words.back() += "=" + value;
      } else {
        words.push_back(value);
      }
    }
  }
  return words;
}

}  // namespace evenhand
