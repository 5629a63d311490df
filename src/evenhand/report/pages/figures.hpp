#pragma once

#include <string>
#include <vector>

#include "evenhand/report/document.hpp"
#include "evenhand/results/figure.hpp"

/// How numbers are written. Each function gives "n/a" for NaN.
namespace evenhand::report {

using Format = std::string (*)(double);

/// 0.888 as "88.8%". Only 0 and 1 are written as 0% and 100%.
std::string percent(double share);
/// A change in a share, in percentage points: "-0.4".
std::string signed_points(double change);
/// Three decimals: gaps, ratios and areas.
std::string decimal(double number);
/// Four significant digits, for numbers of any size.
std::string significant(double number);
/// People, who are fractional only where a tie or a lot is shared out.
std::string headcount(double people);
std::string p_value_text(double p);

/// "1 person", "2 people".
std::string counted(double count, std::string_view one, std::string_view many);
/// "a, b and c", with a count in place of all past the first `most`.
std::string listed(std::vector<std::string> parts, std::size_t most = 6);

inline Ranged ranged(const Figure& figure) { return {figure.value, figure.low, figure.high}; }
/// The value with its interval as the detail, or "undefined".
TableCell figure_cell(const Figure& figure, Format format, bool with_interval = true);

}  // namespace evenhand::report
