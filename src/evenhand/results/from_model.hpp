#pragma once

#include "evenhand/models/model.hpp"
#include "evenhand/results/remedy_result.hpp"

namespace evenhand {

ModelResult model_result(const Model& model);

}  // namespace evenhand
