
#include <algorithm>
#include <cmath>

#include "evenhand/base/declare_option.hpp"
#include "evenhand/base/error.hpp"
#include "evenhand/base/random.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/remedies/method.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {
namespace {

struct OversampleOptions {
  std::optional<std::string> group;
  std::string label;
  std::optional<double> by;
  double noise = 0.1;

  bool operator==(const OversampleOptions&) const = default;
};

// How many people to add to each cell, 2·group + label.
Vector people_to_add(Training& training, const OversampleOptions& own, Notes& notes) {
  const std::vector<Confusion> groups = training.tally({});
  Vector added(2 * groups.size());
  if (own.group) {
    const std::size_t group = training.find_group(*own.group, "oversample-group");
    const std::size_t label = find_class(training.dataset().classes, own.label, "oversample-label");
    const double people = group < groups.size() ? groups[group].by_cell[2 * label].people : 0;
    if (people == 0)
      throw Refusal(Message("empty_cell", "oversample: no training row has that group and label.")
                        .about_nobody());
    added[2 * group + label] = own.by.value_or(0.5) * people;
    return added;
  }
  const double target = moments(training.labels(), training.weights()).mean;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const std::size_t label = groups[group].rate(kBaseRate) < target ? 1 : 0;
    const double wanted = label == 1 ? target : 1 - target;
    const Amount& cell = groups[group].by_cell[2 * label];
    if (cell.people == 0) {
      notes.push_back(Message("empty_cell",
                              "oversample: {} has no training row of outcome {} to copy.",
                              GroupNames{{&training.group(group).name, 1}},
                              quote(training.dataset().classes[label].name))
                          .about_nobody());
      continue;
    }
    const double weight =
        (wanted * groups[group].in(kEveryone).weight - cell.weight) / (1 - wanted);
    added[2 * group + label] =
        own.by.value_or(1) * std::max(0.0, weight) * cell.people / cell.weight;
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
  const auto& own = options.own.get<OversampleOptions>();
  Model model = training.blank_model(options);
  Vector to_add = people_to_add(training, own, model.notes);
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
    const Amount amount = Amount::of(training.population().row_weights, row);
    const std::size_t cell = 2 * training.groups()[row] + static_cast<int>(training.labels()[row]);
    std::int64_t copies = 0;
    if (to_add[cell] != 0)
      copies = random.binomial(std::llround(to_add[cell]),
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

  const Rows rows = take(training.subset().rows(), positions);
  std::vector<Column> inputs;
  for (const Feature& feature : model.schema->features()) {
    Column& column = inputs.emplace_back(training.dataset().cohort.input(feature.name).take(rows));
    if (!feature.numeric) continue;
    const bool constant = moments(Values(column.numbers).first(training.size()), {}).deviation == 0;
    const double deviation = constant ? 0 : feature.scale;
    add_noise(column, training.size(), own.noise * deviation,
              Random(options.seed, "oversample noise", inputs.size()));
  }
  model.scorer = training.learn({model.schema, std::move(inputs)},
                                take(training.labels(), positions), weights, options);
  return model;
}

Obstacle oversample_obstacle(const Dataset& /*dataset*/, const MethodOptions& options) {
  const auto& own = options.own.get<OversampleOptions>();
  const bool has_label = !own.label.empty();
  if (own.group.has_value() == has_label) return std::nullopt;
  return phrase("give both {@oversample-group} and {@oversample-label}, or neither");
}

}  // namespace

Method oversample_method() {
  using Own = OversampleOptions;
  return {
      .name = "oversample",
      .stage = "pre",
      .summary =
          "Adds noisy copies of training rows to one group and outcome, or until base rates are "
          "equal.",
      .options = {own_option("oversample-group", "V", &Own::group,
                             "oversample: the group to add to.", {.mention = GroupMention::value}),
                  own_option("oversample-label", "V", &Own::label,
                             "oversample: the outcome to add to."),
                  own_option("oversample-by", "X", &Own::by,
                             "oversample: how much to add; 0.5 of a named cell, or else 1 of what "
                             "equal base rates need.",
                             {0, 100}),
                  own_option("oversample-noise", "X", &Own::noise,
                             "oversample: noise on fractional features, in standard deviations.",
                             {0, 10})},
      .needs = {.binary_label = true},
      .fit = fit_oversample,
      .obstacle = oversample_obstacle,
      .strength = {
          "oversample-by",
          [](Training&, MethodOptions& options, double by) { options.own.edit<Own>().by = by; },
          [](Training&, const MethodOptions&, std::size_t count) {
            return evenly_spaced(0, 2, count);
          }},
      .invents_people = true};
}

}  // namespace evenhand
