#pragma once

#include <string_view>

namespace evenhand {

std::string_view version();

}  // namespace evenhand
