#pragma once

#include <algorithm>
#include <vector>

#include "evenhand/data/cohort.hpp"
#include "evenhand/data/privacy.hpp"

namespace evenhand {

/// Counts people until there are enough.
class Headcount {
 public:
  explicit Headcount(const Privacy& privacy) : privacy_(&privacy) {}

  void add(std::size_t row) {
    if (enough()) return;
    if (privacy_->persons.empty()) {
      count_ += or_one(privacy_->people, row);
    } else if (std::ranges::count(seen_, privacy_->persons[row]) == 0) {
      seen_.push_back(privacy_->persons[row]);
      ++count_;
    }
  }

  bool enough() const { return count_ >= privacy_->min_cell; }
  /// Whether there are some, and too few.
  bool too_few() const { return count_ > 0 && !enough(); }

 private:
  const Privacy* privacy_;
  double count_ = 0;
  std::vector<std::int32_t> seen_;
};

/// Whether some of the first `rows` rows are such, and too few people's.
template <class Predicate>
bool too_few_where(const Privacy& privacy, std::size_t rows, const Predicate& is_such) {
  Headcount count(privacy);
  for (std::size_t row = 0; row < rows && !count.enough(); ++row) {
    if (is_such(row)) count.add(row);
  }
  return count.too_few();
}

}  // namespace evenhand
