#pragma once

namespace evenhand {

/// Fisher's exact two-sided p-value for equal rates, from whole counts.
double fisher_exact(double hits, double size, double other_hits, double other_size);

/// The pooled z statistic for `rate - other_rate`; 0 when nobody differs from anybody.
double two_rate_z(double rate, double size, double other_rate, double other_size);

}  // namespace evenhand
