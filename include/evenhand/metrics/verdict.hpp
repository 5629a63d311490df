#pragma once

#include <string_view>

namespace evenhand {

enum class Verdict { within, exceeds, inconclusive };

/// How two groups are compared.
enum class Scale { difference, ratio };

std::string_view verdict_name(Verdict verdict);

}  // namespace evenhand
