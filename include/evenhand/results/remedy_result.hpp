#pragma once

#include "evenhand/models/feature_effect.hpp"
#include "evenhand/results/figure.hpp"

/// What a result says of a method, of the model that it fitted, and of what that model changes.
namespace evenhand {

struct OptionValue {
  enum class Kind { flag, number, text };

  Kind kind = Kind::text;
  /// As they would be typed. A flag that is set has "true".
  std::vector<std::string> texts;
  /// Whether JSON has a list even for one value.
  bool list = false;

  /// The first value; empty if there is none.
  std::string text() const { return texts.empty() ? "" : texts[0]; }
};

/// By long name.
using OptionValues = Named<OptionValue>;

struct MethodResult {
  std::string method;
  /// "pre", "in" or "post"; empty for the baseline.
  std::string stage;
  std::string summary;
  /// As in `StudyResult`.
  std::string learner;
  OptionValues options;
  bool needs_group = false;
  /// The words of the command that fits it.
  std::vector<std::string> command_line;

  bool is_baseline() const { return stage.empty(); }
};

/// Coefficients are in the features' and the label's own units. An infinite threshold selects
/// nobody, or everybody.
struct ModelResult {
  struct Cut {
    double threshold = 0;
    double share = 1;
  };
  struct GroupCuts : GroupId {
    std::vector<Cut> cuts;
  };
  struct Flip {
    GroupId group;
    std::string column;
    double cutoff = 0;
  };
  struct Promise {
    std::string criterion;
    double bound = 0;
    bool certified = false;
    /// The groups that were too small to be held to it.
    std::vector<GroupId> exempt;
    bool cross_fitted = false;
    /// Whether it stands for all the limits of a policy, of which it names the first.
    bool all_limits = false;
  };
  struct Term {
    std::string name;
    double coefficient = 0;
    double effect = 0;
    /// Of the training rows on which it rests; NaN for all of them.
    double share = 0;
    std::optional<GroupId> group;
  };
  struct Offset : GroupId {
    double offset = 0;
  };

  /// Whether every search behind it met its own test; nothing if that is not known.
  std::optional<bool> converged;
  double loss = kNoFigure;
  double penalty = kNoFigure;
  double l2 = kNoFigure;

  std::string capacity;
  double threshold = kNoFigure;
  /// Whether groups have thresholds of their own, even if a report can show none of them.
  bool cuts_by_group = false;
  std::vector<GroupCuts> thresholds;
  std::optional<Flip> flip;
  std::optional<Promise> promise;
  /// For a rule that gives each person a bar of their own: the AUC with which that bar tells a
  /// group.
  double adjustment_auc = kNoFigure;
  /// The least favourable score that such a rule selects, and the most favourable that it does not,
  /// each but for a hundredth.
  double worst_selected = kNoFigure;
  double best_refused = kNoFigure;

  std::vector<Term> main_terms;
  /// One set for all; or one for each group, by its values.
  Named<double> coefficients;
  Named<Named<double>> group_coefficients;
  std::vector<Offset> group_offsets;

  /// As in `ScorerSummary`.
  std::optional<std::size_t> trees;
  std::vector<FeatureEffect> features;
  double intercept = kNoFigure;
};

/// What a remedy changes from the baseline, for the same people.
struct ChangeResult {
  struct Group : GroupId {
    double people = 0;
    /// From a wrong decision to the right one, or to a smaller error; and the reverse.
    double gain = 0;
    double lose = 0;
    double newly_selected = kNoFigure;
    double no_longer_selected = kNoFigure;
  };

  struct Grouping {
    std::vector<std::string> columns;
    std::vector<Group> groups;
    bool levels_down = false;
    Named<double> gaps;
  };

  /// "test", "training" or "validation".
  std::string rows;
  /// The rise in the squared error for a real label, and otherwise in accuracy.
  std::optional<Figure> squared_error;
  std::optional<Figure> accuracy;
  /// Each only if it is the objective.
  std::optional<Figure> cost;
  std::optional<Figure> balanced_accuracy;
  std::optional<Figure> tpr;

  /// The rest is for the grouping that remedies act on, if there is one.
  std::vector<Group> groups;
  /// On any required criterion, in any required grouping.
  bool levels_down = false;
  /// Each criterion's rise.
  Named<double> gaps;
  /// The same for each of the required groupings, if there are several.
  std::vector<Grouping> groupings;
};

}  // namespace evenhand
