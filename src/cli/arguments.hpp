#pragma once

#include <optional>

#include "evenhand/study/options.hpp"

namespace evenhand::cli {

struct Invocation {
  Command command;
  Options options;
};

/// Nothing if help or the version was asked for, and has been printed. Throws `InputError`.
std::optional<Invocation> parse_arguments(int count, const char* const* words);

}  // namespace evenhand::cli
