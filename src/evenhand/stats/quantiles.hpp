#pragma once

#include "evenhand/base/buffer.hpp"

namespace evenhand {

/// The distribution of a sample in which a row may stand for several people.
class Quantiles {
 public:
  /// NaNs are passed over. `weights` and `people` are empty, or have an entry for each value.
  Quantiles(Buffer<double> values, Values weights, Values people);

  bool empty() const { return sorted_.empty(); }
  double people() const { return people_; }
  double least() const { return sorted_.front(); }
  double most() const { return sorted_.back(); }

  /// NumPy's default, linear interpolation between ranks, as if rows were repeated by count.
  double at(double level) const;

  /// The share of the weight on values of at most `value`.
  double share_up_to(double value) const;

 private:
  double at_rank(double rank) const;

  Buffer<double> sorted_;
  /// Weight up to and including each value, scaled to end at `people_`. Empty if all weigh 1.
  Buffer<double> cumulative_;
  double people_ = 0;
};

/// `Quantiles::at(0.5)`, or NaN if there is no value. Many unweighted values are not sorted.
double median(Values values, Values weights, Values people);

struct Moments {
  double mean = 0;
  /// Population form: the root of the weighted mean square about the mean.
  double deviation = 0;
};

/// Safe from overflow at any scale. A constant has exactly itself as mean, and no deviation.
Moments moments(Values values, Values weights);

double total_weight(Values weights, std::size_t rows);

}  // namespace evenhand
