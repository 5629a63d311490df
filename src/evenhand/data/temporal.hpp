#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace evenhand {

/// A date, a time of day or a duration, whichever format it came from.
struct Temporal {
  enum class Kind {
    /// Since 1970 in UTC. A date is its midnight, and a time without a zone is taken as it stands.
    moment,
    /// A duration, or a time of day as the time since midnight. Spreadsheets store them alike.
    span,
  };
  using Nanoseconds = __int128;
  static constexpr Nanoseconds kSecond = 1'000'000'000;
  static constexpr Nanoseconds kDay = 86'400 * kSecond;

  Kind kind;
  Nanoseconds nanoseconds;
  /// Whether it was written as briefly as `9:30` or `P1D`, which may be meant as a mere word.
  bool brief = false;

  /// The one spelling: `2024-02-29`, `2024-02-29 09:30:00`, `09:30:00.25`, `36:00:00` or `30 days`.
  std::string text() const;
  double seconds() const;
};

/// Reads the forms that put the largest unit first, and so mean one thing everywhere: ISO 8601, and
/// what pandas, Polars, R, Spark and DuckDB write. `text` is trimmed.
std::optional<Temporal> parse_temporal(std::string_view text);

/// Period number `ordinal` of a frequency such as "M" or "Q-DEC", as pandas counts and writes it:
/// `2024-01`, `2024Q1`. Nothing for business days.
std::optional<std::string> period_text(std::string_view frequency, std::int64_t ordinal);

/// The seconds of a duration or a time of day.
std::optional<double> parse_seconds(std::string_view text);

}  // namespace evenhand
