#pragma once

#include <vector>

#include "evenhand/models/model.hpp"

namespace evenhand {

/// Columns "reason_1" to "reason_3": the features that move each row's score furthest from that
/// of an average training row, as in "Debtor = 1 lowers the score". For our own learners only.
std::vector<Column> main_reasons(const Model& model, Sample& batch, const Names& names);

}  // namespace evenhand
