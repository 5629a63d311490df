#include "evenhand/remedies/in/blind_rule.hpp"

#include <algorithm>

#include "evenhand/base/parallel.hpp"
#include "evenhand/base/random.hpp"
#include "evenhand/base/sort.hpp"
#include "evenhand/metrics/roc.hpp"
#include "evenhand/models/linear/linear_learner.hpp"
#include "evenhand/models/linear/thin_terms.hpp"
#include "evenhand/models/trees/tree_learner.hpp"
#include "evenhand/remedies/demands.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {
namespace {

using Memberships = std::vector<std::shared_ptr<const Scorer>>;

// Of two groups that are everybody, the second is whoever is not in the first: the segment of that
// first group, if this is such a second one.
std::optional<std::size_t> opposite_of(const Demands& demands, std::size_t at) {
  const Segment& segment = demands.segments()[at];
  if (segment.group != 1 || demands.groupings()[segment.column].size() != 2) return std::nullopt;
  return std::ranges::find(demands.segments(), Segment{segment.column, 0, segment.among}) -
         demands.segments().begin();
}

// For each segment that needs one, a logistic model of being in its group, given its outcome.
// `positions` are those of the rows of `part` among the rows of `demands`.
Memberships fit_memberships(const Demands& demands, Training& part, const Rows& positions,
                            const MethodOptions& given) {
  // A rule would count on whatever noise these models hold, so they are held back more than usual.
  // The best rule on the training rows should do just that.
  const double ridge = bound_options(given).exact ? 0.1 : 3;
  OwnOptions options;
  options.edit<LinearOptions>().l2 =
      ridge * total_weight(part.weights(), part.size()) / part.people();
  // A bar that moved with a monotone feature could turn a decision the wrong way.
  const std::vector<int> directions = monotone_directions(given.learner, *part.schema());
  const Rows barred = rows_where(directions.size(), [&](auto at) { return directions[at] != 0; });
  Memberships scorers(demands.segments().size());
  for (const Among among : {Among::everybody, Among::positives, Among::negatives}) {
    const Rows own = rows_where(
        part.size(), [&](auto row) { return chance_among(among, part.labels()[row]) == 1; });
    const Privacy everybody = part.privacy();
    const Buffer<std::int32_t> persons = take(everybody.persons, own);
    const Buffer<double> people = take(everybody.people, own);
    Subset rows(part.dataset().cohort, part.dataset().grouping, take(part.subset().rows(), own));
    for (std::size_t at = 0; at < scorers.size(); ++at) {
      const Segment& segment = demands.segments()[at];
      if (segment.among != among || segment.group == Segment::kEverybody ||
          opposite_of(demands, at))
        continue;
      Buffer<double> members(own.size());
      for (std::size_t i = 0; i < own.size(); ++i)
        members[i] = demands.holds(segment, positions[own[i]]) ? 1 : 0;
      const FeatureTable features = rows.features_for({.schema = part.schema()});
      scorers[at] = linear_learner()->fit(
          {Task::binary, features, members, rows.row_weights().weight, options});
      // A fold's models lose these terms too, so that the rule is fitted to what it will get.
      scorers[at] = without_thin_terms(*as_linear(scorers[at].get()), features,
                                       {everybody.min_cell, persons, people}, barred);
    }
  }
  return scorers;
}

// All that does not depend on the limits.
struct BlindModels {
  using Key = MethodOptions;

  BlindModels(Training& training, const MethodOptions& options)
      : model(training.baseline(options)) {
    const Demands demands(training, options, model.notes);
    const bool exact = bound_options(options).exact;
    const Buffer<double>& scores =
        exact ? training.baseline_scores(options) : training.cross_fitted_scores(options);
    calibration = calibration_of(training, scores);
    for (const double score : scores) chances.push_back(calibration.chance(score));

    memberships = fit_memberships(demands, training, all_rows(training.size()), options);
    members = Matrix(training.size(), memberships.size());
    if (exact) {
      fill_members(memberships, training.features(), all_rows(training.size()));
    } else {
      std::deque<Fold>& folds = training.shuffled_folds(options);
      parallel_for(folds.size(), [&](std::size_t at) {
        Fold& fold = folds[at];
        const Rows others = other_rows(fold.positions, training.size());
        fill_members(fit_memberships(demands, fold.training, others, options),
                     fold.held_out.features_for({.schema = fold.training.schema()}),
                     fold.positions);
      });
    }
    // Backwards, so that a first group's chances are still there for its opposite.
    for (std::size_t at = memberships.size(); at-- > 0;) {
      const auto opposite = opposite_of(demands, at);
      for (std::size_t row = 0; row < training.size(); ++row) {
        double& member = members.column(at)[row];
        if (!memberships[at]) member = opposite ? 1 - members.column(*opposite)[row] : 1;
        member *= chance_among(demands.segments()[at].among, chances[row]);
      }
    }
  }

  void fill_members(const Memberships& scorers, const FeatureTable& features, const Rows& rows) {
    for (std::size_t at = 0; at < scorers.size(); ++at) {
      if (!scorers[at]) continue;
      const Buffer<double> found = scorers[at]->score(features);
      for (std::size_t i = 0; i < rows.size(); ++i) members.column(at)[rows[i]] = found[i];
    }
  }

  Model model;
  Calibration calibration;
  Vector chances;
  /// Fitted to all the rows, for new people.
  Memberships memberships;
  /// As `Demands::best_rule` takes them.
  Matrix members;
};

// The highest AUC of what the rule adds to people's margins, for any group against the rest.
double group_auc(const Training& training, const Demands& demands, const BlindModels& models,
                 const Vector& prices) {
  constexpr std::size_t kRowsRanked = 8192;
  const Rows rows = spread_sample(training.size(), kRowsRanked);
  Buffer<double> shifts(rows.size(), 0.0);
  for (std::size_t at = 0; at < prices.size(); ++at) {
    if (demands.segments()[at].group != Segment::kEverybody)
      add_scaled(shifts, prices[at], take(models.members.column(at), rows));
  }
  const Rows order = order_descending(shifts);
  const Rows ranked = take(rows, order);
  double highest = 0.5;
  for (const Segment& segment : demands.segments()) {
    if (segment.group == Segment::kEverybody) continue;
    Buffer<double> members(ranked.size());
    for (std::size_t i = 0; i < ranked.size(); ++i)
      members[i] = demands.holds({segment.column, segment.group}, ranked[i]) ? 1 : 0;
    const double area =
        trace_roc(take(shifts, order), members, training.population().row_weights.take(ranked))
            .area;
    highest = std::fmax(highest, std::fmax(area, 1 - area));
  }
  return highest;
}

// The score that a hundredth of those with this decision are beyond, and never few people.
double outer_score(const Training& training, Values scores, Values decisions, bool selected) {
  constexpr std::size_t kRowsRanked = 8192;
  Rows rows = spread_sample(training.size(), kRowsRanked);
  std::erase_if(rows, [&](auto row) { return (decisions[row] > 0.5) != selected; });
  Rows inward = take(rows, order_descending(take(scores, rows)));
  if (selected) std::ranges::reverse(inward);
  const Privacy privacy = training.privacy();
  Headcount beyond(privacy);
  for (std::size_t at = 0; at < inward.size(); ++at) {
    beyond.add(inward[at]);
    if (beyond.enough() && 100 * at >= inward.size()) return scores[inward[at]];
  }
  return kMissing;
}

Adjustment adjustment_of(const Demands& demands, const BlindModels& models,
                         const Demands::Rule& rule) {
  Adjustment adjustment{models.calibration, -rule.cut};
  Vector weights(rule.prices.size());
  for (std::size_t at = 0; at < weights.size(); ++at) {
    const double price = rule.prices[at];
    weights[at] -= price;
    if (models.memberships[at]) continue;
    // Its chance is P(among), less that of any opposite.
    const Among among = demands.segments()[at].among;
    adjustment.intercept -= price * chance_among(among, 0);
    adjustment.slope -= price * (chance_among(among, 1) - chance_among(among, 0));
    if (const auto opposite = opposite_of(demands, at)) weights[*opposite] += price;
  }
  for (std::size_t at = 0; at < weights.size(); ++at) {
    if (models.memberships[at] && weights[at] != 0)
      adjustment.terms.push_back(
          {demands.segments()[at].among, weights[at], models.memberships[at]});
  }
  return adjustment;
}

}  // namespace

Model fit_blind_rule(Training& training, const MethodOptions& options) {
  const BlindModels& models = training.method_state<BlindModels>(without_limits(options));
  Notes repeated;
  const Demands demands(training, options, repeated);
  Model model = models.model;
  const Demands::Rule rule =
      demands.best_rule(models.chances, models.members, cut_on_chances(models.calibration, options),
                        !bound_options(options).exact, options);
  model.promise = demands.promise(options);
  if (std::ranges::all_of(rule.prices, [](double price) { return price == 0; }) &&
      training.dataset().learner == linear_learner())
    return model;
  model.schema = training.schema();
  model.adjustment = adjustment_of(demands, models, rule);
  model.adjustment->reveals_group = group_auc(training, demands, models, rule.prices);
  const Buffer<double>& scores = training.baseline_scores(options);
  const Buffer<double> decisions = training.subset().decide(model, scores);
  model.adjustment->lowest_selected = outer_score(training, scores, decisions, true);
  model.adjustment->highest_refused = outer_score(training, scores, decisions, false);
  return model;
}

}  // namespace evenhand
