#pragma once

#include <array>

#include "evenhand/metrics/verdict.hpp"
#include "evenhand/results/figure.hpp"

/// The audit of one set of decisions on one set of people.
namespace evenhand {

/// All four cells if there are labels and decisions, and otherwise the pair that is known.
struct Counts {
  double tp = kNoFigure;
  double fp = kNoFigure;
  double tn = kNoFigure;
  double fn = kNoFigure;
  double selected = kNoFigure;
  double not_selected = kNoFigure;
  double positives = kNoFigure;
  double negatives = kNoFigure;
};

struct CalibrationResult {
  double from = 0;
  double people = 0;
  double mean_score = 0;
  Figure observed;
};

/// The share of people who lack a value in a column, and their number.
struct MissingResult : Figure {
  double count = kNoFigure;
};

/// The metrics of one set of people.
struct SliceResult {
  double people = kNoFigure;
  /// Only with sampling weights.
  double weight = kNoFigure;
  double squared_weight = kNoFigure;

  /// Weighted. With sampling weights, the people and the squared weights in the same cells follow.
  std::optional<Counts> counts;
  std::optional<Counts> people_counts;
  std::optional<Counts> squared_counts;
  /// For a real label, what lets slices be pooled as `counts` does for decisions.
  std::vector<std::array<double, 7>> sums;

  Keyed<Metric, Figure> metrics;
  /// For several classes, each against the rest. `of_class` names each of those.
  std::vector<SliceResult> classes;
  std::string of_class;
  /// Each point is a false positive rate and a true positive rate.
  std::vector<std::array<double, 2>> roc;
  std::vector<CalibrationResult> calibration;
  /// From `explore`, by column.
  Named<MissingResult> missing;

  /// Whether people have several rows. `counts` are then of rows, and `person_sums` lets slices be
  /// pooled.
  bool by_person = false;
  std::optional<std::array<double, 32>> person_sums;

  bool weighted() const { return !std::isnan(weight); }
};

struct GroupResult : GroupId, SliceResult {
  bool unknown = false;
  bool is_protected = false;
};

/// The highest group's value of a metric, less the lowest's.
struct SpreadResult : Figure {
  Metric metric = Metric::none;
  std::optional<std::string> of_class;
  std::optional<GroupId> stratum;
  /// Empty if it is undefined.
  GroupId highest;
  GroupId lowest;
};

struct LeftOutGroup : GroupId {
  std::string reason;
};

/// The one comparison that decides a verdict: the higher value less the lower, or the lower over
/// the higher.
struct LeadResult : Figure {
  Scale scale = Scale::difference;
  Metric metric = Metric::none;
  GroupId higher;
  GroupId lower;
  std::optional<GroupId> stratum;
  std::optional<std::string> of_class;
};

/// The widest of a criterion's spreads. If it has a value and a `reason`, that is why it is
/// inconclusive.
struct GapResult : SpreadResult {
  Verdict verdict = Verdict::inconclusive;
  /// NaN if only a ratio is in force.
  double tolerance = kNoFigure;
  /// About how many people would settle an inconclusive verdict.
  double rows_needed = kNoFigure;
  std::vector<LeftOutGroup> left_out;
  /// Only if there are several.
  std::vector<SpreadResult> parts;
  /// In a report: the groups shown are within the tolerance, but others are hidden.
  bool within_as_shown = false;

  /// The lowest ratio, for a gap in rates, and its limit: 0 if there is none.
  std::optional<Figure> ratio;
  double ratio_limit = kNoFigure;
  /// Unset if the gap is undefined.
  std::optional<LeadResult> lead;
  /// Whether it covers a group under the least size.
  bool judges_small = false;
};

/// How often each group gets one outcome, as a ratio to a reference group.
struct ImpactResult {
  struct Entry : GroupId {
    Figure rate;
    Figure ratio;
    /// Unset for a group that is not judged.
    std::optional<bool> below_four_fifths;
    double p_value = kNoFigure;
    /// With a control column, where the ratio is lowest.
    std::optional<GroupId> stratum;
  };

  std::string outcome;
  GroupId reference;
  /// The people whose group is not known.
  double unknown = kNoFigure;
  std::vector<Entry> groups;
};

struct StratumResult : GroupId {
  std::vector<GroupResult> groups;
  /// By criterion, with the limits that hold across all strata.
  Named<Figure> gaps;
  std::vector<ImpactResult> impact;
};

/// The area between two groups' ROC curves.
struct AbrocaResult {
  GroupId group;
  GroupId reference;
  double area = kNoFigure;
  double p_value = kNoFigure;
};

/// People divided by one column, or by the intersection of several.
struct GroupingResult {
  std::vector<std::string> columns;
  std::vector<GroupResult> groups;
  /// By criterion. With a control column each is the widest within any stratum, and `pooled_gaps`
  /// ignore the strata.
  Named<GapResult> gaps;
  std::string control;

  Named<GapResult> pooled_gaps;
  std::vector<StratumResult> strata;
  /// One for each outcome, the positive one first.
  std::vector<ImpactResult> impact;
  std::vector<AbrocaResult> abroca;
  /// The people whose group is not known.
  double unknown = kNoFigure;
};

/// One criterion in one grouping, which is given by its position in an audit.
struct RequiredGap {
  std::size_t grouping = 0;
  std::string criterion;
};

/// What the same people would get without a model.
struct NoModelResult {
  /// Who is selected: "nobody", "everybody" or "random". For a real label, "mean".
  std::string rule;
  Keyed<Metric, double> metrics;
  /// The true positives to expect, in people.
  double reached = kNoFigure;
};

struct AuditResult {
  SliceResult overall;
  std::vector<GroupingResult> groupings;

  /// How `audit` turned scores into decisions, if it did.
  double threshold = kNoFigure;
  std::string capacity;
  double places = kNoFigure;

  /// Only from the commands that train; and `worst` only if several gaps are required.
  std::optional<NoModelResult> no_model;
  std::optional<RequiredGap> worst;
};

}  // namespace evenhand
