#include "evenhand/stats/quantiles.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "evenhand/base/sort.hpp"

namespace evenhand {

Quantiles::Quantiles(Buffer<double> values, Values weights, Values people) {
  if (weights.empty()) {
    sorted_ = std::move(values);
    std::erase_if(sorted_, [](double value) { return std::isnan(value); });
    sort_ascending(sorted_);
    people_ = sorted_.size();
    return;
  }
  const Rows known =
      rows_where(values.size(), [&](std::size_t row) { return !std::isnan(values[row]); });
  Rows order = take(known, order_descending(take(values, known)));
  std::ranges::reverse(order);
  sorted_ = take(values, order);
  cumulative_ = take(weights, order);
  std::partial_sum(cumulative_.begin(), cumulative_.end(), cumulative_.begin());
  for (const auto row : known) people_ += or_one(people, row);
  const double scale = known.empty() ? 1 : people_ / cumulative_.back();
  for (double& weight : cumulative_) weight *= scale;
}

double Quantiles::at_rank(double rank) const {
  const std::size_t position =
      cumulative_.empty() ? static_cast<std::size_t>(rank)
                          : std::ranges::upper_bound(cumulative_, rank + 0.5) - cumulative_.begin();
  return sorted_[std::min(position, sorted_.size() - 1)];
}

double Quantiles::at(double level) const {
  const double position = level * (people_ - 1);
  const double rank = std::floor(position);
  return std::lerp(at_rank(rank), at_rank(rank + 1), position - rank);
}

double Quantiles::share_up_to(double value) const {
  const std::size_t count = std::ranges::upper_bound(sorted_, value) - sorted_.begin();
  if (count == 0) return 0;
  return (cumulative_.empty() ? count : cumulative_[count - 1]) / people_;
}

double median(Values values, Values weights, Values people) {
  constexpr std::size_t kSampled = 4096;
  if (weights.empty() && values.size() > 8 * kSampled) {
    // A sample brackets the middle, and one pass keeps the values inside the bracket.
    Buffer<double> sample(kSampled);
    for (std::size_t at = 0; at < kSampled; ++at)
      sample[at] = values[at * values.size() / kSampled];
    const Quantiles guide(std::move(sample), {}, {});
    const double low = guide.empty() ? 0 : guide.at(0.47);
    const double high = guide.empty() ? 0 : guide.at(0.53);
    Buffer<double> inside(values.size());
    std::size_t kept = 0;
    std::size_t below = 0;
    std::size_t known = 0;
    for (const double value : values) {
      inside[kept] = value;
      kept += static_cast<int>(value >= low) & static_cast<int>(value <= high);
      below += static_cast<int>(value < low);
      known += static_cast<int>(!std::isnan(value));
    }
    if (known > 0 && below <= (known - 1) / 2 && known / 2 < below + kept) {
      if (low < high) sort_ascending({inside.data(), kept});
      return std::lerp(inside[(known - 1) / 2 - below], inside[known / 2 - below], 0.5);
    }
  }
  const Quantiles all({values.begin(), values.end()}, weights, people);
  return all.empty() ? kMissing : all.at(0.5);
}

Moments moments(Values values, Values weights) {
  if (values.empty()) return {};
  const std::size_t count = values.size();
  double least = values[0];
  double most = values[0];
#pragma omp simd reduction(min : least) reduction(max : most)
  for (std::size_t row = 0; row < count; ++row) {
    least = least < values[row] ? least : values[row];
    most = most > values[row] ? most : values[row];
  }
  if (least == most) return {least, 0};

  // Sums are taken in units of a power of two near the largest size, which changes no digit.
  const int exponent = std::clamp(std::ilogb(std::max(-least, most)), -1000, 1000);
  const double shrink = std::ldexp(1.0, -exponent);
  const auto weighted_mean = [&, total = total_weight(weights, count)](const auto& term) {
    double sum = 0;
    if (weights.empty()) {
#pragma omp simd reduction(+ : sum)
      for (std::size_t row = 0; row < count; ++row) sum += term(values[row] * shrink);
    } else {
      for (std::size_t row = 0; row < count; ++row)
        sum += weights[row] * term(values[row] * shrink);
    }
    return sum / total;
  };
  const double mean = weighted_mean([](double value) { return value; });
  const double variance =
      weighted_mean([=](double value) { return (value - mean) * (value - mean); });
  return {std::ldexp(mean, exponent), std::ldexp(std::sqrt(variance), exponent)};
}

double total_weight(Values weights, std::size_t rows) {
  return weights.empty() ? rows : std::accumulate(weights.begin(), weights.end(), 0.0);
}

}  // namespace evenhand
