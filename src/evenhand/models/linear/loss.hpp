#pragma once

#include <vector>

#include "evenhand/data/roles.hpp"
#include "evenhand/models/linear/design.hpp"

namespace evenhand {

/// Rows that share one block of coefficients.
struct LossBlock {
  Design design;
  Buffer<double> labels;
  /// Empty if all are 1.
  Buffer<double> weights;
};

/// The weighted mean log loss, or squared error for regression, over one or more blocks whose
/// coefficients stand end to end.
class MeanLoss {
 public:
  MeanLoss(Task task, std::vector<LossBlock> blocks);
  MeanLoss(Task task, LossBlock block);

  Task task() const { return task_; }
  const std::vector<LossBlock>& blocks() const { return blocks_; }
  std::size_t size() const { return blocks_.size() * blocks_.front().design.columns(); }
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
  std::vector<LossBlock> blocks_;
  double total_weight_ = 0;
  std::vector<Buffer<double>> curvatures_;
};

}  // namespace evenhand
