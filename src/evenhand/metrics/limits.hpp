#pragma once

#include <optional>
#include <string_view>

#include "evenhand/base/buffer.hpp"
#include "evenhand/metrics/criteria.hpp"
#include "evenhand/metrics/own_limit.hpp"

namespace evenhand {

/// What a positive decision does to the person.
enum class Effect { unknown, helps, harms };

/// From "helps", "harms" or nothing.
Effect effect_named(std::string_view name);

/// How large a gap may be, and who is judged.
struct Policy {
  double tolerance = 0.05;
  /// False if a ratio was given in its place. It then serves only criteria that have no ratio.
  bool tolerance_applies = true;
  /// Unset is the default ratio, and 0 is none.
  std::optional<double> ratio;
  Effect effect = Effect::unknown;
  double min_group = 30;

  /// Whether the tolerance also stands beside a column's or a criterion's own ratio.
  bool tolerance_given = false;
  std::vector<OwnLimit> own_tolerances;
  std::vector<OwnLimit> own_ratios;

  /// For one criterion among the groups of these columns, with any limits of their own in place.
  Policy applied_to(const std::vector<std::string>& columns, std::string_view criterion) const;
};

/// The line in the US Uniform Guidelines on Employee Selection Procedures.
inline constexpr double kFourFifths = 0.8;

/// The limits in force for one metric. A gap is too large if it breaks either.
struct Limits {
  Limits(const Policy& policy, const Criterion& criterion, std::string_view metric);

  /// Infinite if there is none.
  double difference;
  /// The least that the lower rate may be of the higher; 0 if there is none.
  double ratio = 0;
  /// Whether a ratio is taken of the rate, and whether of its complement.
  bool of_rate = false;
  bool of_complement = false;
  /// A ratio also passes if its estimate does and the difference is surely under this.
  double negligible = 0;
  /// Whether a gap is against the group with the lower value; unset if that is not known.
  std::optional<bool> lower_is_worse;
};

/// Whether people would rather have a higher value of the metric; unset if that is not known.
/// Errors have a direction, and how often a decision is given has the effect's.
std::optional<bool> higher_is_better(const Criterion& criterion, std::string_view metric,
                                     Effect effect);

}  // namespace evenhand
