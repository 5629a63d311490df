#include "evenhand/io/readstat/time_format.hpp"

#include <fmt/core.h>

#include <array>
#include <chrono>
#include <cmath>

namespace evenhand::io {
namespace {

using TimeKind = TimeFormat::Kind;

constexpr double kDaySeconds = 86'400;
constexpr double kDaysFrom1960 = 3653;

constexpr double seconds_until(int year, unsigned month = 1, unsigned day = 1) {
  const std::chrono::sys_days date = std::chrono::year(year) / std::chrono::month(month) / day;
  return kDaySeconds * static_cast<double>(date.time_since_epoch().count());
}

double without_leap_seconds(double seconds) {
  // The year and month that each came just before.
  constexpr std::array kLeaps = {197207, 197301, 197401, 197501, 197601, 197701, 197801,
                                 197901, 198001, 198107, 198207, 198307, 198507, 198801,
                                 199001, 199101, 199207, 199307, 199407, 199601, 199707,
                                 199901, 200601, 200901, 201207, 201507, 201701};
  for (const int leap : kLeaps) {
    if (seconds >= seconds_until(leap / 100, leap % 100)) --seconds;
  }
  return seconds;
}

bool is_listed(const std::string& name, std::string_view names) {
  return fmt::format(" {} ", names).find(" " + name + " ") != std::string::npos;
}

std::optional<TimeFormat> spss_time(const std::string& name) {
  constexpr double kEpoch = -seconds_until(1582, 10, 14);
  if (is_listed(name, "DATE ADATE EDATE JDATE SDATE MOYR QYR WKYR")) {
    return TimeFormat{TimeKind::date, 1, kEpoch};
  }
  if (is_listed(name, "DATETIME YMDHMS")) return TimeFormat{TimeKind::moment, 1, kEpoch};
  if (is_listed(name, "TIME DTIME MTIME")) return TimeFormat{TimeKind::duration};
  return std::nullopt;
}

std::optional<TimeFormat> sas_time(const std::string& name) {
  if (name.empty()) return std::nullopt;
  // A last letter may choose the separator.
  const bool lettered = std::string_view("BCDNPS").find(name.back()) != std::string_view::npos;
  constexpr std::string_view kSeparated = "DDMMYY MMDDYY YYMMDD MMYY YYMM YYQ YYQR";
  if (is_listed(name, kSeparated) ||
      (lettered && is_listed(name.substr(0, name.size() - 1), kSeparated)) ||
      name.starts_with("NLDATE") ||
      is_listed(name,
                "DATE DAY DOWNAME JULDAY JULIAN MONNAME MONTH MONYY QTR QTRR WEEKDATE WEEKDATX "
                "WEEKDAY WEEKU WEEKV WEEKW WORDDATE WORDDATX YEAR YYMON B8601DA E8601DA IS8601DA "
                "EURDFDD EURDFDE EURDFMY EURDFWDX EURDFWKX MINGUO NENGO")) {
    return TimeFormat{TimeKind::date, kDaySeconds, kDaysFrom1960};
  }
  if (name.starts_with("NLDATM") ||
      is_listed(name,
                "DATETIME DATEAMPM DTDATE DTMONYY DTWKDATX DTYEAR DTYYQC MDYAMPM EURDFDT B8601DN "
                "B8601DT B8601DX B8601DZ E8601DN E8601DT E8601DX E8601DZ IS8601DN IS8601DT "
                "IS8601DZ")) {
    return TimeFormat{TimeKind::moment, 1, kDaysFrom1960 * kDaySeconds};
  }
  // This one shows only the clock, and serves for date-times too.
  if (name == "TOD") return TimeFormat{TimeKind::time_of_day};
  if (is_listed(name, "TIME TIMEAMPM HHMM HOUR MMSS NLTIME NLTIMAP B8601TM E8601TM IS8601TM")) {
    return TimeFormat{TimeKind::duration};
  }
  return std::nullopt;
}

std::optional<TimeFormat> stata_time(std::string_view format) {
  constexpr double kEpoch = kDaysFrom1960 * kDaySeconds * 1000;
  format.remove_prefix(std::min(format.find_first_not_of("%-"), format.size()));
  if (format.starts_with("td") || format.starts_with('d')) {
    return TimeFormat{TimeKind::date, kDaySeconds, kDaysFrom1960};
  }
  if (format.starts_with("tm")) return TimeFormat{TimeKind::month};
  if (format.starts_with("tq")) return TimeFormat{TimeKind::quarter};
  if (format.starts_with("tC")) return TimeFormat{TimeKind::moment_with_leap_seconds, 1e-3, kEpoch};
  if (!format.starts_with("tc")) return std::nullopt;
  // Stata has no type for a time of day, only date-times that show no part of the date.
  const bool clock =
      format.size() > 2 && format.find_first_of("CcYyNnDdJjoqWw", 2) == std::string_view::npos;
  return clock ? TimeFormat{TimeKind::time_of_day, 1e-3}
               : TimeFormat{TimeKind::moment, 1e-3, kEpoch};
}

}  // namespace

std::optional<std::int64_t> TimeFormat::count(double stored) const {
  if (kind == Kind::month || kind == Kind::quarter) {
    const double in_year = kind == Kind::month ? 12 : 4;
    const double periods = std::floor(stored) + 1960 * in_year;
    if (!(periods >= in_year && periods < 10'000 * in_year)) return std::nullopt;
    return static_cast<std::int64_t>(periods);
  }
  constexpr double kFirst = seconds_until(1);
  constexpr double kEnd = seconds_until(10'000);
  double seconds = (stored - epoch) * unit;
  if (kind == Kind::moment_with_leap_seconds) seconds = without_leap_seconds(seconds);
  if (!(seconds >= (kind == Kind::duration ? -kEnd : kFirst) && seconds < kEnd))
    return std::nullopt;
  const double days = std::floor(seconds / kDaySeconds);
  if (kind == Kind::date) return static_cast<std::int64_t>(days);
  if (kind == Kind::time_of_day) seconds -= days * kDaySeconds;
  // A double that counts centuries, as those of SPSS do, does not hold single microseconds.
  const std::int64_t step = std::abs(stored * unit) < 0x1p32 ? 1 : 100;
  return step * std::llround(seconds * (1e6 / static_cast<double>(step)));
}

std::string TimeFormat::period(std::int64_t count) const {
  return kind == Kind::month ? fmt::format("{:04}-{:02}", count / 12, count % 12 + 1)
                             : fmt::format("{:04}Q{}", count / 4, count % 4 + 1);
}

std::optional<TimeFormat> time_format(const PackageFile& file, std::string_view format) {
  if (file.is_stata()) return stata_time(format);
  return file.is_spss() ? spss_time(format_name(format)) : sas_time(format_name(format));
}

std::string format_name(std::string_view format) {
  std::string name(format.substr(0, format.find_last_not_of("0123456789.") + 1));
  for (char& letter : name) {
    if (letter >= 'a' && letter <= 'z') letter += 'A' - 'a';
  }
  return name;
}

}  // namespace evenhand::io
