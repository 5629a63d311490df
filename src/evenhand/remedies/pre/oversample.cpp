#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "evenhand/base/error.hpp"
#include "evenhand/base/random.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/remedies/method.hpp"

namespace evenhand {
namespace {

// How many people to add to each cell, 2·group + label.
Vector people_to_add(Training& training, const MethodOptions& options,
                     std::vector<std::string>& notes) {
  const std::vector<Confusion> groups = training.tally({});
  Vector added(2 * groups.size());
  if (options.oversample_group) {
    const std::size_t group = training.find_group(*options.oversample_group, "--oversample-group");
    const std::size_t label =
        find_class(training.material().classes, options.oversample_label, "--oversample-label");
    const double people = group < groups.size() ? groups[group].by_cell[2 * label].people : 0;
    if (people == 0) throw Refusal("oversample: no training row has that group and label.");
    added[2 * group + label] = options.oversample_by.value_or(0.5) * people;
    return added;
  }
  const double target = moments(training.labels(), training.weights()).mean;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const std::size_t label = groups[group].rate(kBaseRate) < target ? 1 : 0;
    const double wanted = label == 1 ? target : 1 - target;
    const Amount& cell = groups[group].by_cell[2 * label];
    if (cell.people == 0) {
      notes.push_back(fmt::format("oversample: {} has no training row of outcome {} to copy.",
                                  quote(training.group(group).name),
                                  quote(training.material().classes[label].name)));
      continue;
    }
    const double weight =
        (wanted * groups[group].in(kEveryone).weight - cell.weight) / (1 - wanted);
    added[2 * group + label] =
        options.oversample_by.value_or(1) * std::max(0.0, weight) * cell.people / cell.weight;
  }
  return added;
}

void add_noise(Column& column, std::size_t originals, double deviation, Random random) {
  const auto fractional = [](double number) {
    return !std::isnan(number) && number != std::floor(number);
  };
  if (std::none_of(column.numbers.begin(), column.numbers.begin() + originals, fractional)) return;
  for (std::size_t row = originals; row < column.size(); ++row)
    column.numbers[row] += deviation * random.normal();
}

Model fit_oversample(Training& training, const MethodOptions& options) {
  // More copies of one row than this are carried as weight, so that huge counts stay cheap.
  constexpr std::int64_t kMostRowsForOne = 16;
  Model model = training.blank_model(options);
  Vector to_add = people_to_add(training, options, model.notes);
  Vector unvisited;
  for (const Confusion& group : training.tally({})) {
    unvisited.insert(unvisited.end(), {group.by_cell[kTn].people, group.by_cell[kFn].people});
  }
  for (double& people : to_add) people = std::round(people);

  // Copies are drawn with replacement: each row takes a binomial share of what its cell still
  // needs.
  Random random(options.seed, "oversample");
  Rows positions = all_rows(training.size());
  Buffer<double> weights(training.size());
  for (std::size_t row = 0; row < training.size(); ++row) {
    const Amount amount = Amount::of(training.subjects().mass, row);
    const std::size_t cell = 2 * training.groups()[row] + static_cast<int>(training.labels()[row]);
    const std::int64_t copies =
        to_add[cell] == 0 ? 0
                          : random.binomial(std::llround(to_add[cell]),
                                            std::min(1.0, amount.people / unvisited[cell]));
    to_add[cell] -= copies;
    unvisited[cell] -= amount.people;
    weights[row] = amount.weight;
    const std::int64_t rows = std::min(copies, kMostRowsForOne);
    for (std::int64_t copy = 0; copy < rows; ++copy) {
      positions.push_back(row);
      weights.push_back(amount.weight / amount.people * copies / rows);
    }
  }

  const Rows rows = take(training.sample().rows(), positions);
  std::vector<Column> inputs;
  for (const Feature& feature : model.encoder->features()) {
    Column& column = inputs.emplace_back(training.material().cohort.input(feature.name).take(rows));
    if (!feature.numeric) continue;
    const double deviation =
        moments(Values(column.numbers).first(training.size()), {}).deviation == 0 ? 0
                                                                                  : feature.scale;
    add_noise(column, training.size(), options.oversample_noise * deviation,
              Random(options.seed, "oversample noise", inputs.size()));
  }
  training.train(model, model.encoder->encode(inputs, all_rows(rows.size())),
                 take(training.labels(), positions), weights, options);
  return model;
}

}  // namespace

Method oversample_method() {
  return {
      .name = "oversample",
      .stage = "pre",
      .summary =
          "Adds noisy copies of training rows to one group and outcome, or until base rates are "
          "equal.",
      .options = {"oversample-group", "oversample-label", "oversample-by", "oversample-noise"},
      .needs = {.binary_label = true},
      .fit = fit_oversample,
      .obstacle = [](const Material&, const MethodOptions& options) -> std::string {
        if (options.oversample_group.has_value() != options.oversample_label.empty()) return "";
        return "give both --oversample-group and --oversample-label, or neither";
      },
      .strength = {"oversample-by",
                   [](Training&, MethodOptions& options, double by) { options.oversample_by = by; },
                   [](Training&, const MethodOptions&, std::size_t count) {
                     return evenly_spaced(0, 2, count);
                   }},
      .invents_people = true};
}

}  // namespace evenhand
