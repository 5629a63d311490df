#pragma once

#include "evenhand/results/audit_result.hpp"
#include "evenhand/study/model_file/saved_model.hpp"

namespace evenhand {

/// Takes the groups of fewer than `min_cell` people out of a model that is to be saved: their
/// names, and every figure of them. No decision changes, since methods treat such a group as they
/// do one that training did not see. `train` is the model's audit on the training rows.
void forget_small_groups(SavedModel& saved, const AuditResult& train, int min_cell);

}  // namespace evenhand
