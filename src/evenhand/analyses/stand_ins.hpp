#pragma once

#include <optional>

#include "evenhand/base/message.hpp"
#include "evenhand/data/column.hpp"

namespace evenhand {

/// A note, if a column of numbers seems to say "no value" with one such as 999 or -1.
std::optional<Message> note_stand_in(const Column& column, const Identifiers& ids);

}  // namespace evenhand
