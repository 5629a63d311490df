#pragma once

#include "evenhand/analyses/evidence.hpp"
#include "evenhand/data/classes.hpp"
#include "evenhand/results/analysis_result.hpp"

namespace evenhand {

/// The features that may give the label away, the most telling first. A real label is cut at its
/// median.
std::vector<LeakResult> find_leaks(const Evidence& evidence, Task task, const Classes& classes);

}  // namespace evenhand
