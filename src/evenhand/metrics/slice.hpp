#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "evenhand/data/classes.hpp"
#include "evenhand/metrics/measure.hpp"
#include "evenhand/metrics/roc.hpp"

namespace evenhand {

/// The people whom an audit is about.
struct Population {
  Task task = Task::binary;
  Classes classes;
  std::size_t rows = 0;
  /// 0 or 1, a class's number, or a real value. Empty if the true outcome is not known.
  Buffer<double> labels;
  RowWeights row_weights;
  std::vector<Grouping> groupings;
  std::optional<Grouping> control;
  /// Whether a group with nobody in these rows is named among those that a gap leaves out.
  bool expects_every_group = true;
  /// Each row's person; empty unless some have several rows.
  Buffer<std::int32_t> persons;

  Population take(const Rows& selected) const;
};

/// What a model made of them. Either part may be empty.
struct Outcomes {
  /// The share of the row that gets the positive decision, a class's number, or a real value.
  Buffer<double> decisions;
  Buffer<double> scores;
};

struct CalibrationBin {
  double from = 0;
  double people = 0;
  double mean_score = 0;
  Measure observed;
};

/// Of the label, the prediction, the error, its size and its square.
using RealTallies = std::array<MeanTally, 5>;

/// The metrics of one set of people.
struct Slice {
  Amount amount;
  std::optional<Confusion> counts;
  std::vector<Measure> measures;
  /// For several classes, each against the rest.
  std::vector<Slice> classes;
  Roc roc;
  /// Ten bins of equal width, less the empty ones. Only for probabilities.
  std::vector<CalibrationBin> calibration;
  /// For a real label, what `counts` is for decisions.
  std::optional<RealTallies> tallies;
  /// Only where people have several rows, which `amount` and `counts` are then about.
  std::optional<Amount> person_amount;
  std::shared_ptr<const PersonTally> persons;

  /// Whoever is sampled: the persons, or else the people of the rows.
  const Amount& units() const { return person_amount ? *person_amount : amount; }
  double people() const { return units().people; }
  double people_in(Cells set) const {
    return persons ? persons->persons_in(set) : counts->in(set).people;
  }

  /// Null if the metric does not apply.
  const Measure* find(std::string_view metric) const;
};

/// Measures any division of the same people under the same outcomes.
class Slicer {
 public:
  Slicer(const Population& population, const Outcomes& outcomes);

  /// One slice for each code below `count`; with no codes, the one slice of everybody.
  std::vector<Slice> slices(Codes codes, std::size_t count) const;

  /// The slice of people who are already tallied. It has no metrics of scores.
  /// `persons` has one tally for each table, or none.
  Slice decision_slice(const Confusion& counts, std::string_view outcome,
                       const PersonTally* persons = nullptr) const;
  Slice class_slice(const std::vector<Confusion>& tallies,
                    const std::vector<PersonTally>& persons) const;
  Slice regression_slice(const RealTallies& tallies, const RealTallies& everybody) const;

 private:
  /// `cells` is null unless people have several rows.
  std::vector<Slice> decision_slices(Codes codes, std::size_t count,
                                     const PersonCells* cells) const;
  std::vector<Slice> class_slices(Codes codes, std::size_t count, const PersonCells* cells) const;
  std::vector<Slice> regression_slices(Codes codes, std::size_t count) const;
  void add_score_measures(const Rows& ranked, Slice& slice) const;

  const Population& population_;
  const Outcomes& outcomes_;
  /// By falling score; empty without scores or labels.
  Rows ranked_;
  bool probabilities_ = false;
};

/// Whether they lie from 0 to 1; or if they have been `negated`, whether they did.
bool are_probabilities(Values scores, bool negated = false);

}  // namespace evenhand
