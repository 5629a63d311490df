#include "evenhand/metrics/measure.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace evenhand {
namespace {

constexpr std::string_view kNobody = "there is nobody in these rows";

// A handful of equal values do not show that there is no spread.
double trusted_variance(const MeanTally& tally) {
  const double variance = tally.variance_of_mean();
  return variance == 0 && tally.amount().effective() < 10 ? kInfinity : variance;
}

std::string why_empty(Cells among, std::string_view outcome) {
  if (among == kPositives) return fmt::format("nobody's true outcome is {}", outcome);
  if (among == kNegatives) return fmt::format("everybody's true outcome is {}", outcome);
  if (among == kSelected) return fmt::format("nobody was predicted {}", outcome);
  if (among == kUnselected) return fmt::format("everybody was predicted {}", outcome);
  return fmt::format("nobody is, or was predicted, {}", outcome);
}

}  // namespace

Estimate Measure::estimate(double confidence) const {
  if (!defined()) return {.reason = reason};
  return {limits((1 - confidence) / 2, false)};
}

double effective_size(const Amount& hits, const Amount& misses) {
  Amount all = hits;
  all.add(misses);
  if (all.squares == all.weight) return all.weight;
  const double rate = hits.weight / all.weight;
  const double spread = hits.squares * (1 - rate) * (1 - rate) + misses.squares * rate * rate;
  if (spread <= 0) return all.effective();
  return std::min(all.effective(), hits.weight / spread * misses.weight);
}

Measure rate_measure(std::string_view name, double rate, double size) {
  return {name, rate, "", [=](double tail, bool guarded) {
            return guarded ? guarded_rate(rate, size, tail) : wilson(rate, size, tail);
          }};
}

Measure rate_measure(const Rate& rate, const Confusion& counts, std::string_view outcome) {
  if (counts.in(kEveryone).weight == 0) return {rate.name, kMissing, std::string(kNobody)};
  if (counts.in(rate.among).weight == 0)
    return {rate.name, kMissing, why_empty(rate.among, outcome)};
  return rate_measure(rate.name, counts.rate(rate),
                      effective_size(counts.in(rate.hits), counts.in(rate.complement().hits)));
}

Measure mean_measure(std::string_view name, const MeanTally& tally) {
  if (tally.amount().weight == 0) return {name, kMissing, std::string(kNobody)};
  return {name, tally.mean(), "", [tally](double tail, bool) -> Interval {
            const double error = std::sqrt(trusted_variance(tally));
            if (!std::isfinite(error)) return {tally.mean(), -kInfinity, kInfinity};
            return student(tally.mean(), error, std::max(0.5, tally.amount().effective() - 1),
                           tail);
          }};
}

Measure loss_measure(std::string_view name, const MeanTally& tally) {
  if (tally.amount().weight == 0) return {name, kMissing, std::string(kNobody)};
  const double mean = std::max(0.0, tally.mean());
  return {name, mean, "", [tally, mean](double tail, bool) -> Interval {
            const double variance = trusted_variance(tally);
            if (!std::isfinite(variance)) return {mean, 0, kInfinity};
            // A small sample seldom shows the tail, so it is given no more freedom than the
            // squares of normal errors would have. The cap fades as the sample grows.
            const double size = tally.amount().effective();
            const double freedom = mean > 0 ? 2 * mean / variance * mean : size;
            return chi_squared(mean, std::clamp(freedom, 0.5, size * (1 + size / 100)), tail);
          }};
}

Measure root_of(std::string_view name, Measure squared) {
  if (!squared.defined()) return {name, kMissing, squared.reason};
  return {name, std::sqrt(squared.value), "",
          [limits = std::move(squared.limits)](double tail, bool guarded) -> Interval {
            const Interval inner = limits(tail, guarded);
            return {std::sqrt(inner.value), std::sqrt(inner.low), std::sqrt(inner.high)};
          }};
}

}  // namespace evenhand
