#include "arrays.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>

#include "evenhand/base/parallel.hpp"

namespace evenhand::python {
namespace {

using Entries = std::vector<std::pair<std::size_t, double>>;

std::function<nb::object()> dense_rows(const Design& design) {
  const std::size_t rows = design.rows();
  const std::size_t width = design.columns() - 1;
  const auto values = std::make_shared<Buffer<double>>(rows * width);
  Partition(rows, 2048).run([&](std::size_t, std::size_t begin, std::size_t end) {
    Entries entries;
    for (std::size_t row = begin; row < end; ++row) {
      double* out = values->data() + row * width;
      std::fill_n(out, width, 0.0);
      design.read_row(row, entries);
      entries.pop_back();
      for (const auto& [column, value] : entries) out[column] = value;
    }
  });
  return [=] { return to_numpy(std::move(*values), {rows, width}); };
}

std::function<nb::object()> sparse_rows(const Design& design) {
  struct Compressed {
    Buffer<double> values;
    Buffer<std::int32_t> columns;
    Buffer<std::int64_t> starts{0};
  };
  const auto matrix = std::make_shared<Compressed>();
  Entries entries;
  for (std::size_t row = 0; row < design.rows(); ++row) {
    design.read_row(row, entries);
    entries.pop_back();
    for (const auto& [column, value] : entries) {
      matrix->values.push_back(value);
      matrix->columns.push_back(static_cast<std::int32_t>(column));
    }
    matrix->starts.push_back(std::ssize(matrix->values));
  }
  return [matrix, rows = design.rows(), width = design.columns() - 1] {
    const std::size_t stored = matrix->values.size();
    return nb::module_::import_("scipy.sparse")
        .attr("csr_matrix")(nb::make_tuple(to_numpy(std::move(matrix->values), {stored}),
                                           to_numpy(std::move(matrix->columns), {stored}),
                                           to_numpy(std::move(matrix->starts), {rows + 1})),
                            nb::make_tuple(rows, width));
  };
}

}  // namespace

std::function<nb::object()> export_design(const Design& design, bool may_be_sparse) {
  // The layout alone decides, so a model is always scored in the form in which it was trained.
  const std::size_t stored = design.layout().category_sizes.size() + design.layout().dense;
  const bool sparse = may_be_sparse && !design.is_shifted() && design.columns() > 8 * stored;
  return sparse ? sparse_rows(design) : dense_rows(design);
}

}  // namespace evenhand::python
