#pragma once

#include <vector>

#include "evenhand/models/adjustment.hpp"
#include "evenhand/remedies/bound.hpp"
#include "evenhand/remedies/rate_program.hpp"

/// All that a policy asks of a model's decisions, as bounds on rates that are linear in them.
namespace evenhand {

/// The training rows of one group, or of everybody, with one outcome or with either.
struct Segment {
  static constexpr std::int32_t kEverybody = -1;

  std::size_t column = 0;
  std::int32_t group = kEverybody;
  Among among = Among::everybody;

  bool operator==(const Segment&) const = default;
};

class Demands {
 public:
  /// Refuses unless each group column has two groups that are large enough. `notes` gets those that
  /// are not covered.
  Demands(Training& training, const MethodOptions& options, Notes& notes);

  /// One for each column that a remedy must hold for, with a code for each training row.
  const std::vector<Grouping>& groupings() const { return groupings_; }
  const std::vector<Segment>& segments() const { return segments_; }
  bool holds(const Segment& segment, std::size_t row) const;

  /// The best rule under the demands, on a row's chance of the positive outcome and of being in
  /// each segment: selected where chance - `cut` ≥ the sum of each price times the latter.
  struct Rule {
    double cut = 0;
    Vector prices;
  };

  /// Column s of `members` holds the chance that each row is in segment s, by a model that has not
  /// seen it. If it is `trusted`, its rates steady those of the true labels and groups. Refuses if
  /// no rule meets the limits.
  Rule best_rule(Values chances, const Matrix& members, double cut, bool trusted,
                 const MethodOptions& options) const;

  Promise promise(const MethodOptions& options) const;

  /// Refuses decisions on the training rows that break a limit.
  void confirm(Values decisions, const MethodOptions& options) const;

 private:
  /// The share of `people` that is selected, or for accuracy decided rightly.
  struct LinearRate {
    /// Each segment, and what selecting one of its people adds to the numerator.
    std::vector<std::pair<std::size_t, double>> parts;
    /// Kish's size of the denominator.
    double people = 0;
  };

  /// That a rate of one group is not too far above that of another.
  struct Comparison {
    std::size_t higher = 0;
    std::size_t lower = 0;
    Limits limits;
  };

  class Search;

  std::size_t add_rate(std::size_t column, std::int32_t group, const Rate& rate);
  void compare_groups(std::size_t column, const Criterion& criterion, const MethodOptions& options,
                      Notes& notes);

  Training& training_;
  std::vector<Grouping> groupings_;
  /// For each of the training groups, whether no limit exempts it for being small.
  std::vector<bool> counted_;
  std::vector<Segment> segments_;
  std::vector<LinearRate> rates_;
  std::vector<Comparison> comparisons_;
  std::optional<std::size_t> selection_rate_;
  std::optional<std::size_t> false_positive_rate_;
};

/// The line from the baseline's scores to chances. Refuses scores that do not rise with the label.
Calibration calibration_of(const Training& training, Values scores);

/// The chance from which on it is best to select a person, were nothing else asked.
double cut_on_chances(const Calibration& calibration, const MethodOptions& options);

/// Whether some groups alone are protected.
bool protects_some(const Dataset& dataset);

/// Whether more is asked than one limit on one criterion between the groups of one grouping.
bool asks_several(const Dataset& dataset, const MethodOptions& options);

/// Why the demands cannot be met by such a rule, if they cannot.
Obstacle demands_obstacle(const Dataset& dataset, const MethodOptions& options);

}  // namespace evenhand
