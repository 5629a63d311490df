#pragma once

#include "evenhand/models/linear/encoder.hpp"
#include "evenhand/models/scorer.hpp"

/// The parts of a model file that depend on the encoding. Readers throw an `InputError`.
namespace evenhand {

std::shared_ptr<const Scorer> load_linear(const Json& state, const ScorerContext& model);

/// One entry for each group, and a last for any other.
Json save_shift(const ScorerContext& model);
std::shared_ptr<const Matrix> load_shift(const Json& saved, const ScorerContext& model);

}  // namespace evenhand
