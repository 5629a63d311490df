#pragma once

#include <array>

#include "evenhand/data/groups.hpp"
#include "evenhand/metrics/gap.hpp"
#include "evenhand/metrics/settling.hpp"

namespace evenhand {

/// Collects the comparisons between pairs of groups, and gives the verdict on them.
class GapBuilder {
 public:
  /// One group's value, with its limits.
  struct Side {
    std::size_t group;
    Interval value;
  };

  /// `groups` must outlive it.
  GapBuilder(const Criterion& criterion, const Policy& policy, const std::vector<Group>& groups);

  /// The pairs that follow are in this place.
  void begin(const Place& place);
  /// `tail` is that of the two sides' limits.
  void add_pair(const Side& one, const Side& other, double tail);
  /// For a distance, which has no ratio. `difference` is for `higher` minus `lower`.
  void add_distance(std::size_t higher, std::size_t lower, const Interval& difference, double tail);
  /// Whether such a pair is surely beyond a limit.
  bool surely_breaks(const Side& one, const Side& other) const;

  void leave_out(std::size_t group, const std::string& reason);
  Gap finish();

 private:
  /// A comparison, and how bad it is in the directions that count: the difference itself, or one
  /// less the ratio.
  struct Weighed {
    Comparison comparison;
    Interval badness;
    double limit;
    /// Whether it is surely inside its limit, or excused.
    bool passes;
  };
  /// What may lead, on one scale.
  struct Leads {
    std::optional<Weighed> surest_breach;
    std::optional<Weighed> surest_doubt;
    std::optional<Weighed> highest_limit;
    Interval widest{0, 0, 0};
  };
  /// Whether it counts that the higher group is higher, and whether it would if it were lower.
  struct Directions {
    bool forward;
    bool backward;
  };

  Directions directions(std::size_t higher, std::size_t lower) const;
  Weighed weigh_difference(std::size_t higher, std::size_t lower, Interval difference,
                           Directions counted) const;
  Weighed weigh_ratio(const Side& higher, const Side& lower, bool of_complement,
                      const Weighed& apart, Directions counted) const;
  /// Calls `visit` with each comparison of a pair that counts, the difference first, and with the
  /// higher of its two values.
  template <class Visit>
  void weigh_pair(const Side& one, const Side& other, const Visit& visit) const;
  void record(const Weighed& weighed);
  void decide();

  const Criterion& criterion_;
  Policy policy_;
  const std::vector<Group>& groups_;
  bool protects_;
  Limits limits_;
  Gap gap_;
  std::array<Leads, 2> by_scale_;
  Settling settling_;
};

}  // namespace evenhand
