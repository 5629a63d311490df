#include <algorithm>
#include <cmath>

#include "evenhand/base/parallel.hpp"
#include "evenhand/remedies/pre/amount.hpp"

namespace evenhand {
namespace {

constexpr std::size_t kRepairLevels = 99;

// Maps each group's quantiles to their mean over groups, weighted by size: the barycentre
// (Feldman et al. 2015). A value that many share goes to the middle of the ranks it covers.
Repair full_repair(const Column& column, Training& training, const std::vector<Rows>& members) {
  const Buffer<double> values = take(column.numbers, training.sample().rows());
  std::vector<Vector> quantiles(members.size());
  Vector barycentre(kRepairLevels);
  double total = 0;
  for (std::size_t group = 0; group < members.size(); ++group) {
    const Mass mass = training.subjects().mass.take(members[group]);
    const Quantiles known(take(values, members[group]), mass.weight, mass.people);
    if (known.empty()) continue;
    for (std::size_t level = 0; level < kRepairLevels; ++level) {
      quantiles[group].push_back(known.at((level + 1.0) / (kRepairLevels + 1)));
    }
    const double weight = total_weight(mass.weight, members[group].size());
    add_scaled(barycentre, weight, quantiles[group]);
    total += weight;
  }
  Repair repair{column.name};
  for (const Vector& own : quantiles) {
    QuantileMap& map = repair.by_group.emplace_back();
    for (std::size_t first = 0, last = 0; first < own.size(); first = ++last) {
      while (last + 1 < own.size() && own[last + 1] <= own[first]) ++last;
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
  for (const auto& name : training.material().features) {
    const Column& column = training.material().cohort.input(name);
    if (column.numeric) numeric.push_back(&column);
  }
  std::vector<Repair> repairs(numeric.size());
  parallel_for(numeric.size(),
               [&](std::size_t at) { repairs[at] = full_repair(*numeric[at], training, members); });
  return repairs;
}

Model fit_repair(Training& training, const MethodOptions& options) {
  Model model = training.blank_model(options);
  model.repairs = training.memo("repairs", [&] { return full_repairs(training); });
  for (Repair& repair : model.repairs) {
    for (QuantileMap& map : repair.by_group) {
      for (std::size_t at = 0; at < map.to.size(); ++at) {
        map.to[at] = std::lerp(map.from[at], map.to[at], options.amount.value_or(1));
      }
    }
  }
  const std::vector<Column> inputs = training.sample().repaired_inputs(model);
  const Rows rows = all_rows(training.size());
  model.encoder = training.learn_encoder(inputs, rows);
  training.train(model, model.encoder->encode(inputs, rows), training.labels(), training.weights(),
                 options);
  return model;
}

std::string repair_obstacle(const Material& material, const MethodOptions& /*options*/) {
  const auto numeric = [&](const std::string& name) { return material.cohort.input(name).numeric; };
  return std::ranges::any_of(material.features, numeric) ? "" : "it needs a numeric feature";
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
