#pragma once

#include <string>

#include "evenhand/study/options.hpp"

namespace evenhand::cli {

std::string program_help();
std::string command_help(const CommandSpec& command);

}  // namespace evenhand::cli
