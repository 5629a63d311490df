#include "evenhand/study/options.hpp"

#include <algorithm>

#include "evenhand/base/error.hpp"
#include "evenhand/base/named.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/study/options/config.hpp"
#include "evenhand/study/options/option_values.hpp"

namespace evenhand {
const CommandSpec& find_command(std::string_view name) {
  return find_named(commands(), name, "command");
}

std::string_view command_name(Command command) {
  return commands()[static_cast<int>(command)].name;
}

void reject_option(Command command, std::string_view name) {
  std::vector<std::string> others;
  if (const OptionSpec* option = find_option(name)) {
    for (const CommandSpec& other : commands()) {
      if (option->serves(other.command)) others.emplace_back(other.name);
    }
    throw InputError("unknown_option", "{} is not an option of {}; it is for {}.", OptionName{name},
                     command_name(command), quote_all(others));
  }
  for (const OptionSpec& option : option_table()) {
    if (option.serves(command)) others.push_back(on_command_line(option.name, ""));
  }
  // Names are compared as they are typed, with their dashes.
  const std::vector<std::string> alike = by_likeness(on_command_line(name, ""), others);
  const auto named = [&](std::size_t rank) {
    return OptionName{std::string_view(alike[rank]).substr(2)};
  };
  throw InputError("unknown_option", "There is no option {}. The nearest are '{}', '{}' and '{}'.",
                   quote(on_command_line(name, "")), named(0), named(1), named(2));
}

Options make_options(Command command, const Settings& settings) {
  Options options;
  Settings all = settings;
  std::erase_if(all, [](const auto& setting) { return setting.second.empty(); });
  for (const auto& [name, values] : all) {
    const OptionSpec* option = find_option(name);
    if (name != "data" && (option == nullptr || !option->serves(command)))
      reject_option(command, name);
    options.typed.insert(name);
  }
  if (all.contains("config")) {
    Settings from_file = read_config(all["config"].back());
    // Each pair answers one question, so either of them typed overrules both in the file.
    for (const auto& [one, other] : {std::pair{"threshold", "capacity"}, {"test", "test-size"}}) {
      if (all.contains(one)) from_file.erase(other);
      if (all.contains(other)) from_file.erase(one);
    }
    all.merge(from_file);
  }

  for (const auto& [name, values] : all) {
    const OptionSpec* option = find_option(name);
    if (values.empty() || (option != nullptr && !option->serves(command))) continue;
    if (values.size() > 1 && (option == nullptr || !option->repeats(command))) {
      throw InputError("repeated_option", "{} takes one {}, and {} were given.",
                       command_name(command), OptionName{name}, values.size());
    }
    options.given.insert(name);
    if (option == nullptr) {
      options.data = values[0];
      continue;
    }
    for (const std::string& value : values) option->set(options, value);
  }
  if (!options.thresholds.empty() && options.method.capacity) {
    throw InputError("conflicting_options",
                     "Give {@threshold} or {@capacity}, not both: each says who is selected.");
  }
  return options;
}

}  // namespace evenhand
