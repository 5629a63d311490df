#pragma once

#include <functional>
#include <vector>

namespace evenhand {

/// Work that may run on any thread, and gives the steps that must then run in order.
using OrderedTask = std::function<std::vector<std::function<void()>>()>;

/// Calls `next`, one call at a time, until it gives the empty task. Tasks run in parallel, only a
/// few ahead of the oldest unfinished one. The first exception in task order is rethrown.
void run_in_order(const std::function<OrderedTask()>& next);

}  // namespace evenhand
