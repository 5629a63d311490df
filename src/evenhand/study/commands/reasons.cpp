#include "evenhand/study/commands/reasons.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "evenhand/base/error.hpp"

namespace evenhand {

namespace {

constexpr std::size_t kReasons = 3;
// A smaller contribution is only rounding.
constexpr double kLeastContribution = 1e-12;

std::string shown_value(const Column& column, std::size_t row, const Names& names) {
  constexpr int kDigits = 10;
  if (!column.numeric) return names.of(column.name, column.levels[column.codes[row]]);
  if (std::isnan(column.numbers[row])) return names.of(column.name, {});
  std::array<char, 32> digits{};
  const auto written = std::to_chars(digits.begin(), digits.end(), column.numbers[row],
                                     std::chars_format::general, kDigits);
  const std::string text(digits.data(), written.ptr);
  return names.of(column.name, {text, text});
}

// Whether the adjustment of a blind rule gives each row another decision than its score would.
// Under a capacity that depends on everybody else, so any row may be.
std::vector<bool> adjusted_rows(const Model& model, Subset& batch) {
  std::vector<bool> adjusted(batch.rows().size(), model.adjustment.has_value());
  if (!model.adjustment || model.rule.capacity) return adjusted;
  const Buffer<double> scores = batch.score(model);
  const Buffer<double> margins = model.adjustment->margins(scores, batch.features_for(model));
  for (std::size_t row = 0; row < scores.size(); ++row)
    adjusted[row] = (scores[row] >= model.rule.threshold) != (margins[row] >= 0);
  return adjusted;
}

}  // namespace

std::vector<Column> main_reasons(const Model& model, Subset& batch, const Names& names) {
  const std::optional<Matrix> contributions =
      model.scorer->contributions(batch.features_for(model));
  if (!contributions) {
    throw InputError("cannot_explain",
                     "{@explain} needs a model that Evenhand has trained; this one's scores come "
                     "from elsewhere.");
  }
  // Values are shown as they are in the file, before any repair.
  std::vector<const Column*> inputs;
  for (const Feature& feature : model.schema->features())
    inputs.push_back(&batch.cohort().input(feature.name));

  // Nearly every reason differs from the rest, so each row gets a level of its own.
  const std::size_t rows = batch.rows().size();
  std::vector<Column> reasons(std::min(kReasons, inputs.size() + (model.adjustment ? 1 : 0)));
  for (std::size_t rank = 0; rank < reasons.size(); ++rank) {
    reasons[rank] = {fmt::format("reason_{}", rank + 1),
                     false,
                     {},
                     Buffer<std::int32_t>(rows),
                     std::vector<Level>(rows)};
  }
  const std::vector<bool> adjusted = adjusted_rows(model, batch);
  Rows order = all_rows(inputs.size());
  for (std::size_t row = 0; row < rows; ++row) {
    const Values own = contributions->column(row);
    std::ranges::partial_sort(order, order.begin() + std::min(reasons.size(), order.size()), {},
                              [&](auto at) { return std::pair(-std::abs(own[at]), at); });
    for (std::size_t rank = 0; rank < reasons.size(); ++rank) {
      reasons[rank].codes[row] = static_cast<std::int32_t>(row);
      if (adjusted[row] && rank == 0) {
        reasons[rank].levels[row].text = model.rule.capacity
                                             ? "the remedy adjusts the ranking by score"
                                             : "the remedy reverses what the score would decide";
        continue;
      }
      const std::size_t place = adjusted[row] ? rank - 1 : rank;
      if (place == order.size()) continue;
      const std::size_t at = order[place];

      if (std::abs(own[at]) < kLeastContribution) continue;
      reasons[rank].levels[row].text =
          fmt::format("{} = {} {} the score", inputs[at]->name,
                      shown_value(*inputs[at], row, names), own[at] > 0 ? "raises" : "lowers");
    }
  }
  return reasons;
}

}  // namespace evenhand
