#include <fmt/core.h>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/remedies/method.hpp"

namespace evenhand {
namespace {

Model fit_flip(Training& training, const MethodOptions& options) {
  const Column& column = training.material().cohort.input(options.flip_column);
  if (!column.numeric) {
    throw InputError(
        fmt::format("--flip-column: {} holds categories, not numbers.", quote(column.name)));
  }
  const Mass& mass = training.subjects().mass;
  const Quantiles values(take(column.numbers, training.sample().rows()), mass.weight, mass.people);
  const std::int32_t group = training.find_group(*options.flip_group, "--flip-group");
  if (values.empty() || std::cmp_equal(group, training.group_count())) {
    throw Refusal("flip: no training row has that group, or a value in that column.");
  }
  Model model = training.baseline(options);
  model.rule.flip = Flip{group, column.name, values.at(options.flip_quantile)};
  return model;
}

}  // namespace

Method flip_method() {
  return {.name = "flip",
          .stage = "post",
          .summary = "In one group, turns positive decisions negative where a column is low.",
          .options = {"flip-group", "flip-column", "flip-quantile"},
          .needs = {.binary_label = true, .training = false},
          .fit = fit_flip,
          .obstacle = [](const Material&, const MethodOptions& options) -> std::string {
            return options.flip_group && !options.flip_column.empty()
                       ? ""
                       : "it needs --flip-group and --flip-column";
          },
          .strength = {"flip-quantile",
                       [](Training&, MethodOptions& options, double level) {
                         options.flip_quantile = level;
                       },
                       [](Training&, const MethodOptions&, std::size_t count) {
                         return evenly_spaced(0, 0.5, count);
                       }}};
}

}  // namespace evenhand
