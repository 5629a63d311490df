#include "evenhand/models/trees/tree_grower.hpp"

#include <LightGBM/c_api.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "evenhand/base/sort.hpp"
#include "evenhand/models/trees/lightgbm_text.hpp"

namespace evenhand {

namespace {

// LightGBM is given our bins as its values, and so keeps them.
constexpr std::string_view kDatasetSettings =
    "verbosity=-1 max_bin=511 min_data_in_bin=1 feature_pre_filter=false";

// LightGBM logs to standard output, unless the calling thread has told it otherwise.
template <class... Parameters, class... Arguments>
void call(int (*function)(Parameters...), Arguments... arguments) {
  LGBM_RegisterLogCallback([](const char*) {});
  if (function(arguments...) != 0)
    throw std::runtime_error(fmt::format("LightGBM failed: {}", LGBM_GetLastError()));
}

// Where too few training rows lack a number to learn from, it counts as the median.
bool takes_median(const Feature& feature) { return feature.numeric && feature.missing_share == 0; }

std::string booster_settings(const Growth& growth, std::size_t rows, std::size_t features) {
  // A leaf's value is shrunk as if this much more curvature had a slope of 0.
  constexpr double kRidge = 3;
  // LightGBM's own least group of categories, 100 rows, would leave small tables without any.
  const std::size_t least_group = std::clamp<std::size_t>(rows / 50, 10, 100);
  std::string text = fmt::format(
      "{} objective=custom metric=none deterministic=true force_col_wise=true num_leaves={} "
      "learning_rate={} min_data_in_leaf={} lambda_l2={} min_data_per_group={}",
      kDatasetSettings, growth.leaves, growth.rate, growth.least_rows_in_leaf, kRidge, least_group);
  if (!growth.directions.empty())
    text += fmt::format(" monotone_constraints={}", fmt::join(growth.directions, ","));
  if (growth.additive)
    text += fmt::format(" interaction_constraints=[{}]", fmt::join(all_rows(features), "],["));
  return text;
}

// From LightGBM's questions about bins to questions about values.
void ask_about_values(Tree& tree, const Schema& schema, const std::vector<FeatureBins>& bins) {
  for (auto& [question, left, right] : tree.forks) {
    const Feature& feature = schema.features()[question.feature];
    if (!feature.numeric) {
      question.if_missing = tree.share_of(left) > tree.share_of(right);
      continue;
    }
    const Vector& cuts = bins[question.feature].cuts;
    question.below =
        question.below < cuts.size() ? cuts[static_cast<std::size_t>(question.below)] : kInfinity;
    if (takes_median(feature)) question.if_missing = feature.median < question.below;
  }
}

}  // namespace

GrowingRows::GrowingRows(const FeatureTable& table, std::size_t real_rows, const Privacy& privacy,
                         double bins)
    : schema_(table.schema()), binned_(table, bins_for_training(table, real_rows, privacy, bins)) {
  const std::size_t width = schema_->size();
  Buffer<float> cells(width * binned_.rows);
  std::string settings(kDatasetSettings);
  for (std::size_t at = 0; at < width; ++at) {
    const Feature& feature = schema_->features()[at];
    const FeatureBins& own = binned_.bins[at];
    const float filling = takes_median(feature) ? count_up_to(own.cuts, feature.median) : NAN;
    std::ranges::transform(binned_.columns[at], &cells[at * binned_.rows], [&](std::size_t bin) {
      return bin == own.missing() ? filling : static_cast<float>(bin);
    });
  }
  const Rows categories = rows_where(width, [&](auto at) { return !table.features()[at].numeric; });
  if (!categories.empty())
    settings += fmt::format(" categorical_feature={}", fmt::join(categories, ","));
  DatasetHandle handle = nullptr;
  call(LGBM_DatasetCreateFromMat, cells.data(), C_API_DTYPE_FLOAT32, binned_.rows, width, 0,
       settings.c_str(), nullptr, &handle);
  dataset_ = {handle, LGBM_DatasetFree};
}

TreeGrower::TreeGrower(const GrowingRows& rows, const Rows& chosen, const Growth& growth)
    : rows_(&rows), dataset_(rows.dataset_) {
  const std::string settings = booster_settings(growth, chosen.size(), rows.schema_->size());
  void* handle = nullptr;
  if (chosen.size() < rows.binned_.rows) {
    const std::vector<std::int32_t> positions(chosen.begin(), chosen.end());
    call(LGBM_DatasetGetSubset, dataset_.get(), positions.data(), positions.size(),
         settings.c_str(), &handle);
    dataset_ = {handle, LGBM_DatasetFree};
  }
  call(LGBM_BoosterCreate, dataset_.get(), settings.c_str(), &handle);
  booster_ = {handle, LGBM_BoosterFree};
}

std::optional<Tree> TreeGrower::grow(std::span<const float> slopes,
                                     std::span<const float> curvatures) {
  int finished = 0;
  call(LGBM_BoosterUpdateOneIterCustom, booster_.get(), slopes.data(), curvatures.data(),
       &finished);
  if (finished != 0) return std::nullopt;
  // It writes nothing unless all of it fits, and says how much that takes.
  auto length = static_cast<std::int64_t>(text_.size());
  do {
    text_.resize(length);
    call(LGBM_BoosterSaveModelToString, booster_.get(), grown_, 1, 0, text_.size(), &length,
         text_.data());
  } while (std::cmp_greater(length, text_.size()));
  ++grown_;
  Tree tree = read_lightgbm_tree(text_.c_str());
  ask_about_values(tree, *rows_->schema_, rows_->binned_.bins);
  return tree;
}

}  // namespace evenhand
