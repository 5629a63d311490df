#include "cli/help.hpp"

#include <fmt/core.h>

#include "evenhand/base/text.hpp"
#include "evenhand/remedies/method.hpp"

namespace evenhand::cli {
namespace {

constexpr std::size_t kHelpWidth = 96;

// A term, and its meaning wrapped in a column that starts at `indent`.
std::string help_entry(std::string_view term, std::string_view meaning, std::size_t indent) {
  std::string text;
  std::string line = fmt::format("  {:<{}}", term, indent - 3);
  for (const std::string& word : split(meaning, ' ')) {
    if (line.size() + word.size() >= kHelpWidth) {
      text += line + "\n";
      line.assign(indent - 1, ' ');
    }
    line += " " + word;
  }
  return text + line + "\n";
}

}  // namespace

std::string program_help() {
  std::string text =
      "Evenhand finds out whether a model treats groups of people differently, remedies it,\n"
      "and shows what the remedy costs.\n\nUsage: evenhand COMMAND DATA [OPTION...]\n\n";
  for (const CommandSpec& command : commands())
    text += help_entry(command.name, command.question, 12);
  return text +
         "\nDATA is a CSV, TSV, xlsx, Parquet, Feather, JSON Lines, SPSS, Stata or SAS file,\na "
         "folder of such parts, or - for standard "
         "input.\n"
         "evenhand COMMAND --help lists the options.\n";
}

std::string command_help(const CommandSpec& command) {
  std::string text = fmt::format("{}\n\nUsage: evenhand {} DATA [OPTION...]\n       {}\n",
                                 command.question, command.name, command.example);
  const Options defaults;
  std::string_view section;
  for (const OptionSpec& option : option_table()) {
    if (!option.serves(command.command)) continue;
    if (section != option.section) text += fmt::format("\n{}\n", section = option.section);
    const std::vector<std::string> usual = option.get(defaults);
    text += help_entry(
        fmt::format("--{} {}{}", option.name, option.placeholder, option.repeated ? "..." : ""),
        usual.empty() ? option.help : fmt::format("{} Default: {}.", option.help, usual[0]), 27);
    if (option.name != "method") continue;
    for (const Method& method : methods()) {
      text += help_entry(fmt::format("    {}", method.name), method.summary, 27);
    }
  }
  return text +
         "\nAn option with ... may be repeated. Exit status: 0 done, 2 bad options or input, 1 "
         "other failure.\n";
}

}  // namespace evenhand::cli
