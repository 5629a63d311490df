
#include "evenhand/base/declare_option.hpp"
#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/remedies/method.hpp"
#include "evenhand/stats/quantiles.hpp"

#include <cmath>

namespace evenhand {
namespace {

struct FlipOptions {
  std::optional<std::string> group;
  std::string column;
  double quantile = 0.15;

  bool operator==(const FlipOptions&) const = default;
};

Model fit_flip(Training& training, const MethodOptions& options) {
  const auto& own = options.own.get<FlipOptions>();
  const Column& column = training.dataset().cohort.input(own.column);
  if (!column.numeric) {
    throw InputError("bad_option_value", "{@flip-column}: {} holds categories, not numbers.",
                     quote(column.name));
  }
  const RowWeights& row_weights = training.population().row_weights;
  const Buffer<double> numbers = take(column.numbers, training.subset().rows());
  if (too_few_where(training.privacy(), numbers.size(),
                    [&](auto row) { return !std::isnan(numbers[row]); })) {
    throw Refusal(Message("empty_cell",
                          "flip: fewer than {} training people have a value in that column.",
                          training.dataset().min_cell)
                      .about_nobody());
  }
  const Quantiles values(numbers, row_weights.weight, row_weights.people);
  const std::int32_t group = training.find_group(*own.group, "flip-group");
  if (values.empty() || std::cmp_equal(group, training.group_count())) {
    throw Refusal(
        Message("empty_cell", "flip: no training row has that group, or a value in that column.")
            .about_nobody());
  }
  Model model = training.baseline(options);
  model.rule.flip = Flip{group, column.name, values.at(own.quantile)};
  return model;
}

Obstacle flip_obstacle(const Dataset& /*dataset*/, const MethodOptions& options) {
  const auto& own = options.own.get<FlipOptions>();
  if (own.group && !own.column.empty()) return std::nullopt;
  return phrase("it needs {@flip-group} and {@flip-column}");
}

}  // namespace

Method flip_method() {
  return {.name = "flip",
          .stage = "post",
          .summary = "In one group, turns positive decisions negative where a column is low.",
          .options = {own_option("flip-group", "V", &FlipOptions::group,
                                 "flip: the group whose decisions may turn negative.",
                                 {.mention = GroupMention::value}),
                      own_option("flip-column", "COL", &FlipOptions::column,
                                 "flip: the column that decides it.", {.input_column = true}),
                      own_option("flip-quantile", "X", &FlipOptions::quantile,
                                 "flip: decisions turn below this quantile of the training rows.",
                                 {0, 1})},
          .needs = {.binary_label = true, .training = false},
          .fit = fit_flip,
          .obstacle = flip_obstacle,
          .strength = {"flip-quantile",
                       [](Training&, MethodOptions& options, double level) {
                         options.own.edit<FlipOptions>().quantile = level;
                       },
                       [](Training&, const MethodOptions&, std::size_t count) {
                         return evenly_spaced(0, 0.5, count);
                       }}};
}

}  // namespace evenhand
