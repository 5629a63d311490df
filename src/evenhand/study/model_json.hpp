#pragma once

#include "evenhand/models/model.hpp"
#include "evenhand/study/json.hpp"

namespace evenhand {

/// What a result shows of a model. Coefficients are in the features' and the label's own units.
Json model_json(const Model& model);

/// The number, or for an infinite one who is selected: "nobody" or "everybody".
Json threshold_json(double threshold);

/// Whether the model reads a group column when it predicts, in its remedy or as a feature.
bool reads_group(const Model& model, const Roles& roles);

}  // namespace evenhand
