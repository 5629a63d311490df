#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "evenhand/io/readstat/package_format.hpp"

namespace evenhand::io {

/// How the numbers of a variable stand for time.
struct TimeFormat {
  enum class Kind { date, moment, moment_with_leap_seconds, duration, time_of_day, month, quarter };

  Kind kind;
  /// Seconds in one unit.
  double unit = 1;
  /// The number that stands for the start of 1970.
  double epoch = 0;

  /// Days for a date, months or quarters since year 0, and otherwise microseconds. Nothing if it is
  /// outside the years 1 to 9999, or a duration longer than those.
  std::optional<std::int64_t> count(double stored) const;
  /// A count of months or quarters as "2024-01" or "2024Q1".
  std::string period(std::int64_t count) const;
};

/// Nothing if `format`, the variable's display format, is not one of time.
std::optional<TimeFormat> time_format(const PackageFile& file, std::string_view format);

/// A format of SPSS or SAS in capitals, without its width and decimals.
std::string format_name(std::string_view format);

}  // namespace evenhand::io
