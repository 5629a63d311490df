#pragma once

#include <string_view>

namespace evenhand {

enum class Verdict { within, exceeds, inconclusive };

std::string_view verdict_name(Verdict verdict);

}  // namespace evenhand
