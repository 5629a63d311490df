#include "evenhand/results/shareable/disclosure.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <utility>

namespace evenhand {
namespace {

constexpr double kNegligible = 1e-9;
constexpr std::size_t kWorkForOneSearch = 200'000;
// Past this, nothing more is published.
constexpr std::size_t kWorkInAll = 500'000'000;

}  // namespace

DisclosureGuard::DisclosureGuard(const std::vector<double>& people, double least)
    : least_(least), rank_(people.size()) {
  std::vector<std::size_t> order(people.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t cell) { return people[cell]; });
  Combination everybody;
  for (const std::size_t cell : order) {
    rank_[cell] = people_.size();
    if (people[cell] > 0) everybody.push_back({people_.size(), 1});
    people_.push_back(people[cell]);
  }
  if (!everybody.empty()) basis_[0] = std::move(everybody);
}

double DisclosureGuard::times_in(const Combination& combination, std::size_t cell) {
  const auto found = std::ranges::lower_bound(combination, cell, {}, &Entry::cell);
  return found != combination.end() && found->cell == cell ? found->times : 0;
}

DisclosureGuard::Combination DisclosureGuard::plus(const Combination& one, double times,
                                                   const Combination& other) {
  work_ += one.size() + other.size();
  Combination sum;
  sum.reserve(one.size() + other.size());
  auto mine = one.begin();
  for (const Entry& entry : other) {
    while (mine != one.end() && mine->cell < entry.cell) sum.push_back(*mine++);
    double total = times * entry.times;
    if (mine != one.end() && mine->cell == entry.cell) total += (mine++)->times;
    if (std::abs(total) > kNegligible) sum.push_back({entry.cell, total});
  }
  sum.insert(sum.end(), mine, one.end());
  return sum;
}

// A set in the span is the sum of the rows whose pivots it holds, and a new one includes a changed
// row. So start from each of those, and add rows that could cancel what keeps the sum from being a
// small set.
DisclosureGuard::Search DisclosureGuard::seek_small_set(const Basis& changed) {
  struct Trial {
    Combination sum;
    double people_at_pivots;
  };
  std::deque<Trial> trials;
  for (const auto& entry : changed) {
    if (people_[entry.first] < least_)
      trials.push_back({basis_[entry.first], people_[entry.first]});
  }
  const auto first_small = basis_.lower_bound(
      std::ranges::partition_point(people_, [&](double size) { return size >= least_; }) -
      people_.begin());
  const std::size_t limit = work_ + kWorkForOneSearch;
  bool settled = true;
  for (; !trials.empty(); trials.pop_front()) {
    const Trial& trial = trials.front();
    std::vector<std::size_t> obstacles;
    double people = 0;
    for (auto entry = trial.sum.begin(); entry != trial.sum.end() && people < least_; ++entry) {
      obstacles.push_back(entry->cell);
      people += people_[entry->cell];
    }
    if (people < least_) return Search::unsafe;
    const auto not_one = std::ranges::find_if(
        trial.sum, [](const Entry& entry) { return std::abs(entry.times - 1) > kNegligible; });
    if (not_one != trial.sum.end()) obstacles = {not_one->cell};

    for (auto row = first_small; settled && row != basis_.end(); ++row) {
      settled = ++work_ < limit;
      const double at_pivots = trial.people_at_pivots + people_[row->first];
      const auto touches = [&](std::size_t cell) { return times_in(row->second, cell) != 0; };
      if (at_pivots < least_ && times_in(trial.sum, row->first) == 0 &&
          std::ranges::any_of(obstacles, touches)) {
        trials.push_back({plus(trial.sum, 1, row->second), at_pivots});
      }
    }
  }
  return settled ? Search::safe : Search::unsettled;
}

bool DisclosureGuard::publish(const std::vector<std::size_t>& cells, bool if_unsettled) {
  Combination total;
  double people = 0;
  for (const std::size_t cell : cells) {
    if (people_[rank_[cell]] > 0) total.push_back({rank_[cell], 1});
    people += people_[rank_[cell]];
  }
  if (people < least_) return false;
  const bool has_small_cells = std::ranges::partition_point(people_, [&](double size) {
                                 return size >= least_;
                               }) != std::ranges::lower_bound(people_, 0.0, std::greater());
  if (!has_small_cells) return true;
  if (work_ > kWorkInAll) return false;

  std::ranges::sort(total, {}, &Entry::cell);
  Combination fresh = total;
  for (const Entry& entry : total) {
    if (const auto row = basis_.find(entry.cell); row != basis_.end())
      fresh = plus(fresh, -1, row->second);
  }
  if (fresh.empty()) return true;
  const Entry pivot = fresh.front();
  fresh = plus({}, 1 / pivot.times, fresh);

  Basis before = {{pivot.cell, {}}};
  for (auto& [own, row] : basis_) {
    const double times = times_in(row, pivot.cell);
    if (times != 0) before[own] = std::exchange(row, plus(row, -times, fresh));
  }
  work_ += basis_.size();
  basis_[pivot.cell] = std::move(fresh);

  const Search found = seek_small_set(before);
  if (found == Search::safe || (found == Search::unsettled && if_unsettled)) return true;
  for (auto& [own, row] : before) basis_[own] = std::move(row);
  basis_.erase(pivot.cell);
  return false;
}

}  // namespace evenhand
