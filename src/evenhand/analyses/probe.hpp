#pragma once

#include <vector>

#include "evenhand/data/bins.hpp"
#include "evenhand/data/split.hpp"

namespace evenhand {

/// A target on a small sample of rows, against which columns are tried one at a time. Each half of
/// the sample is predicted from the other. The figures are NaN where the sample is too small.
class Probe {
 public:
  /// Draws about `most` of `rows`, as many from each class as it can, so that a rare one is seen.
  /// `classes` has an entry for each of `rows`; a class that is negative or tiny is passed over.
  static Probe of_classes(const Rows& rows, Codes classes, std::size_t most);
  static Probe of_numbers(const Rows& rows, Values numbers, std::size_t most);

  std::size_t size() const { return rows_.size(); }
  /// The rows drawn from each class.
  const std::vector<double>& class_sizes() const { return class_sizes_; }

  /// For two classes.
  double auc(const Column& column) const;
  double balanced_accuracy(const Column& column) const;
  /// For numbers.
  double r_squared(const Column& column) const;

 private:
  /// Draws at most `most` of the positions `among`, and deals them to the halves.
  void draw(const Rows& among, std::size_t most, const Rows& rows, const auto& target_at);
  /// The mean over the halves of a figure of the binned column.
  double best_figure(const Column& column, const auto& figure) const;
  double balanced_accuracy(const Binned& column, const Split& split) const;

  Rows rows_;
  Buffer<double> target_;
  std::vector<double> class_sizes_;
  Split halves_;
};

}  // namespace evenhand
