#include "evenhand/study/options/config.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/io/files.hpp"

namespace evenhand {
namespace {

std::string config_text(const toml::node& node, const std::string& where) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
  if (const auto* real = node.as_floating_point()) return number_text(real->get());
  throw InputError("bad_config", "{} must be text, a number, true or false, or a list of those.",
                   where);
}

}  // namespace

Settings read_config(const std::string& path) {
  toml::table table;
  try {
    table = toml::parse(read_file(path, "the options file"));
  } catch (const toml::parse_error& error) {
    throw InputError("bad_config", "{}, line {}: {}", path, error.source().begin.line,
                     error.description());
  }
  std::vector<std::string> names = {"data"};
  std::vector<std::string> paths = names;
  for (const OptionSpec& option : option_table()) {
    if (option.name != "config") names.emplace_back(option.name);
    if (option.kind == OptionSpec::Kind::path) paths.emplace_back(option.name);
  }

  Settings settings;
  for (const auto& [key, node] : table) {
    const std::string name = join(split(key.str(), '_'), "-");
    const std::string where =
        fmt::format("{}, line {}: {}", path, node.source().begin.line, quote(key.str()));
    if (std::ranges::count(names, name) == 0)
      throw InputError("bad_config", "{} is not an option. {}", where, nearest(name, names));
    std::vector<std::string>& values = settings[name];
    if (const auto* list = node.as_array()) {
      for (const toml::node& item : *list) values.push_back(config_text(item, where));
    } else {
      values.push_back(config_text(node, where));
    }
    if (std::ranges::count(paths, name) == 0) continue;
    for (std::string& value : values) {
      if (value != "-") value = std::filesystem::path(path).parent_path() / value;
    }
  }
  return settings;
}

}  // namespace evenhand
