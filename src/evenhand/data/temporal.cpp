#include "evenhand/data/temporal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <map>

namespace evenhand {
namespace {

using Nanoseconds = Temporal::Nanoseconds;
constexpr Nanoseconds kSecond = Temporal::kSecond;
constexpr Nanoseconds kMinute = 60 * kSecond;
constexpr Nanoseconds kHour = 60 * kMinute;
constexpr Nanoseconds kDay = Temporal::kDay;

// Reads a text from its front. After a mismatch, `finished` is never true.
class TemporalReader {
 public:
  explicit TemporalReader(std::string_view text) : rest_(text) {}

  bool finished() const { return sound_ && rest_.empty(); }
  void require(bool condition) { sound_ = sound_ && condition; }

  bool take(std::string_view part) {
    if (!rest_.starts_with(part)) return false;
    rest_.remove_prefix(part.size());
    return true;
  }

  std::int64_t digits(std::size_t fewest = 1, std::size_t most = 15) {
    std::int64_t number = 0;
    std::size_t count = 0;
    for (; count < most && at_digit(); ++count, rest_.remove_prefix(1))
      number = 10 * number + (rest_.front() - '0');
    require(count >= fewest);
    return number;
  }

  /// What follows the whole seconds, if anything.
  Nanoseconds fraction() {
    if (!take(".")) return 0;
    require(at_digit());
    Nanoseconds part = 0;
    for (Nanoseconds unit = kSecond / 10; at_digit(); unit /= 10) part += unit * digits(1, 1);
    return part;
  }

  /// Such as `9:30`, `3:00 PM` or `36:00:00.5`.
  Nanoseconds clock() {
    const std::int64_t hours = digits();
    require(take(":"));
    Nanoseconds rest = sixtieths() * kMinute;
    if (take(":")) {
      rest += sixtieths() * kSecond;
      rest += fraction();
    }
    const bool afternoon = take(" PM");
    if (!afternoon && !take(" AM")) return hours * kHour + rest;
    require(hours <= 12);
    return (hours % 12 + (afternoon ? 12 : 0)) * kHour + rest;
  }

  /// How far the zone is ahead of UTC.
  Nanoseconds zone() {
    take(" ");
    if (finished() || take("Z") || take("UTC")) return 0;
    const bool behind = take("-");
    require(behind || take("+"));
    Nanoseconds ahead = digits(2, 2) * kHour;
    if (take(":") || at_digit()) ahead += sixtieths() * kMinute;
    if (take(":")) ahead += sixtieths() * kSecond;
    return behind ? -ahead : ahead;
  }

  /// A part of an ISO 8601 duration, such as `12H`, or 0 if another comes next.
  Nanoseconds part(std::string_view letter, Nanoseconds unit) {
    TemporalReader ahead = *this;
    const int sign = ahead.take("-") ? -1 : 1;
    Nanoseconds amount = ahead.digits() * unit;
    if (unit == kSecond) amount += ahead.fraction();
    if (!ahead.sound_ || !ahead.take(letter)) return 0;
    *this = ahead;
    return sign * amount;
  }

 private:
  bool at_digit() const { return !rest_.empty() && rest_.front() >= '0' && rest_.front() <= '9'; }
  std::int64_t sixtieths() {
    const std::int64_t number = digits(2, 2);
    require(number < 60);
    return number;
  }

  std::string_view rest_;
  bool sound_ = true;
};

Temporal read_moment(TemporalReader& reader, std::string_view separator) {
  const std::chrono::year year(static_cast<int>(reader.digits(4, 4)));
  reader.take(separator);
  const std::chrono::month month(reader.digits(2, 2));
  reader.require(reader.take(separator));
  const std::chrono::year_month_day date = year / month / std::chrono::day(reader.digits(2, 2));
  reader.require(date.ok());
  Nanoseconds moment = std::chrono::sys_days(date).time_since_epoch().count() * kDay;
  if (reader.take(" ") || reader.take("T")) {
    moment += reader.clock();
    moment -= reader.zone();
  }
  return {Temporal::Kind::moment, moment};
}

// `P1DT12H0M0.5S`, after its P.
Nanoseconds read_iso_span(TemporalReader& reader) {
  Nanoseconds span = reader.part("D", kDay);
  if (!reader.take("T")) return span;
  reader.require(!reader.finished());
  span += reader.part("H", kHour);
  span += reader.part("M", kMinute);
  return span + reader.part("S", kSecond);
}

Nanoseconds read_span(TemporalReader& reader, bool has_days) {
  const bool from_spark = reader.take("INTERVAL '");
  const int sign = reader.take("-") ? -1 : 1;
  if (reader.take("P")) return sign * read_iso_span(reader);
  if (!from_spark && !has_days) return sign * reader.clock();
  const Nanoseconds days = reader.digits() * kDay;
  if (from_spark) {
    reader.take(" ");
    const Nanoseconds clock = reader.clock();
    reader.require(reader.take("' DAY TO SECOND"));
    return sign * (days + clock);
  }
  // In `-1 days +23:00:00` and `-1 day, 23:00:00` the sign is that of the days alone.
  reader.require(reader.take(" days") || reader.take(" day"));
  if (!reader.take(", ") && !reader.take(" +") && !reader.take(" ")) return sign * days;
  const int clock_sign = reader.take("-") ? -1 : 1;
  return sign * days + clock_sign * reader.clock();
}

std::string clock_text(Nanoseconds span) {
  const auto whole = [](Nanoseconds count) { return static_cast<std::int64_t>(count); };
  std::string text = fmt::format("{:02}:{:02}:{:02}", whole(span / kHour),
                                 whole(span / kMinute % 60), whole(span / kSecond % 60));
  if (span % kSecond == 0) return text;
  text += fmt::format(".{:09}", whole(span % kSecond));
  return text.erase(text.find_last_not_of('0') + 1);
}

}  // namespace

std::string Temporal::text() const {
  if (kind == Kind::span) {
    if (nanoseconds < 0) return "-" + Temporal{kind, -nanoseconds}.text();
    if (nanoseconds == 0 || nanoseconds % kDay != 0) return clock_text(nanoseconds);
    return nanoseconds == kDay
               ? "1 day"
               : fmt::format("{} days", static_cast<std::int64_t>(nanoseconds / kDay));
  }
  constexpr Nanoseconds kCalendarDays = 10'000'000;  // std::chrono::year ends at 32767
  const Nanoseconds time = (nanoseconds % kDay + kDay) % kDay;
  const Nanoseconds days = (nanoseconds - time) / kDay;
  // Databases store "infinity" as the largest number of their type.
  if (days > kCalendarDays) return "end of time";
  if (days < -kCalendarDays) return "start of time";
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(static_cast<int>(days)))};
  const std::string day =
      fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                  static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  return time == 0 ? day : day + " " + clock_text(time);
}

double Temporal::seconds() const { return static_cast<double>(nanoseconds) / kSecond; }

std::optional<Temporal> parse_temporal(std::string_view text) {
  if (text.size() < 3 || std::string_view("0123456789-PI").find(text[0]) == std::string_view::npos)
    return std::nullopt;
  TemporalReader reader(text);
  Temporal value{Temporal::Kind::span, 0};
  if (text.size() >= 10 && (text[4] == '-' || text[4] == '/')) {
    value = read_moment(reader, text.substr(4, 1));
  } else {
    const bool has_days = text.find(" day") != std::string_view::npos;
    value.nanoseconds = read_span(reader, has_days);
    value.brief =
        !has_days && std::ranges::count(text, ':') < 2 && text.find('T') == std::string_view::npos;
  }
  if (!reader.finished()) return std::nullopt;
  return value;
}

std::optional<std::string> period_text(std::string_view frequency, std::int64_t ordinal) {
  static const std::map<std::string_view, Nanoseconds> kLengths = {
      {"D", kDay},    {"h", kHour},   {"H", kHour},           {"min", kMinute}, {"T", kMinute},
      {"s", kSecond}, {"S", kSecond}, {"ms", kSecond / 1000}, {"us", 1000},     {"ns", 1}};
  const auto moment = [](Nanoseconds since) {
    return Temporal{Temporal::Kind::moment, since}.text();
  };
  const auto year_and_part = [&](int parts) {
    const std::int64_t part = (ordinal % parts + parts) % parts;
    return std::pair(1970 + ordinal / parts - (ordinal % parts < 0 ? 1 : 0), part + 1);
  };
  // The ordinal of a multiple, such as "2M", counts single periods.
  frequency.remove_prefix(std::min(frequency.find_first_not_of("0123456789"), frequency.size()));
  const std::string_view unit = frequency.substr(0, frequency.find('-'));
  if (kLengths.contains(unit)) return moment(ordinal * kLengths.at(unit));
  constexpr std::int64_t kMostPeriods = 1'000'000'000;
  if (ordinal < -kMostPeriods || ordinal > kMostPeriods) return std::nullopt;
  if (unit == "Y" || unit == "A") return std::to_string(1970 + ordinal);
  if (unit == "Q") return fmt::format("{}Q{}", year_and_part(4).first, year_and_part(4).second);
  if (unit == "M")
    return fmt::format("{}-{:02}", year_and_part(12).first, year_and_part(12).second);
  // Week 0 of "W-SUN" ends on 28 December 1969, and that of each later weekday a day after.
  constexpr std::array<std::string_view, 7> kWeeks = {"W-SUN", "W-MON", "W-TUE", "W-WED",
                                                      "W-THU", "W-FRI", "W-SAT"};
  const auto* week = std::ranges::find(kWeeks, frequency);
  if (week == kWeeks.end()) return std::nullopt;
  const Nanoseconds last_day = (7 * ordinal + (week - kWeeks.begin()) - 4) * kDay;
  return moment(last_day - 6 * kDay) + "/" + moment(last_day);
}

std::optional<double> parse_seconds(std::string_view text) {
  const auto value = parse_temporal(text);
  if (!value || value->kind != Temporal::Kind::span) return std::nullopt;
  return value->seconds();
}

}  // namespace evenhand
