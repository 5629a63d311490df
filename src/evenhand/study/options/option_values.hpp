#pragma once

#include "evenhand/results/remedy_result.hpp"
#include "evenhand/study/options.hpp"

namespace evenhand {

/// Null if there is none.
const OptionSpec* find_option(std::string_view name);

/// How the option of this name may mention a group.
GroupMention group_mention(std::string_view name);

/// The values of all of a command's options that bear on its result.
OptionValues option_values(Command command, const Options& options);

/// The values of the named options, in the order of the table. Those that are unset are left out.
OptionValues option_values(const std::vector<std::string_view>& names, const Options& options);

}  // namespace evenhand
