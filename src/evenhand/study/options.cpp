#include "evenhand/study/options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "evenhand/base/error.hpp"
#include "evenhand/base/named.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/study/config.hpp"

namespace evenhand {
namespace {

const OptionSpec* option_named(std::string_view name) {
  const auto found = std::ranges::find(option_table(), name, &OptionSpec::name);
  return found == option_table().end() ? nullptr : &*found;
}

void require_single(std::string_view name, std::size_t count, Command command) {
  if (count > 1)
    throw InputError(
        fmt::format("{} takes one --{}, and {} were given.", command_name(command), name, count));
}

}  // namespace

const CommandSpec& find_command(std::string_view name) {
  return find_named(commands(), name, "command");
}

std::string_view command_name(Command command) {
  return commands()[static_cast<int>(command)].name;
}

void reject_option(Command command, std::string_view name) {
  std::vector<std::string> others;
  if (const OptionSpec* option = option_named(name)) {
    for (const CommandSpec& other : commands()) {
      if (option->serves(other.command)) others.emplace_back(other.name);
    }
    throw InputError(fmt::format("--{} is not an option of {}; it is for {}.", name,
                                 command_name(command), quote_all(others)));
  }
  for (const OptionSpec& option : option_table()) {
    if (option.serves(command)) others.push_back(fmt::format("--{}", option.name));
  }
  const std::string typed = fmt::format("--{}", name);
  throw InputError(fmt::format("There is no option {}. {}", quote(typed), nearest(typed, others)));
}

Options make_options(Command command, const Settings& settings) {
  Options options;
  Settings all = settings;
  std::erase_if(all, [](const auto& setting) { return setting.second.empty(); });
  for (const auto& [name, values] : all) {
    const OptionSpec* option = option_named(name);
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
    const OptionSpec* option = option_named(name);
    if (values.empty() || (option != nullptr && !option->serves(command))) continue;
    if (option == nullptr || !option->repeated) require_single(name, values.size(), command);
    options.given.insert(name);
    if (option == nullptr) options.data = values[0];
    for (std::size_t at = 0; option != nullptr && at < values.size(); ++at)
      option->set(options, values[at]);
  }

  if (command != Command::audit) require_single("threshold", options.thresholds.size(), command);
  if (command != Command::frontier) require_single("lambda", options.lambdas.size(), command);
  if (command != Command::compare) require_single("method", options.methods.size(), command);
  if (!options.thresholds.empty() && options.method.capacity) {
    throw InputError("Give --threshold or --capacity, not both: each says who is selected.");
  }
  return options;
}

bool is_incidental(const OptionSpec& option) { return option.section == "Running"; }

std::vector<std::string> command_line(Command command, const Options& options) {
  std::vector<std::string> words = {"evenhand", std::string(command_name(command)),
                                    options.data.empty() ? "DATA" : options.data};
  const Options defaults;
  for (const OptionSpec& option : option_table()) {
    if (!option.serves(command) || is_incidental(option)) continue;
    const std::vector<std::string> values = option.get(options);
    const bool asks_for_folds =
        option.name == "folds" && command == Command::frontier && options.given.contains("folds");
    if (values == option.get(defaults) && !asks_for_folds) continue;
    for (const std::string& value : values) {
      words.push_back(fmt::format("--{}", option.name));
      if (option.kind == OptionSpec::Kind::flag) continue;
      value.starts_with('-') ? words.back() += "=" + value : words.emplace_back(value);
    }
  }
  return words;
}

}  // namespace evenhand
