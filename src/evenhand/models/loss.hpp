#pragma once

#include <vector>

#include "evenhand/data/design.hpp"
#include "evenhand/data/roles.hpp"

namespace evenhand {

/// Rows that share one block of coefficients.
struct Part {
  Design design;
  Buffer<double> labels;
  /// Empty if all are 1.
  Buffer<double> weights;
};

/// The weighted mean log loss, or squared error for regression, over one or more parts whose
/// coefficients stand end to end.
class MeanLoss {
 public:
  MeanLoss(Task task, std::vector<Part> parts);

  Task task() const { return task_; }
  const std::vector<Part>& parts() const { return parts_; }
  std::size_t size() const { return parts_.size() * parts_.front().design.columns(); }
  double total_weight() const { return total_weight_; }

  /// One pass over the rows. Returns the loss and writes its gradient.
  double evaluate(Values coefficients, Vector& gradient);
  /// At the coefficients last evaluated.
  Symmetric hessian() const;
  /// The same from a sample of the rows, where that is worth while.
  std::optional<Symmetric> rough_hessian() const;
  /// The best coefficients that use only the intercepts.
  Vector intercepts_only() const;

 private:
  Task task_;
  std::vector<Part> parts_;
  double total_weight_ = 0;
  std::vector<Buffer<double>> curvatures_;
};

}  // namespace evenhand
