#pragma once

#include <string>

#include "evenhand/study/options.hpp"

namespace evenhand {

/// The settings in a TOML file, with relative paths taken from the file's own folder.
Settings read_config(const std::string& path);

}  // namespace evenhand
