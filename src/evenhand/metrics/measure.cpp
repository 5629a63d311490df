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

constexpr double kSpreadOfSquaredNormal = 2;
constexpr double kMostUnseen = 2;

// The variance of one person's value over the square of the mean.
double relative_spread(const MeanTally& tally) {
  const double spread =
      tally.variance_of_mean() * tally.amount().effective() / tally.mean() / tally.mean();
  return std::isfinite(spread) ? spread : 0;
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

double effective_size(const Rate& rate, const Confusion& counts, const PersonTally* persons) {
  const double of_rows = effective_size(counts.in(rate.hits), counts.in(rate.complement().hits));
  return persons == nullptr ? of_rows : std::min(of_rows, persons->effective_size(rate, counts));
}

Measure rate_measure(std::string_view name, double rate, double size) {
  return {name, rate, "",
          [=](double tail, bool guarded) {
            return guarded ? guarded_rate(rate, size, tail) : wilson(rate, size, tail);
          },
          size};
}

Measure rate_measure(const Rate& rate, const Confusion& counts, std::string_view outcome,
                     const PersonTally* persons) {
  if (counts.in(kEveryone).weight == 0) return {rate.name, kMissing, std::string(kNobody)};
  if (counts.in(rate.among).weight == 0)
    return {rate.name, kMissing, why_empty(rate.among, outcome)};
  const double size = effective_size(rate, counts, persons);
  Measure measure = rate_measure(rate.name, counts.rate(rate), size);
  measure.people = counts.in(rate.among).people;
  if (persons == nullptr) return measure;
  measure.people = persons->persons_in(rate.among);
  const double effective_persons =
      persons->effective_persons(rate.among, counts.in(rate.among).weight);
  measure.limits = [value = measure.value, size, effective_persons](double tail, bool guarded) {
    // What rests on the estimated variance is only the size beyond one row for each person.
    const double sure = std::min(size, effective_persons);
    const double kept =
        sure + (size - sure) * size_kept(std::max(1.0, effective_persons - 1), tail);
    return guarded ? guarded_rate(value, kept, tail) : wilson(value, kept, tail);
  };
  return measure;
}

Measure mean_measure(std::string_view name, const MeanTally& tally) {
  if (tally.amount().weight == 0) return {name, kMissing, std::string(kNobody)};
  return {name, tally.mean(), "",
          [tally](double tail, bool) -> Interval {
            const double error = std::sqrt(trusted_variance(tally));
            if (!std::isfinite(error)) return {tally.mean(), -kInfinity, kInfinity};
            return student(tally.mean(), error, std::max(0.5, tally.amount().effective() - 1),
                           tail);
          },
          tally.amount().people};
}

Measure loss_measure(std::string_view name, const MeanTally& tally, const MeanTally* everybody) {
  if (tally.amount().weight == 0) return {name, kMissing, std::string(kNobody)};
  const double mean = std::max(0.0, tally.mean());
  const double spread =
      std::max(relative_spread(tally), everybody != nullptr ? relative_spread(*everybody) : 0);
  // The size of the value that a random unit of everybody's total belongs to. It is a few times the
  // mean unless one wild value makes up most of the total, which might have fallen in any group.
  const double typical =
      everybody != nullptr ? everybody->mean() * (1 + relative_spread(*everybody)) : 0;
  const auto limits = [tally, mean, spread, typical](double tail, bool) -> Interval {
    if (!std::isfinite(trusted_variance(tally))) return {mean, 0, kInfinity};
    // A small sample seldom shows the tail, so it is given no more freedom than the squares of
    // normal errors would have. The cap fades as the sample grows.
    const double size = tally.amount().effective();
    const auto with_spread = [&](double relative) {
      const double freedom = mean > 0 ? 2 * size / relative : size;
      return chi_squared(mean, std::clamp(freedom, 0.5, size * (1 + size / 100)), tail);
    };
    // A tail that is heavier than that of normal errors goes on beyond the sample, and raises the
    // true mean. The heavier it is, the more of it is unseen.
    const double unseen = std::clamp(spread / kSpreadOfSquaredNormal, 1.0, kMostUnseen);
    const double with_wild_values = mean - std::log(tail) * typical / size;
    return {mean, with_spread(spread).low,
            std::max(with_spread(spread * unseen).high, with_wild_values)};
  };
  return {name, mean, "", limits, tally.amount().people};
}

Measure root_of(std::string_view name, Measure squared) {
  if (!squared.defined()) return {name, kMissing, squared.reason};
  return {name, std::sqrt(squared.value), "",
          [limits = std::move(squared.limits)](double tail, bool guarded) -> Interval {
            const Interval inner = limits(tail, guarded);
            return {std::sqrt(inner.value), std::sqrt(inner.low), std::sqrt(inner.high)};
          },
          squared.people};
}

}  // namespace evenhand
