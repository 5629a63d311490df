#pragma once

#include "evenhand/remedies/method.hpp"

namespace evenhand {

/// `options`, with whatever they leave open to the learner chosen by cross-validation.
MethodOptions with_learner_tuned(const Method& method, Training& training, MethodOptions options);

}  // namespace evenhand
