#include "evenhand/data/time_order.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "evenhand/base/error.hpp"
#include "evenhand/base/sort.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/data/temporal.hpp"

namespace evenhand {
namespace {

// A side of a cut may be this many times smaller than was asked for.
constexpr double kMostShortfall = 4;

// The text with each digit as 9 and each English month as M, in lower case: "9 M 9999".
std::string date_shape(std::string_view text) {
  constexpr std::array<std::string_view, 12> kMonths = {
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  const std::string folded = fold(text);
  std::string shape;
  for (std::size_t at = 0; at < folded.size();) {
    const std::size_t end =
        std::min(folded.find_first_not_of("abcdefghijklmnopqrstuvwxyz", at), folded.size());
    if (end == at) {
      shape += std::isdigit(static_cast<unsigned char>(folded[at])) != 0 ? '9' : folded[at];
      ++at;
      continue;
    }
    const std::string word = folded.substr(at, end - at);
    const auto is_month = [&](std::string_view month) { return month.starts_with(word); };
    shape += word.size() >= 3 && std::ranges::any_of(kMonths, is_month) ? "M" : word;
    at = end;
  }
  return shape;
}

// A value that can be compared with others of its kind.
struct TimePoint {
  enum class Kind { number, moment, span, month, quarter };
  Kind kind;
  long double value;
};

// `2024-01` or `2024Q1`.
std::optional<TimePoint> read_period(std::string_view text) {
  constexpr std::size_t kLongest = 7;
  if (text.size() > kLongest || !(text.starts_with("19") || text.starts_with("20")))
    return std::nullopt;
  const std::string shape = date_shape(text);
  const bool is_month = shape == "9999-99" || shape == "9999/99";
  if (!is_month && shape != "9999q9" && shape != "9999-q9" && shape != "9999 q9")
    return std::nullopt;
  const int parts = is_month ? 12 : 4;
  const auto year = plain_number(text.substr(0, 4));
  const auto part = plain_number(text.substr(text.size() - (is_month ? 2 : 1)));
  if (!year || !part || *part < 1 || *part > parts) return std::nullopt;
  return TimePoint{is_month ? TimePoint::Kind::month : TimePoint::Kind::quarter,
                   *year * parts + *part};
}

std::optional<TimePoint> read_time_point(const Level& level) {
  using enum TimePoint::Kind;
  if (const auto value = plain_number(level.code.empty() ? level.key : level.code))
    return TimePoint{number, *value};
  std::optional<Temporal> temporal = parse_temporal(level.text);
  // A week, as pandas writes it, is its first and last day.
  if (!temporal && level.text.size() == 21 && level.text[10] == '/')
    temporal = parse_temporal(std::string_view(level.text).substr(0, 10));
  if (!temporal) return read_period(level.text);
  return TimePoint{temporal->kind == Temporal::Kind::moment ? moment : span,
                   static_cast<long double>(temporal->nanoseconds)};
}

// Equal values get one rank. `order` lists the positions from the least value.
Buffer<std::int32_t> ranks_along(const Rows& order, const auto& values) {
  Buffer<std::int32_t> ranks(order.size());
  std::int32_t rank = 0;
  for (std::size_t at = 0; at < order.size(); ++at) {
    if (at > 0 && values[order[at]] != values[order[at - 1]]) ++rank;
    ranks[order[at]] = rank;
  }
  return ranks;
}

// The first time of the later side, and the rows before it.
struct TimeCut {
  std::int32_t time;
  double rows_before;
};

// Those that part no person's rows and leave so many rows on each side, from the earliest.
std::vector<TimeCut> possible_cuts(Codes times, Codes people, double least_before,
                                   double least_after) {
  const std::int32_t count = std::ranges::max(times) + 1;
  std::vector<std::uint32_t> rows_at(count);
  for (const auto time : times) ++rows_at[time];
  // For each time, the latest of anybody who has a row then.
  std::vector<std::int32_t> reach(count);
  if (!people.empty()) {
    std::vector<std::int32_t> last(std::ranges::max(people) + 1);
    for (std::size_t row = 0; row < times.size(); ++row)
      last[people[row]] = std::max(last[people[row]], times[row]);
    for (std::size_t row = 0; row < times.size(); ++row)
      reach[times[row]] = std::max(reach[times[row]], last[people[row]]);
  }
  std::vector<TimeCut> cuts;
  double before = 0;
  std::int32_t reached = 0;
  for (std::int32_t time = 0; time < count; ++time) {
    if (rows_at[time] == 0) continue;
    if (reached < time && before >= least_before && times.size() - before >= least_after)
      cuts.push_back({time, before});
    before += rows_at[time];
    reached = std::max(reached, reach[time]);
  }
  return cuts;
}

std::int32_t nearest_cut(const std::vector<TimeCut>& cuts, double rows_before) {
  const auto miss = [&](const TimeCut& cut) { return std::abs(cut.rows_before - rows_before); };
  return std::ranges::min(cuts, {}, miss).time;
}

Split split_at_times(Codes times, std::int32_t first_held, std::int32_t end) {
  return {rows_where(times.size(), [&](auto row) { return times[row] < first_held; }),
          rows_where(times.size(),
                     [&](auto row) { return times[row] >= first_held && times[row] < end; })};
}

}  // namespace

bool looks_like_date(std::string_view text) {
  if (const auto temporal = parse_temporal(text)) return temporal->kind == Temporal::Kind::moment;
  constexpr std::size_t kLongestDate = 40;
  if (text.size() > kLongestDate || text.find_first_of("0123456789") == std::string_view::npos)
    return false;
  if (read_period(text)) return true;
  // Here Y is a run of four digits, and N of one or two.
  std::string shape = date_shape(text);
  for (const auto& [run, mark] : {std::pair{"9999", "Y"}, {"99", "N"}, {"9", "N"}}) {
    for (std::size_t at = shape.find(run); at != std::string::npos; at = shape.find(run))
      shape.replace(at, std::string_view(run).size(), mark);
  }
  constexpr std::array<std::string_view, 20> kShapes = {
      "N/N/Y", "N/N/N", "N.N.Y", "N-N-Y", "Y/N/N",  "Y.N.N",      "Y-N-N",
      "N/Y",   "N M Y", "N-M-Y", "N-M-N", "N/M/Y",  "NMY",        "M N Y",
      "M Y",   "M-Y",   "M-N",   "qN Y",  "M N, Y", "Y-N-N/Y-N-N"};
  return std::ranges::any_of(kShapes, [&](std::string_view date) {
    if (!shape.starts_with(date)) return false;
    const std::string_view rest = std::string_view(shape).substr(date.size());
    return rest.empty() || rest.starts_with(" N:") || rest.starts_with(", N:");
  });
}

Rows rows_with_time(const Column& column) {
  if (column.numeric)
    return rows_where(column.size(), [&](auto row) { return !std::isnan(column.numbers[row]); });
  std::vector<char> blank;
  blank.reserve(column.levels.size());
  for (const Level& level : column.levels) blank.push_back(means_missing(level.text) ? 1 : 0);
  return rows_where(column.size(), [&](auto row) { return blank[column.codes[row]] == 0; });
}

Buffer<std::int32_t> rank_times(const Column& column) {
  if (column.numeric) {
    Rows order = order_descending(column.numbers);
    std::ranges::reverse(order);
    return ranks_along(order, column.numbers);
  }
  std::vector<long double> values;
  std::optional<TimePoint::Kind> kind;
  for (const Level& level : column.levels) {
    const std::optional<TimePoint> point = read_time_point(level);
    if (!point) {
      throw InputError("bad_time",
                       "{@time}: {} in column {} cannot be put in order. Give numbers, or write "
                       "the year first, as in 2024-03-27, 2024-03-27 09:30, 2024-03 or 2024Q1.",
                       quote(level.text), quote(column.name));
    }
    if (kind && kind != point->kind) {
      throw InputError("bad_time",
                       "{@time}: column {} holds both {} and {}, which cannot be put in one order. "
                       "Write all its values alike.",
                       quote(column.name), quote(column.levels[0].text), quote(level.text));
    }
    kind = point->kind;
    values.push_back(point->value);
  }
  Rows order = all_rows(values.size());
  std::ranges::sort(order, {}, [&](auto code) { return values[code]; });
  const Buffer<std::int32_t> ranks = ranks_along(order, values);
  Buffer<std::int32_t> times = column.codes;
  recode(times, {ranks.begin(), ranks.end()});
  return times;
}

Split split_by_time(Codes times, double test_size, Codes people) {
  if (test_size == 0) return {all_rows(times.size()), {}};
  const double held = std::ceil(test_size * times.size());
  const double kept = std::max(1.0, times.size() - held);
  const auto cuts_with = [&](Codes whole) {
    return possible_cuts(times, whole, kept / kMostShortfall, held / kMostShortfall);
  };
  const std::vector<TimeCut> cuts = cuts_with(people);
  if (!cuts.empty()) return split_at_times(times, nearest_cut(cuts, kept), INT32_MAX);
  if (cuts_with({}).empty()) {
    throw InputError(
        "no_time_split",
        "Too many rows share one {@time} for the latest to be held out at anything "
        "near {@test-size} {}. Give a finer time or another size, or leave out {@time}.",
        test_size);
  }
  throw InputError(
      "no_time_split",
      "The latest rows cannot be held out at anything near {@test-size} {}: some people "
      "have rows both before and after every such {@time}. Keep one row for each "
      "{@id}, give each person's rows the time of their first, or leave out {@time}.",
      test_size);
}

std::vector<Split> make_forward_folds(Codes times, Codes people, std::size_t count) {
  const double block = static_cast<double>(times.size()) / (count + 1);
  const std::vector<TimeCut> cuts =
      possible_cuts(times, people, block / kMostShortfall, block / kMostShortfall);
  if (cuts.empty()) return {};
  std::vector<std::int32_t> starts;
  for (std::size_t blocks = 1; blocks <= count; ++blocks) {
    const std::int32_t start = nearest_cut(cuts, blocks * block);
    if (starts.empty() || start != starts.back()) starts.push_back(start);
  }
  starts.push_back(INT32_MAX);
  std::vector<Split> folds;
  for (std::size_t at = 0; at + 1 < starts.size(); ++at)
    folds.push_back(split_at_times(times, starts[at], starts[at + 1]));
  return folds;
}

Rows held_out_in(const std::vector<Split>& folds) {
  const Rows all = all_rows(folds.back().train.size() + folds.back().test.size());
  Rows held;
  std::ranges::set_difference(all, folds.front().train, std::back_inserter(held));
  return held;
}

}  // namespace evenhand
