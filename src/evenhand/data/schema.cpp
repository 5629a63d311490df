#include "evenhand/data/schema.hpp"

#include <algorithm>

#include "evenhand/data/spelling.hpp"

namespace evenhand {

bool Feature::pools_rare() const { return !levels.empty() && levels.back().key == kRareLevel.key; }

Schema::Schema(std::vector<Feature> features) : features_(std::move(features)) {
  for (const Feature& feature : features_)
    finders_.push_back(std::make_shared<LevelFinder>(feature.levels));
}

std::vector<std::int32_t> Schema::match_levels(std::size_t feature, const Column& column) const {
  const Feature& known = features_[feature];
  std::vector<std::int32_t> matched = finders_[feature]->find(column.levels, known.name);
  if (known.pools_rare())
    std::ranges::replace(matched, -1, static_cast<std::int32_t>(known.levels.size()) - 1);
  return matched;
}

std::vector<std::int32_t> Schema::scored_levels(std::size_t feature, const Column& column) const {
  std::vector<std::int32_t> matched = match_levels(feature, column);
  const auto& shares = features_[feature].shares;
  if (features_[feature].hides_rare && !shares.empty()) {
    const auto commonest =
        static_cast<std::int32_t>(std::ranges::max_element(shares) - shares.begin());
    std::ranges::replace(matched, -1, commonest);
  }
  return matched;
}

}  // namespace evenhand
