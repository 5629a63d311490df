#pragma once

#include <variant>

#include "evenhand/base/message.hpp"
#include "evenhand/results/analysis_result.hpp"
#include "evenhand/results/audit_result.hpp"
#include "evenhand/results/remedy_result.hpp"

/// What each command finds. docs/json.md gives the same in JSON, under nearly the same names.
namespace evenhand {

struct ExploreResult {
  AuditResult audit;
  /// The rows in which proxies and leaks were sought.
  double examined_rows = kNoFigure;
  std::vector<std::string> features;
  std::vector<ProxyResult> proxies;
  std::vector<LeakResult> leaks;
  /// The numeric columns that look like codes.
  std::vector<std::string> codes;
};

struct AuditCommandResult {
  AuditResult audit;
  /// With several thresholds, one for each. `audit` is the first.
  std::vector<AuditResult> thresholds;
  std::optional<ScanResult> scan;
  std::optional<DriftResult> drift;
};

/// How one setting of a method fared in cross-validation.
struct TuningResult {
  OptionValues options;
  double error = kNoFigure;
  double gap = kNoFigure;
  /// Only for a method that has a penalty.
  std::optional<double> price_of_fairness;
};

struct CandidateResult : MethodResult {
  /// The cross-validated gap on which it was chosen.
  std::optional<Figure> judged_gap;
  bool nearly_constant = false;
  ModelResult model;
  std::vector<TuningResult> tuning;
  AuditResult validation;
  std::optional<AuditResult> test;
  ChangeResult change;
};

struct Recommendation {
  enum class Status { no_remedy_needed, remedy, none_meets_bound, too_little_data, keep_baseline };
  /// Why there was nothing to choose from, if there was not.
  enum class Obstacle { none, baseline_is_constant, no_remedy_applies };

  std::optional<std::string> method;
  Status status = Status::too_little_data;
  Message reason;
  /// Whether every cross-validated interval is inside its limits, and the held-out rows do not
  /// object.
  bool confirmed = false;
  bool held_out_exceeds = false;
  /// The best remedy of the other kind, with or without the group; for `too_little_data`, the best.
  std::optional<std::string> alternative;
  Obstacle obstacle = Obstacle::none;
};

struct CompareResult {
  struct Skipped {
    std::string method;
    Message reason;
  };

  Recommendation recommendation;
  std::vector<Skipped> skipped;
  /// The baseline comes first.
  std::vector<CandidateResult> candidates;
};

/// The terms of a model's objective on rows that it was not trained on, in its training units.
template <class Value>
struct HeldOutTerms {
  Value loss;
  Value squared_error;
  std::optional<Value> penalty;
};

struct PointResult : MethodResult {
  double strength = kNoFigure;
  double price_of_fairness = kNoFigure;
  std::optional<HeldOutTerms<double>> held_out;
  ModelResult model;
  AuditResult train;
  std::optional<AuditResult> test;
  ChangeResult change;
  /// Whether it was cross-validated. If a fold refused it, it has no `validation` all the same.
  bool validated = false;
  std::optional<AuditResult> validation;
  std::optional<HeldOutTerms<Figure>> cross_validated;
};

/// The Price of Fairness where a share `alpha` of the unfairness is left. On other rows than the
/// training rows it is a ratio of errors.
struct PriceResult {
  double alpha = 0;
  double train = kNoFigure;
  double test = kNoFigure;
  std::optional<double> validation;
  /// Why there is none, if there is none.
  std::string reason;
  double strength = kNoFigure;
};

struct FrontierResult {
  std::string method;
  /// The option that varies, and whether its values are fractions of a gap.
  std::string strength;
  bool strength_follows_gap = true;
  std::vector<PriceResult> prices;
  AuditResult baseline;
  std::vector<PointResult> points;
};

struct FitResult {
  MethodResult fitted;
  ModelResult model;
  AuditResult train;
  std::optional<AuditResult> test;
  /// For a remedy: on the test rows, or else on the training rows.
  std::optional<AuditResult> baseline;
  std::optional<ChangeResult> change;
};

struct PredictResult {
  /// For a binary label.
  double selected = kNoFigure;
};

/// Where every row of the input went.
struct RowsResult {
  double read = kNoFigure;
  double used = kNoFigure;
  /// By reason.
  Named<double> excluded;
};

struct OutcomeResult {
  std::vector<std::string> values;
  std::string name;
};

/// In rows.
struct SplitResult {
  std::size_t train = 0;
  std::size_t test = 0;
  /// The column by which the latest rows were held out and folds run forward; empty if none.
  std::string time;
};

struct FeatureLeftOut {
  enum class Reason { identifier, date, copy_of_group, protected_trait };

  std::string column;
  Reason reason = Reason::identifier;
};

/// How a learner does in cross-validation, with no remedy.
struct LearnerResult {
  std::string learner;
  /// By the study's objective.
  Figure score;
  /// In that objective, from the chosen learner.
  ChangeResult change;
};

/// What the commands that train have in common.
struct StudyResult {
  SplitResult split;
  std::vector<std::string> features;
  /// Where the grouping that remedies act on stands in each audit.
  std::optional<std::size_t> remedy_grouping;
  /// The learner's name; "own" for one that has none, and "none" for given scores.
  std::string learner;
  /// The groupings for which a remedy must hold. The first is `remedy_grouping`.
  std::vector<std::size_t> required_groupings;
  /// What was made best: accuracy, cost, balanced_accuracy, tpr or rmse.
  Metric objective = Metric::none;
  /// Columns that would have been features by default.
  std::vector<FeatureLeftOut> features_left_out;
  /// Features that predict the label so well alone that they may have been recorded after it.
  std::vector<std::string> strong_features;
  /// If the learner was chosen, all that were tried, from the simplest on.
  std::vector<LearnerResult> learners;
};

/// What it takes to repeat a run.
struct RunResult {
  std::string version;
  std::string data;
  std::optional<std::string> checksum;
  std::vector<std::string> command_line;
};

struct TypedResult {
  using Answer = std::variant<ExploreResult, AuditCommandResult, CompareResult, FrontierResult,
                              FitResult, PredictResult>;

  std::string command;
  RowsResult rows;
  /// For a binary label the negative outcome and then the positive one.
  std::vector<OutcomeResult> outcomes;
  Answer answer;
  std::optional<StudyResult> study;
  Notes notes;
  OptionValues options;
  RunResult run;
};

}  // namespace evenhand
