#include "evenhand/metrics/settling.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/buffer.hpp"

namespace evenhand {

namespace {

// The aim is one in five. Verdicts that are open now are more often near their limit than the
// normal law supposes, and this makes up for that.
constexpr double kChanceLeftOpen = 0.15;
constexpr double kMostGrowth = 1e4;
// With many groups, the widest intervals decide.
constexpr std::size_t kMostKept = 64;

}  // namespace

void Settling::add(const Interval& difference, double limit, double tail) {
  const Open added{difference.value, limit, (difference.high - difference.low) / 2, tail};
  if (open_.size() < kMostKept) {
    open_.push_back(added);
    std::ranges::push_heap(open_, std::greater(), &Open::reach);
  } else if (added.reach > open_.front().reach) {
    std::ranges::pop_heap(open_, std::greater(), &Open::reach);
    open_.back() = added;
    std::ranges::push_heap(open_, std::greater(), &Open::reach);
  }
}

double Settling::growth_needed() const {
  std::vector<double> errors;
  bool all_too_near = true;
  for (const Open& each : open_) {
    if (!std::isfinite(each.reach) || each.reach <= 0 || each.tail <= 0) return kMissing;
    const double error = errors.emplace_back(each.reach / normal_quantile(each.tail));
    const bool precise = each.reach < each.limit / 2;
    all_too_near = all_too_near && precise && std::abs(each.value - each.limit) < error;
  }
  if (all_too_near) return kMissing;

  // The widest of many differences owes much to chance. So true differences are taken to scatter
  // about 0 by what is left of their mean square without the noise, and by the limit at least.
  double excess = 0;
  for (std::size_t at = 0; at < open_.size(); ++at)
    excess += (open_[at].value * open_[at].value - errors[at] * errors[at]) / open_.size();

  // The verdict stays open only if no comparison is surely beyond its limit and one is undecided.
  const auto chance_left_open = [&](double growth) {
    double all_inside = 1;
    double none_beyond = 1;
    for (std::size_t at = 0; at < open_.size(); ++at) {
      const double limit = open_[at].limit;
      const double scatter = std::max(excess, limit * limit);
      const double kept = scatter / (scatter + errors[at] * errors[at]);
      const double value = kept * open_[at].value;
      const double reach = open_[at].reach / std::sqrt(growth);
      const double spread = errors[at] * std::sqrt(kept + 1 / growth);
      const auto beyond = [&](double edge) {
        if (edge <= 0) return 1.0;
        return normal_tail((edge - value) / spread) + normal_tail((edge + value) / spread);
      };
      all_inside *= 1 - beyond(limit - reach);
      none_beyond *= 1 - beyond(limit + reach);
    }
    // Pairs share groups, so there are about as many independent ones as groups, less one.
    const double groups = (1 + std::sqrt(1 + 8.0 * open_.size())) / 2;
    const double independent = (groups - 1) / open_.size();
    return std::pow(none_beyond, independent) - std::pow(all_inside, independent);
  };
  // The answer is given to two figures, and steps of a fifth are about as fine.
  constexpr double kStep = 1.2;
  double growth = kStep;
  while (growth < kMostGrowth && chance_left_open(growth) > kChanceLeftOpen) growth *= kStep;
  return growth < kMostGrowth ? growth : kMissing;
}

}  // namespace evenhand
