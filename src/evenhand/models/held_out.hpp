#pragma once

#include <optional>

#include "evenhand/models/subset.hpp"

/// How well a model's scores fit rows that it was not trained on.
namespace evenhand {

/// The mean log loss, or the mean squared error of the standardised label: the loss that was
/// trained on. Nothing for a scorer that has no raw scores.
std::optional<double> held_out_loss(const Model& model, Subset& rows);

/// The same from raw scores that are already known.
double raw_loss(Task task, const RawScores& raw, const Subset& rows);

/// The mean squared error of the predictions or probabilities, in the label's own units.
double held_out_squared_error(const Model& model, Subset& rows);

/// The rows' labels on the scale of these raw scores.
Buffer<double> labels_on_scale(const RawScores& raw, const Subset& rows);

}  // namespace evenhand
