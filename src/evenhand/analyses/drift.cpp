#include "evenhand/analyses/drift.hpp"

#include <algorithm>

#include "evenhand/base/parallel.hpp"
#include "evenhand/base/random.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/results/from_audit.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {
namespace {

// A population stability index below this is customarily taken as no change.
constexpr double kNotableIndex = 0.1;

// Histograms of more rows than this are taken from a sample of them, whose noise is far
// below a notable index.
constexpr std::size_t kRowsProfiled = 32768;

// No band has less than `least_share` of the rows, unless it has none.
TrainingProfile::Histogram make_histogram(const Column& column, const Rows& rows,
                                          const RowWeights& row_weights, double least_share) {
  Buffer<double> values = take(column.numbers, rows);
  double missing = 0;
  for (std::size_t row = 0; row < values.size(); ++row)
    missing += std::isnan(values[row]) ? or_one(row_weights.weight, row) : 0;
  missing /= total_weight(row_weights.weight, values.size());
  if (missing < least_share) missing = 0;
  const double least = least_share / (1 - missing);
  const Quantiles known(std::move(values), row_weights.weight, row_weights.people);

  TrainingProfile::Histogram histogram{column.name};
  double below = 0;
  for (int tenth = 1; tenth < 10 && !known.empty(); ++tenth) {
    // Just above the decile, so that a value which many share ends a band.
    const double decile = known.at(tenth / 10.0);
    const double share = known.share_up_to(decile);
    if (share <= below || share - below < least || (share < 1 && 1 - share < least)) continue;
    histogram.edges.push_back(std::nextafter(decile, kInfinity));
    histogram.shares.push_back((share - below) * (1 - missing));
    below = share;
  }
  histogram.shares.insert(histogram.shares.end(),
                          {std::max(0.0, 1 - below) * (1 - missing), missing});
  return histogram;
}

// The population stability index, and whether it is both notable and more than chance would give.
// Without any change it is about chi-squared times 1/m + 1/n.
std::pair<double, bool> stability(Values then, double then_size, Values now_weights,
                                  double now_size, double tail) {
  const double total = total_weight(now_weights, 0);
  const double unseen = 0.5 / std::min(then_size, now_size);
  double index = 0;
  double freedom = -1;
  for (std::size_t bin = 0; bin < now_weights.size(); ++bin) {
    const double before = bin < then.size() ? then[bin] : 0;
    const double after = now_weights[bin] / total;
    if (before == 0 && after == 0) continue;
    index += (after - before) * std::log(std::max(after, unseen) / std::max(before, unseen));
    ++freedom;
  }
  if (freedom < 1) return {0, false};
  const double least = chi_squared(index, freedom, tail).low;
  return {index, index >= kNotableIndex && least > freedom * (1 / then_size + 1 / now_size)};
}

std::vector<DriftResult::Share> compare_groups(const TrainingProfile::Division& then,
                                               double then_size, const Grouping& grouping,
                                               const GroupingAudit& audit, const Amount& everybody,
                                               double confidence) {
  std::vector<Group> groups = then.groups;
  Vector shares(groups.size());
  const std::vector<std::int32_t> matched = match_groups(then.groups, grouping.groups);
  const auto is_compared = [&](std::size_t at) {
    return !then.hides_groups || std::cmp_less(matched[at], then.groups.size());
  };
  double total = 0;
  for (std::size_t at = 0; at < grouping.size(); ++at)
    total += is_compared(at) ? audit.groups[at].amount.weight : 0;
  for (std::size_t at = 0; at < grouping.size(); ++at) {
    if (!is_compared(at)) continue;
    const double share = audit.groups[at].amount.weight / total;
    if (std::cmp_less(matched[at], then.groups.size())) {
      shares[matched[at]] += share;
    } else {
      groups.push_back(grouping.groups[at]);
      shares.push_back(share);
    }
  }
  const double tail = tail_for_pairs(confidence, groups.size());
  std::vector<DriftResult::Share> all;
  for (std::size_t at = 0; at < groups.size(); ++at) {
    const double before = at < then.shares.size() ? std::clamp(then.shares[at], 0.0, 1.0) : 0;
    const Interval change =
        difference(wilson(std::min(1.0, shares[at]), everybody.effective(), tail),
                   wilson(before, then_size, tail));
    all.push_back({id_of(groups[at]), before, shares[at], figure_of(change),
                   change.low > 0 || change.high < 0});
  }
  return all;
}

Named<DriftResult::Gap> compare_gaps(const TrainingProfile::Division& then,
                                     const Grouping& grouping, const GroupingAudit& audit) {
  Named<DriftResult::Gap> all;
  for (const auto& seen : then.gaps) {
    const Gap* gap = audit.find(seen.criterion);
    if (gap == nullptr || !audit.strata.empty()) continue;
    const Interval& now = gap->widest.estimate.interval;
    const Interval change = difference(now, {seen.value, seen.low, seen.high});
    const bool reversed = seen.low > 0 && now.low > 0 && gap->parts.size() == 1 &&
                          keys_of(grouping.groups[gap->widest.lowest]) == seen.highest;
    const bool moved = reversed || change.low > 0 || change.high < 0;
    all.emplace_back(seen.criterion,
                     DriftResult::Gap{figure_of(Interval{seen.value, seen.low, seen.high}),
                                      figure_of(gap->widest.estimate), reversed, moved});
  }
  return all;
}

std::vector<std::size_t> categorical_features(const Schema& schema) {
  std::vector<std::size_t> positions;
  for (std::size_t at = 0; at < schema.size(); ++at) {
    if (!schema.features()[at].numeric) positions.push_back(at);
  }
  return positions;
}

}  // namespace

TrainingProfile profile_training(const Model& model, const Subset& subset,
                                 const Population& population, const Audit& audit,
                                 double min_cell) {
  const Amount& everybody = audit.overall.units();
  TrainingProfile profile{std::round(everybody.people), everybody.effective()};
  for (std::size_t at = 0; at < audit.groupings.size(); ++at) {
    const GroupingAudit& seen = audit.groupings[at];
    auto& division =
        profile.divisions.emplace_back(TrainingProfile::Division{population.groupings[at].columns});
    for (std::size_t group = 0; group < seen.groups.size(); ++group) {
      if (seen.groups[group].amount.weight == 0) continue;
      division.groups.push_back(population.groupings[at].groups[group]);
      division.shares.push_back(seen.groups[group].amount.weight / everybody.weight);
    }
    for (const Gap& gap : population.control ? seen.pooled_gaps : seen.gaps) {
      const auto [value, low, high] = gap.widest.estimate.interval;
      const auto is_large = [&](std::size_t group) {
        return seen.groups[group].people() >= min_cell;
      };
      const bool may_tell =
          gap.judges_small || !is_large(gap.widest.highest) || !is_large(gap.widest.lowest);
      if (std::isfinite(high) && !may_tell)
        division.gaps.push_back({std::string(gap.criterion), value, low, high,
                                 keys_of(population.groupings[at].groups[gap.widest.highest])});
    }
  }
  std::vector<const Column*> numeric;
  for (const Input& input : model.inputs()) {
    const auto& features = model.schema->features();
    const auto feature = std::ranges::find(features, input.name, &Feature::name);
    const bool withheld = feature != features.end() && feature->withheld;
    if (input.kind != Input::Kind::words && !withheld)
      numeric.push_back(&subset.cohort().input(input.name));
  }
  if (model.scorer->reads_given_scores()) numeric.push_back(&subset.cohort().score);
  const Rows sample = spread_sample(subset.rows().size(), kRowsProfiled);
  const Rows rows = take(subset.rows(), sample);
  const Buffer<std::int32_t> persons = take(population.persons, sample);
  const RowWeights row_weights = subset.cohort().row_weights.take(rows);
  profile.histograms.resize(numeric.size());
  parallel_for(numeric.size(), [&](std::size_t at) {
    profile.histograms[at] =
        make_histogram(*numeric[at], rows, row_weights, min_cell / profile.people);
    profile.histograms[at].magnitudes =
        learn_magnitudes(take(numeric[at]->numbers, rows), persons, numeric[at]->style, min_cell);
  });
  for (const Column* column : numeric) profile.style.add(column->style);
  for (const Column& column : subset.cohort().groups) profile.style.add(column.style);

  if (!model.is_fitted_to_rows()) return profile;
  const Cohort& cohort = subset.cohort();
  const Buffer<std::uint64_t> hashes = hash_rows(cohort, *model.schema, subset.rows());
  profile.rows = sketch_rows(hashes, population.persons, population.row_weights.people);
  if (cohort.ids.name.empty()) return profile;
  RowSketch& of_ids = profile.rows_with_ids;
  of_ids = sketch_rows(with_ids(hashes, cohort.ids, subset.rows()), population.persons,
                       population.row_weights.people);
  of_ids.chance = std::max(of_ids.chance, chance_of_like_neighbour(hashes, population.persons));
  return profile;
}

InputTally::InputTally(const TrainingProfile& profile, const Schema& schema,
                       std::string_view score_column)
    : profile_(&profile), schema_(&schema), score_column_(score_column) {
  for (const auto& histogram : profile.histograms) weights_.emplace_back(histogram.shares.size());
  for (const auto at : categorical_features(schema))
    weights_.emplace_back(schema.features()[at].levels.size() + 1);
}

void InputTally::add(const Cohort& batch) {
  const auto keep = [](const RowSketch& sketch, const Buffer<std::uint64_t>& hashes,
                       std::vector<std::uint64_t>& kept) {
    std::ranges::copy_if(hashes, std::back_inserter(kept),
                         [&](std::uint64_t hash) { return sketch.counts(hash); });
  };
  const bool by_id = !profile_->rows_with_ids.sums.empty() && !batch.ids.name.empty();
  if (by_id || !profile_->rows.sums.empty()) {
    const Rows rows = all_rows(batch.rows);
    const Buffer<std::uint64_t> hashes = hash_rows(batch, *schema_, rows);
    keep(profile_->rows, hashes, hashes_);
    if (by_id) keep(profile_->rows_with_ids, with_ids(hashes, batch.ids, rows), hashes_with_ids_);
  }

  auto weights = weights_.begin();
  for (const auto& histogram : profile_->histograms) {
    const Column& column =
        histogram.name == score_column_ ? batch.score : batch.input(histogram.name);
    for (std::size_t row = 0; row < column.numbers.size(); ++row) {
      (*weights)[band_of(column.numbers[row], histogram.edges)] +=
          or_one(batch.row_weights.weight, row);
    }
    ++weights;
  }
  for (const auto at : categorical_features(*schema_)) {
    const Column& column = batch.input(schema_->features()[at].name);
    const std::vector<std::int32_t> matched = schema_->match_levels(at, column);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      const std::int32_t level = matched[column.codes[row]];
      const std::size_t bin = level < 0 ? weights->size() - 1 : level;
      (*weights)[bin] += or_one(batch.row_weights.weight, row);
    }
    ++weights;
  }
}

void InputTally::add(const InputTally& other) {
  for (std::size_t at = 0; at < weights_.size(); ++at)
    add_scaled(weights_[at], 1, other.weights_[at]);
  hashes_.insert(hashes_.end(), other.hashes_.begin(), other.hashes_.end());
  hashes_with_ids_.insert(hashes_with_ids_.end(), other.hashes_with_ids_.begin(),
                          other.hashes_with_ids_.end());
}

Overlap InputTally::overlap() const {
  return std::max(find_overlap(profile_->rows, hashes_),
                  find_overlap(profile_->rows_with_ids, hashes_with_ids_));
}

DriftResult InputTally::compare(const Population& population, const Audit& audit,
                                double confidence) const {
  const TrainingProfile& profile = *profile_;
  const Amount& everybody = audit.overall.units();
  DriftResult drift{profile.people};
  for (std::size_t at = 0; at < population.groupings.size(); ++at) {
    const Grouping& grouping = population.groupings[at];
    const auto then = std::ranges::find_if(profile.divisions, [&](const auto& division) {
      return std::ranges::equal(division.columns, grouping.columns, {}, fold, fold);
    });
    if (then == profile.divisions.end()) continue;
    drift.groupings.push_back({grouping.columns,
                               compare_groups(*then, profile.effective_size, grouping,
                                              audit.groupings[at], everybody, confidence),
                               compare_gaps(*then, grouping, audit.groupings[at])});
  }

  std::vector<std::pair<std::string, Values>> inputs;
  inputs.reserve(weights_.size());
  for (const auto& histogram : profile.histograms)
    inputs.emplace_back(histogram.name, histogram.shares);
  for (const auto at : categorical_features(*schema_)) {
    const Feature& feature = schema_->features()[at];
    inputs.emplace_back(feature.name, feature.shares);
  }

  for (std::size_t at = 0; at < inputs.size(); ++at) {
    const auto [index, moved] = stability(inputs[at].second, profile.effective_size, weights_[at],
                                          everybody.effective(), (1 - confidence) / inputs.size());
    drift.features.push_back({inputs[at].first, index, moved});
  }
  std::ranges::stable_sort(drift.features, std::greater(), &DriftResult::Feature::stability_index);
  return drift;
}

}  // namespace evenhand
