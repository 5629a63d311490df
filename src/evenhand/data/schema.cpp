#include "evenhand/data/schema.hpp"

#include <algorithm>

namespace evenhand {

bool Feature::pools_rare() const { return !levels.empty() && levels.back().key == kRareLevel.key; }

Schema::Schema(std::vector<Feature> features)
    : features_(std::move(features)), level_positions_(features_.size()) {
  for (std::size_t at = 0; at < features_.size(); ++at) {
    const std::vector<Level>& levels = features_[at].levels;
    for (std::size_t level = 0; level < levels.size(); ++level)
      level_positions_[at].emplace(levels[level].key, level);
  }
}

std::vector<std::int32_t> Schema::match_levels(std::size_t feature, const Column& column) const {
  const auto& positions = level_positions_[feature];
  const auto position_of = [&](const std::string& key) {
    const auto found = positions.find(key);
    return found == positions.end() ? -1 : found->second;
  };
  std::vector<std::int32_t> matched;
  matched.reserve(column.levels.size());
  for (const Level& level : column.levels) {
    std::int32_t position = position_of(level.key);
    if (position < 0 && means_missing(level.text)) position = position_of("");
    if (position < 0) position = position_of(kRareLevel.key);
    matched.push_back(position);
  }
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
