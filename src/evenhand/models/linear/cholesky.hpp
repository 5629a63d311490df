#pragma once

#include "evenhand/data/matrix.hpp"

namespace evenhand {

/// A = U'U for a positive semi-definite A. A diagonal leading block costs only its length.
class Cholesky {
 public:
  Cholesky() = default;
  /// A column whose pivot is at most its floor depends on earlier ones. It is set aside, and gets
  /// 0 in every solution, so collinear features give one of the equally good answers.
  Cholesky(Symmetric matrix, Values floors);

  Vector solve(Vector right) const;

 private:
  void eliminate(std::size_t top, std::size_t bottom, std::size_t begin, std::size_t end,
                 Values floors);

  Symmetric upper_;
  /// 1 / U's diagonal; 0 for a column set aside.
  Vector inverse_;
};

}  // namespace evenhand
