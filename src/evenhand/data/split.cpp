#include "evenhand/data/split.hpp"

#include <algorithm>
#include <cmath>
#include <memory_resource>
#include <unordered_map>

#include "evenhand/base/error.hpp"
#include "evenhand/base/random.hpp"

namespace evenhand {
namespace {

template <class Predicate>
Split hold_out(std::size_t rows, const Predicate& held) {
  return {rows_where(rows, [&](std::size_t row) { return !held(row); }), rows_where(rows, held)};
}

}  // namespace

namespace {

Buffer<std::int32_t> number_by_integer(const Buffer<std::int64_t>& ids) {
  Buffer<std::int32_t> people(ids.size());
  const auto [least, most] = std::ranges::minmax(ids);
  const auto offset = [from = least](std::int64_t id) {
    return static_cast<std::uint64_t>(id) - static_cast<std::uint64_t>(from);
  };
  // Ids mostly come from a counter, and then a table of their whole range is the quickest.
  std::vector<std::int32_t> table(offset(most) / 4 < ids.size() ? offset(most) + 1 : 0, -1);
  std::pmr::monotonic_buffer_resource memory;
  std::pmr::unordered_map<std::int64_t, std::int32_t> known(table.empty() ? ids.size() : 0,
                                                            &memory);
  std::int32_t count = 0;
  for (std::size_t row = 0; row < ids.size(); ++row) {
    std::int32_t& person =
        table.empty() ? known.try_emplace(ids[row], -1).first->second : table[offset(ids[row])];
    if (person < 0) person = count++;
    people[row] = person;
  }
  return people;
}

// Each row without an id is a person of its own.
Buffer<std::int32_t> number_by_text(const Identifiers& ids) {
  constexpr std::int32_t kNoId = -1;
  Buffer<std::int32_t> people(ids.size());
  std::pmr::monotonic_buffer_resource memory;
  std::pmr::unordered_map<std::string, std::int32_t> known(ids.size(), &memory);
  std::int32_t count = 0;
  for (std::size_t row = 0; row < ids.size(); ++row) {
    const auto [entry, is_new] = known.try_emplace(ids.key(row), count);
    if (is_new && means_missing(entry->first)) entry->second = kNoId;
    people[row] = entry->second == kNoId ? count : entry->second;
    if (people[row] == count) ++count;
  }
  return people;
}

}  // namespace

Buffer<std::int32_t> number_people(const Identifiers& ids) {
  const auto not_rising = std::ranges::adjacent_find(ids.numbers, std::greater_equal());
  if (ids.whole_numbers && not_rising == ids.numbers.end()) return {};
  Buffer<std::int32_t> people =
      ids.whole_numbers ? number_by_integer(ids.numbers) : number_by_text(ids);
  if (!people.empty() && std::cmp_equal(people.back() + 1, people.size())) people.clear();
  return people;
}

Split split_rows(std::size_t rows, double test_size, std::uint32_t seed, Codes people) {
  if (test_size == 0) return {all_rows(rows), {}};
  const std::size_t units = people.empty() ? rows : std::ranges::max(people) + 1;
  const auto held_count = static_cast<std::size_t>(std::ceil(test_size * units));
  if (held_count >= units) {
    throw InputError("too_few_rows", "{@test-size} {} leaves no row to train on.", test_size);
  }
  const Rows order = numpy_permutation(units, seed);
  std::vector<char> held(units);
  for (std::size_t i = 0; i < held_count; ++i) held[order[i]] = 1;
  return hold_out(rows, [&](auto row) { return held[people.empty() ? row : people[row]] != 0; });
}

std::vector<Split> make_folds(Codes strata, Codes people, std::size_t count, std::uint64_t seed) {
  Buffer<std::int32_t> person(people.begin(), people.end());
  const std::size_t units = people.empty() ? strata.size() : renumber_by_appearance(person).size();
  if (units < count) {
    throw Refusal(Message("too_few_rows",
                          "{} training rows or people are too few for {} folds; lower {@folds}.",
                          units, count)
                      .about_nobody());
  }
  const auto unit_of = [&](std::size_t row) { return people.empty() ? row : person[row]; };
  Buffer<std::int32_t> unit_strata(units);
  for (std::size_t row = strata.size(); row-- > 0;) unit_strata[unit_of(row)] = strata[row];
  const std::size_t stratum_count = renumber_by_appearance(unit_strata).size();

  const Rows order = numpy_permutation(units, static_cast<std::uint32_t>(Random(seed, "folds")()));
  std::vector<std::uint32_t> fold_of(units);
  std::size_t dealt = 0;
  for (const Rows& stratum : rows_by_code(order, unit_strata, stratum_count)) {
    for (const auto unit : stratum) fold_of[unit] = dealt++ % count;
  }
  std::vector<Split> folds;
  folds.reserve(count);
  for (std::size_t fold = 0; fold < count; ++fold) {
    folds.push_back(
        hold_out(strata.size(), [&](auto row) { return fold_of[unit_of(row)] == fold; }));
  }
  return folds;
}

std::vector<std::int32_t> renumber_by_appearance(Buffer<std::int32_t>& codes) {
  std::vector<std::int32_t> old_codes;
  if (codes.empty()) return old_codes;
  std::vector<std::int32_t> new_codes(std::ranges::max(codes) + 1, -1);
  for (auto& code : codes) {
    if (new_codes[code] < 0) {
      new_codes[code] = static_cast<std::int32_t>(old_codes.size());
      old_codes.push_back(code);
    }
    code = new_codes[code];
  }
  return old_codes;
}

}  // namespace evenhand
