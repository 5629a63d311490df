#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <functional>
#include <vector>

#include "evenhand/base/buffer.hpp"
#include "evenhand/models/linear/design.hpp"

namespace evenhand::python {

namespace nb = nanobind;

/// Hands the values to NumPy without a copy. Needs the GIL.
template <class T>
nb::object to_numpy(Buffer<T>&& values, const std::vector<std::size_t>& shape) {
  auto* kept = new Buffer<T>(std::move(values));
  const nb::capsule owner(kept, [](void* held) noexcept { delete static_cast<Buffer<T>*>(held); });
  return nb::cast(nb::ndarray<nb::numpy, T>(kept->data(), shape.size(), shape.data(), owner));
}

/// Copies a design's rows, less the intercept's column. What it returns needs the GIL, may be
/// called once, and gives a NumPy array or, with `may_be_sparse` and mostly zeros, a CSR matrix.
std::function<nb::object()> export_design(const Design& design, bool may_be_sparse);

}  // namespace evenhand::python
