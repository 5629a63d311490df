#pragma once

#include <vector>

#include "evenhand/models/subset.hpp"

namespace evenhand {

/// Columns "reason_1" to "reason_3": the features that move each row's score furthest from that
/// of an average training row, as in "Debtor = 1 lowers the score". Refuses a scorer that gives no
/// contributions.
std::vector<Column> main_reasons(const Model& model, Subset& batch, const Names& names);

}  // namespace evenhand
