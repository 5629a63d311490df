#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "evenhand/data/roles.hpp"
#include "evenhand/io/open.hpp"
#include "evenhand/remedies/method_options.hpp"

namespace evenhand {

enum class Command { explore, audit, compare, frontier, fit, predict };

struct CommandSpec {
  Command command;
  std::string_view name;
  std::string_view question;
  std::string_view example;
};

std::span<const CommandSpec> commands();
const CommandSpec& find_command(std::string_view name);
std::string_view command_name(Command command);

/// Everything that a command can be told. Defaults are here; `option_table` has the rest.
struct Options {
  std::string data;
  ReadOptions read;
  Roles roles;
  MethodOptions method;

  std::string model;
  std::vector<double> thresholds;
  std::vector<std::string> references;
  bool scan = false;
  bool gate = false;

  double test_size = 0.3;
  std::string test;
  std::vector<std::string> methods;
  std::vector<double> lambdas;
  std::vector<double> strengths;
  int points = 20;
  std::vector<double> alphas;
  bool group_blind = false;
  bool explain = false;

  std::string output;
  std::string report;
  int min_cell = 10;
  bool json = false;
  int threads = 0;
  std::string config;

  /// The names of the options that were set, and of those not set by a TOML file.
  std::set<std::string, std::less<>> given;
  std::set<std::string, std::less<>> typed;
};

/// One option, declared once for the command line, the TOML file and Python.
struct OptionSpec {
  enum class Kind { flag, number, text, path };

  std::string_view name;
  /// Stands for the value in help, as "COL" does.
  std::string_view placeholder;
  std::string_view section;
  std::string help;
  /// A bit for each `Command` that takes it.
  unsigned commands = 0;
  Kind kind = Kind::text;
  bool repeated = false;
  /// Checks and stores one value, or throws an `InputError`. A flag takes "true" or "false".
  std::function<void(Options&, const std::string&)> set;
  /// The values as they would be typed; none if it is unset.
  std::function<std::vector<std::string>(const Options&)> get;

  bool serves(Command command) const {
    return (commands >> static_cast<unsigned>(command) & 1U) != 0;
  }
};

std::span<const OptionSpec> option_table();

/// Options as typed, by long name without the dashes. "data" is the table's path.
using Settings = std::map<std::string, std::vector<std::string>>;

/// Checks `settings`, and lays them over those of the TOML file that "config" names. An option of
/// another command is an error in `settings`, and passed over in the file, which may serve several.
Options make_options(Command command, const Settings& settings);

/// Throws the error for an option that `command` does not take, naming the nearest that it does.
[[noreturn]] void reject_option(Command command, std::string_view name);

/// The words of a command line that gives the same result: all options that differ from their
/// defaults, apart from those that only say where results go or how fast they come.
std::vector<std::string> command_line(Command command, const Options& options);

/// Whether the option has no bearing on any result.
bool is_incidental(const OptionSpec& option);

}  // namespace evenhand
