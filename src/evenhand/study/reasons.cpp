#include "evenhand/study/reasons.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/models/linear.hpp"

namespace evenhand {
namespace {

constexpr std::size_t kReasons = 3;

// Each feature's mean part in the score over the training rows. A number's is 0, being centred.
Vector usual_parts(const Encoder& encoder, const Vector& coefficients) {
  Vector parts;
  for (std::size_t at = 0; at < encoder.features().size(); ++at) {
    const Feature& feature = encoder.features()[at];
    const Values own = Values(coefficients).subspan(encoder.column_of(at), feature.width());
    parts.push_back(feature.numeric ? (own.size() > 1 ? own[1] * feature.missing_share : 0)
                                    : dot(feature.shares, own));
  }
  return parts;
}

std::string shown_value(const Column& column, std::size_t row, const Names& names) {
  if (!column.numeric) return names.of(column.name, column.levels[column.codes[row]]);
  if (std::isnan(column.numbers[row])) return names.of(column.name, {});
  std::array<char, 32> digits{};
  const std::string text(digits.data(),
                         std::to_chars(digits.begin(), digits.end(), column.numbers[row],
                                       std::chars_format::general, 10)
                             .ptr);
  return names.of(column.name, {text, text});
}

}  // namespace

std::vector<Column> main_reasons(const Model& model, Sample& batch, const Names& names) {
  const auto* scorer = dynamic_cast<const LinearScorer*>(model.scorer.get());
  if (scorer == nullptr)
    throw InputError(
        "--explain needs a logistic or linear model; this one's scores come from elsewhere.");
  const Encoder& encoder = *model.encoder;
  const std::size_t count = encoder.features().size();
  std::vector<std::size_t> feature_of(encoder.layout().columns(), count);
  std::vector<const Column*> inputs;
  for (std::size_t at = 0; at < count; ++at) {
    std::fill_n(feature_of.begin() + encoder.column_of(at), encoder.features()[at].width(), at);
    inputs.push_back(&batch.cohort().input(encoder.features()[at].name));
  }
  std::vector<Vector> usual;
  usual.reserve(scorer->blocks.size());
  for (const Vector& block : scorer->blocks) usual.push_back(usual_parts(encoder, block));

  const Design design = batch.design_for(model);
  std::vector<Column> reasons(std::min(kReasons, count));
  // Nearly every reason differs from the rest, so each row gets a level of its own.
  for (std::size_t rank = 0; rank < reasons.size(); ++rank) {
    reasons[rank] = {fmt::format("reason_{}", rank + 1),
                     false,
                     {},
                     Buffer<std::int32_t>(design.rows()),
                     std::vector<Level>(design.rows())};
  }
  std::vector<std::pair<std::size_t, double>> entries;
  Vector parts(count + 1);
  Rows order = all_rows(count);
  for (std::size_t row = 0; row < design.rows(); ++row) {
    const std::size_t block = scorer->blocks.size() == 1 ? 0 : design.groups()[row];
    std::ranges::transform(usual[block], parts.begin(), std::negate());
    design.read_row(row, entries);
    for (const auto& [column, value] : entries)
      parts[feature_of[column]] += value * scorer->blocks[block][column];
    std::ranges::partial_sort(order, order.begin() + reasons.size(), {},
                              [&](auto at) { return std::pair(-std::abs(parts[at]), at); });
    for (std::size_t rank = 0; rank < reasons.size(); ++rank) {
      const std::size_t at = order[rank];
      reasons[rank].levels[row].text = std::abs(parts[at]) < 1e-12
                                           ? ""
                                           : fmt::format("{} = {} {} the score", inputs[at]->name,
                                                         shown_value(*inputs[at], row, names),
                                                         parts[at] > 0 ? "raises" : "lowers");
      reasons[rank].codes[row] = static_cast<std::int32_t>(row);
    }
  }

  return reasons;
}

}  // namespace evenhand
