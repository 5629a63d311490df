#include <algorithm>
#include <cmath>
#include <set>
#include <variant>

#include "evenhand/base/parallel.hpp"
#include "evenhand/data/learn_schema.hpp"
#include "evenhand/remedies/pre/amount.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {
namespace {

// The percentiles. The least and the greatest value are left out, being single people's.
constexpr std::size_t kRepairLevels = 99;

// The percentiles that a group's map keeps: so far apart that `min_cell` people lie between them,
// or else only the median. All 99 would give a small group's values away.
bool is_kept(std::size_t level, double people, double min_cell) {
  const std::size_t percent = level + 1;
  const auto step = static_cast<std::size_t>(std::max(1.0, std::ceil(100 * min_cell / people)));
  if (step > 50) return percent == 50;
  return percent % step == 0 && percent + step <= 100;
}

// The people of a group who have a value.
double people_with_value(const Buffer<double>& values, const Rows& members,
                         const Privacy& privacy) {
  std::set<std::int32_t> persons;
  double people = 0;
  for (const auto row : members) {
    if (std::isnan(values[row])) continue;
    people += or_one(privacy.people, row);
    if (!privacy.persons.empty()) persons.insert(privacy.persons[row]);
  }
  return privacy.persons.empty() ? people : persons.size();
}

// Maps each group's quantiles to their mean over groups, weighted by size: the barycentre
// (Feldman et al. 2015). A value that many share goes to the middle of the ranks it covers.
Repair full_repair(const Column& column, Training& training, const std::vector<Rows>& members) {
  const Buffer<double> values = take(column.numbers, training.subset().rows());
  std::vector<Vector> quantiles(members.size());
  const Privacy privacy = training.privacy();
  Vector people(members.size());
  Vector barycentre(kRepairLevels);
  double total = 0;
  for (std::size_t group = 0; group < members.size(); ++group) {
    people[group] = people_with_value(values, members[group], privacy);
    if (people[group] < privacy.min_cell) continue;
    const RowWeights row_weights = training.population().row_weights.take(members[group]);
    const Quantiles known(take(values, members[group]), row_weights.weight, row_weights.people);
    if (known.empty()) continue;
    for (std::size_t level = 0; level < kRepairLevels; ++level) {
      quantiles[group].push_back(known.at((level + 1.0) / (kRepairLevels + 1)));
    }
    const double weight = total_weight(row_weights.weight, members[group].size());
    add_scaled(barycentre, weight, quantiles[group]);
    total += weight;
  }
  Repair repair{column.name};
  for (const Vector& own : quantiles) {
    const double size = people[repair.by_group.size()];
    QuantileMap& map = repair.by_group.emplace_back();
    for (std::size_t first = 0, last = 0; first < own.size(); first = ++last) {
      while (last + 1 < own.size() && own[last + 1] <= own[first]) ++last;
      bool kept = false;
      for (std::size_t level = first; level <= last; ++level)
        kept |= is_kept(level, size, privacy.min_cell);
      if (!kept) continue;
      map.from.push_back(own[first]);
      map.to.push_back((barycentre[(first + last) / 2] + barycentre[(first + last + 1) / 2]) / 2 /
                       total);
    }
  }
  return repair;
}

std::vector<Repair> full_repairs(Training& training) {
  const std::vector<Rows> members =
      rows_by_code(all_rows(training.size()), training.groups(), training.group_count());
  std::vector<const Column*> numeric;
  for (const Feature& feature : training.schema()->features()) {
    if (feature.numeric && !feature.withheld)
      numeric.push_back(&training.dataset().cohort.input(feature.name));
  }
  std::vector<Repair> repairs(numeric.size());
  parallel_for(numeric.size(),
               [&](std::size_t at) { repairs[at] = full_repair(*numeric[at], training, members); });
  return repairs;
}

// Every amount is a part of the same full repair.
struct FullRepairs {
  using Key = std::monostate;

  FullRepairs(Training& training, Key /*none*/) : repairs(full_repairs(training)) {}

  std::vector<Repair> repairs;
};

Model fit_repair(Training& training, const MethodOptions& options) {
  Model model = training.blank_model(options);
  model.repairs = training.method_state<FullRepairs>().repairs;
  const double amount = amount_of(options);
  for (Repair& repair : model.repairs) {
    for (QuantileMap& map : repair.by_group) {
      for (std::size_t at = 0; at < map.to.size(); ++at) {
        map.to[at] = std::lerp(map.from[at], map.to[at], amount);
      }
    }
  }
  std::vector<Column> inputs = training.subset().repaired_inputs(model);
  std::vector<Feature> features = model.schema->features();
  parallel_for(features.size(), [&](std::size_t at) {
    if (!features[at].numeric) return;
    features[at] = learn_feature(*std::ranges::find(inputs, features[at].name, &Column::name),
                                 all_rows(training.size()), training.population().row_weights,
                                 training.privacy());
  });
  model.schema = std::make_shared<const Schema>(std::move(features));
  model.scorer = training.learn({model.schema, std::move(inputs)}, training.labels(),
                                training.weights(), options);
  return model;
}

Obstacle repair_obstacle(const Dataset& dataset, const MethodOptions& /*options*/) {
  const auto numeric = [&](const std::string& name) { return dataset.cohort.input(name).numeric; };
  if (std::ranges::any_of(dataset.features, numeric)) return std::nullopt;
  return phrase("it needs a numeric feature");
}

}  // namespace

Method repair_method() {
  return with_amount(
      {.name = "repair",
       .stage = "pre",
       .summary = "Moves each group's numeric features toward one common distribution.",
       .fit = fit_repair,
       .obstacle = repair_obstacle});
}

}  // namespace evenhand
