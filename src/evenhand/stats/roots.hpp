#pragma once

#include <functional>

namespace evenhand {

/// Where `function` is 0, given that it has opposite signs at `low` and `high` (TOMS 748).
/// A function that returns exactly 0 once it is close enough ends the search there.
double find_root(const std::function<double(double)>& function, double low, double high);

}  // namespace evenhand
