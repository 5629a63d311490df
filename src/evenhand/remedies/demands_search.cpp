#include <algorithm>
#include <cmath>

#include "evenhand/base/error.hpp"
#include "evenhand/base/random.hpp"
#include "evenhand/metrics/change.hpp"
#include "evenhand/metrics/gap.hpp"
#include "evenhand/remedies/demands.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {

// The program is solved on a sample, with softened decisions and modelled rates. Each round shifts
// its rates by what all the rows and their real decisions show, and solves it again.
class Demands::Search {
 public:
  Search(const Demands& demands, Values chances, const Matrix& members, double cut,
         const MethodOptions& options)
      : demands_(demands),
        training_(demands.training_),
        chances_(chances),
        members_(members),
        cut_(cut),
        options_(options),
        weights_(chances.size()) {
    const double total = total_weight(training_.weights(), chances.size());
    for (std::size_t row = 0; row < weights_.size(); ++row)
      weights_[row] = or_one(training_.weights(), row) / total;
    modelled_sizes_ = modelled_sums(weights_);
    true_sizes_ = true_sums(weights_);
  }

  Rule run(bool trusted) {
    constexpr int kMostRounds = 12;
    const Tried plain = try_rule({cut_, Vector(members_.columns())});
    const std::vector<RateBound> limits = bounds_at(plain.observed, false);
    const std::vector<RateBound> aims = bounds_at(plain.observed, true);
    RateProgram program = make_program(aims);
    std::optional<Tried> best;
    // How far it is beyond the limits, then how far beyond the aims, and then its loss.
    std::tuple<double, double, double> best_standing{kInfinity, kInfinity, kInfinity};
    Vector offsets = rates_of(Vector(members_.columns()), modelled_sizes_);
    for (int round = 0; round < kMostRounds; ++round) {
      const RateProgram::Answer answer = program.solve(offsets);
      Tried tried = try_rule(rule_of(answer.prices));
      const Vector believed = trusted ? blend(tried) : tried.observed;
      double moved = 0;
      for (std::size_t at = 0; at < believed.size(); ++at) {
        const double error = believed[at] - answer.rates[at];
        // Rates move in jumps, so later rounds take shorter steps.
        offsets[at] += error / (1 + round / 4.0);
        moved = std::max(moved, std::abs(error));
      }
      const std::tuple standing(excess(limits, believed, 0), excess(aims, believed, kSettled),
                                -tried.gain);
      if (standing < best_standing)
        std::tie(best, best_standing) = std::pair(std::move(tried), standing);
      if (moved < kSettled && std::get<0>(best_standing) == 0) break;
    }
    if (std::get<0>(best_standing) > 0) refuse(std::get<0>(best_standing));
    if (trusted && !beats_no_model(*best)) {
      throw Refusal(
          Message(
              "useless_rule",
              "{} meets the limits only by a rule that does worse than no model, since the "
              "features say too little about some group. Loosen the limits, or raise {@min-group}.",
              options_.method)
              .rests_on_groups());
    }
    return best->rule;
  }

  void confirm(Values decisions) const {
    // Under a capacity, thresholds rank people a little differently from the rule that gave them.
    constexpr double kLeeway = 0.005;
    Vector selected = weights_;
    for (std::size_t row = 0; row < selected.size(); ++row) selected[row] *= decisions[row];
    const Vector rates = rates_of(true_sums(selected), true_sizes_);
    const double beyond = excess(bounds_at(rates, false), rates, 0);
    if (beyond > (bound_options(options_).exact ? 0 : kLeeway)) refuse(beyond);
  }

 private:
  [[noreturn]] void refuse(double beyond) const {
    throw Refusal(Message("bound_not_met",
                          "{} found no rule that meets the limits; the nearest is {:.3f} beyond "
                          "one. Loosen them, or ask for less at once.",
                          options_.method, beyond)
                      .rests_on_groups());
  }

  // A change in a rate that is too small to be worth another round.
  static constexpr double kSettled = 1e-3;

  struct Tried {
    Rule rule;
    Vector modelled;
    Vector observed;
    double gain = 0;
    /// By the true labels.
    double true_gain = 0;
  };

  // For each segment, the sum of `amounts` over its people.
  Vector modelled_sums(Values amounts) const {
    Vector sums(members_.columns());
    for (std::size_t at = 0; at < sums.size(); ++at) sums[at] = dot(amounts, members_.column(at));
    return sums;
  }

  Vector true_sums(Values amounts) const {
    Vector sums(members_.columns());
    for (std::size_t at = 0; at < sums.size(); ++at) {
      for (std::size_t row = 0; row < amounts.size(); ++row)
        sums[at] += demands_.holds(demands_.segments_[at], row) ? amounts[row] : 0;
    }
    return sums;
  }

  static double denominator(const LinearRate& rate, const Vector& sizes) {
    double size = 0;
    for (const auto& [segment, effect] : rate.parts) size += sizes[segment];
    return size;
  }

  // Where selecting takes away from the numerator, it starts with the whole segment.
  Vector rates_of(const Vector& selected, const Vector& sizes) const {
    Vector rates;
    for (const LinearRate& rate : demands_.rates_) {
      double hits = 0;
      for (const auto& [segment, effect] : rate.parts)
        hits += effect > 0 ? selected[segment] : sizes[segment] - selected[segment];
      rates.push_back(hits / denominator(rate, sizes));
    }
    return rates;
  }

  Rule rule_of(const Vector& rate_prices) const {
    Rule rule{cut_, Vector(members_.columns())};
    for (std::size_t at = 0; at < rate_prices.size(); ++at) {
      const LinearRate& rate = demands_.rates_[at];
      for (const auto& [segment, effect] : rate.parts)
        rule.prices[segment] += rate_prices[at] * effect / denominator(rate, modelled_sizes_);
    }
    return rule;
  }

  Tried try_rule(Rule rule) const {
    Buffer<double> selected(chances_.size());
    for (std::size_t row = 0; row < selected.size(); ++row)
      selected[row] = chances_[row] - rule.cut;
    for (std::size_t at = 0; at < rule.prices.size(); ++at)
      add_scaled(selected, -rule.prices[at], members_.column(at));
    if (options_.capacity) {
      selected = fill_places(selected, training_.weights(), room());
    } else {
      for (double& margin : selected) margin = margin >= 0 ? 1 : 0;
    }
    double gain = 0;
    double true_gain = 0;
    for (std::size_t row = 0; row < selected.size(); ++row) {
      selected[row] *= weights_[row];
      gain += selected[row] * (chances_[row] - cut_);
      true_gain += selected[row] * (training_.labels()[row] - cut_);
    }
    return {std::move(rule), rates_of(modelled_sums(selected), modelled_sizes_),
            rates_of(true_sums(selected), true_sizes_), gain, true_gain};
  }

  // Whether it beats the best one decision for everybody, or a random pick. At these costs, the
  // gain of a rule is the price of selecting nobody less its own.
  bool beats_no_model(const Tried& tried) const {
    const Costs costs{cut_, 1 - cut_};
    const double base_rate = dot(weights_, training_.labels());
    const double price = price_at_random(0, base_rate, costs) - tried.true_gain;
    if (options_.capacity) return price <= price_at_random(share_with_room(), base_rate, costs);
    return price <= price_without_model(options_.max_fpr.value_or(1), base_rate, costs) + kRoundoff;
  }

  double share_with_room() const {
    return room() / total_weight(training_.weights(), training_.size());
  }

  double room() const {
    return options_.capacity->room(training_.population().row_weights, training_.size());
  }

  // The standard error of the bound's left side.
  double noise(const RateBound& bound, const Vector& rates) const {
    const auto variance = [&](std::size_t at, double factor) {
      const double people = demands_.rates_[at].people;
      const double rate = (rates[at] * people + 1) / (people + 2);
      return factor * factor * rate * (1 - rate) / people;
    };
    return std::sqrt(variance(bound.one, bound.first) + variance(bound.other, bound.second));
  }

  // The limits, or the aims inside them. On new people a gap is its aim plus noise, so unless a
  // share is given, the aim lies far enough inside for one gap to hold 95 times in 100.
  std::vector<RateBound> bounds_at(const Vector& rates, bool aimed) const {
    constexpr double kErrorsInside = 1.645;
    constexpr double kTightestShare = 0.2;
    // Rates move in jumps, so even a search for the very best must aim a little inside.
    constexpr double kWidestShare = 0.95;
    const BoundOptions& own = bound_options(options_);
    std::vector<RateBound> bounds;
    for (const auto& [higher, lower, limits] : demands_.comparisons_) {
      const auto share_of = [&, error = kErrorsInside *
                                        noise({higher, 1, lower, 1}, rates)](double leeway) {
        if (!aimed) return 1.0;
        if (own.aim || own.exact) return std::min(own.aim.value_or(1), kWidestShare);
        return leeway > error ? std::clamp(1 - error / leeway, kTightestShare, kWidestShare)
                              : kTightestShare;
      };
      if (limits.difference < 1)
        bounds.push_back({higher, 1, lower, -1, share_of(limits.difference) * limits.difference});
      if (limits.ratio == 0) continue;
      const double shortfall = 1 - limits.ratio;
      if (limits.of_rate)
        bounds.push_back(
            {higher, 1 - share_of(shortfall * rates[higher]) * shortfall, lower, -1, 0});
      if (!limits.of_complement) continue;
      const double ratio = 1 - share_of(shortfall * (1 - rates[lower])) * shortfall;
      bounds.push_back({higher, 1, lower, -ratio, 1 - ratio});
    }
    if (const auto at = demands_.false_positive_rate_)
      bounds.push_back({*at, 1, *at, 0, *options_.max_fpr * (aimed ? 0.98 : 1)});
    if (const auto at = demands_.selection_rate_; at && aimed) {
      const double share = share_with_room();
      bounds.insert(bounds.end(), {{*at, 1, *at, 0, share}, {*at, -1, *at, 0, -share}});
    }
    return bounds;
  }

  RateProgram make_program(const std::vector<RateBound>& aims) const {
    constexpr std::size_t kRowsSolved = 16384;
    const Rows rows = spread_sample(chances_.size(), kRowsSolved);
    Vector weights;
    Vector gains;
    const double total = total_weight(take(Values(weights_), rows), 0);
    for (const auto row : rows) {
      weights.push_back(weights_[row] / total);
      gains.push_back(chances_[row] - cut_);
    }
    Matrix effects(rows.size(), demands_.rates_.size());
    for (std::size_t at = 0; at < effects.columns(); ++at) {
      const LinearRate& rate = demands_.rates_[at];
      for (const auto& [segment, effect] : rate.parts)
        add_scaled(effects.column(at), effect / denominator(rate, modelled_sizes_),
                   take(members_.column(segment), rows));
    }
    return {std::move(weights), std::move(gains), std::move(effects), aims};
  }

  // Modelled rates are steady but may be biased; observed ones are unbiased but noisy. This lies
  // halfway, and never over a standard error from the observed. A limit on false positives is
  // held on everybody, where noise is slight.
  Vector blend(const Tried& tried) const {
    Vector rates = tried.observed;
    for (std::size_t at = 0; at < rates.size(); ++at) {
      if (at == demands_.false_positive_rate_) continue;
      const double error = noise({at, 1, at, 0}, tried.observed);
      rates[at] += std::clamp((tried.modelled[at] - tried.observed[at]) / 2, -error, error);
    }
    return rates;
  }

  static double excess(const std::vector<RateBound>& bounds, const Vector& rates, double allowed) {
    double most = 0;
    for (const RateBound& bound : bounds)
      most = std::max(most, bound.excess(rates) - allowed - kRoundoff);
    return most;
  }

  const Demands& demands_;
  const Training& training_;
  Values chances_;
  const Matrix& members_;
  double cut_;
  const MethodOptions& options_;
  /// They add up to 1.
  Vector weights_;
  Vector modelled_sizes_;
  Vector true_sizes_;
};

void Demands::confirm(Values decisions, const MethodOptions& options) const {
  Search(*this, decisions, Matrix(decisions.size(), segments_.size()), 0, options)
      .confirm(decisions);
}

Demands::Rule Demands::best_rule(Values chances, const Matrix& members, double cut, bool trusted,
                                 const MethodOptions& options) const {
  try {
    return Search(*this, chances, members, cut, options).run(trusted);
  } catch (const Refusal&) {
    if (bound_options(options).aim.value_or(1) < 1) throw;
  }
  // Where many people look alike, rates jump past a wide aim.
  MethodOptions tighter = options;
  tighter.own.edit<BoundOptions>().aim = 0.25;
  return Search(*this, chances, members, cut, tighter).run(trusted);
}

}  // namespace evenhand
