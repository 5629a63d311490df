#include "cli/arguments.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cli/help.hpp"
#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/base/version.hpp"
#include "evenhand/io/files.hpp"

namespace evenhand::cli {

std::optional<Invocation> parse_arguments(int count, const char* const* words) {
  const std::string first = count > 1 ? words[1] : "";
  if (first == "--version") {
    write_file("-", fmt::format("evenhand {}\n", version()));
    return std::nullopt;
  }
  if (first.empty()) throw InputError("bad_usage", "Name a command.\n\n{}", program_help());
  if (first == "--help" || first == "-h" || first == "help") {
    write_file("-", count > 2 ? command_help(find_command(words[2])) : program_help());
    return std::nullopt;
  }

  const CommandSpec& command = find_command(first);
  CLI::App app;
  app.allow_extras();
  for (const OptionSpec& option : option_table()) {
    const std::string name = fmt::format("--{}", option.name);
    if (option.kind == OptionSpec::Kind::flag) {
      app.add_flag(name);
    } else {
      app.add_option(name)->take_all()->allow_extra_args(false);
    }
  }
  try {
    app.parse(count - 1, words + 1);
  } catch (const CLI::CallForHelp&) {
    write_file("-", command_help(command));
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError("bad_usage", "{}", error.what());
  }

  Settings settings;
  for (const OptionSpec& option : option_table()) {
    settings[std::string(option.name)] =
        app.get_option(fmt::format("--{}", option.name))->results();
  }
  for (const std::string& word : app.remaining()) {
    if (word.size() > 1 && word.starts_with('-') && word != "--") {
      reject_option(command.command, split(word, '=')[0].substr(word.starts_with("--") ? 2 : 1));
    }
    if (word != "--") settings["data"].push_back(word);
  }
  if (settings["data"].size() > 1) {
    throw InputError("bad_usage",
                     "{} reads one file, and was given {}. Put quotes around a name with spaces, "
                     "and repeat an option for each of its values.",
                     command.name, quote_all(settings["data"]));
  }
  return Invocation{command.command, make_options(command.command, settings)};
}

}  // namespace evenhand::cli
