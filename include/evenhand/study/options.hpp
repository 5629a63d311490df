#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "evenhand/base/option.hpp"
#include "evenhand/data/roles.hpp"
#include "evenhand/io/open.hpp"
#include "evenhand/remedies/method_options.hpp"

namespace evenhand {

enum class Command { explore, audit, compare, frontier, fit, predict };

constexpr unsigned command_bit(Command command) { return 1U << static_cast<unsigned>(command); }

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
  std::vector<std::string> trusted;
  std::vector<double> thresholds;
  std::vector<std::string> references;
  bool scan = false;
  bool gate = false;

  double test_size = 0.3;
  std::string test;
  std::vector<std::string> methods;
  std::string learner;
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

/// A row of the table of all options.
struct OptionSpec : Option<Options> {
  /// Its heading in help.
  std::string_view section;
  /// A bit for each `Command` that takes it, and for each that takes it several times if it is
  /// `repeated`.
  unsigned commands = 0;
  unsigned repeats_in = ~0U;
  /// Whether it has no bearing on any result.
  bool incidental = false;

  bool serves(Command command) const { return (commands & command_bit(command)) != 0; }
  bool repeats(Command command) const {
    return repeated && (repeats_in & command_bit(command)) != 0;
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

}  // namespace evenhand
