#pragma once

#include <nanobind/nanobind.h>

#include <memory>

#include "evenhand/models/learner.hpp"

/// The learner interface over the classes of evenhand/_learner.py. These functions need the GIL,
/// and what they return works only inside `run_beside_python`.
namespace evenhand::python {

/// Null for None.
std::shared_ptr<const Learner> wrap_learner(nanobind::handle learner);
std::shared_ptr<const Scorer> wrap_scorer(nanobind::handle scorer);

/// None for one of the library's own scorers.
nanobind::object unwrap_scorer(const Scorer* scorer);

}  // namespace evenhand::python
