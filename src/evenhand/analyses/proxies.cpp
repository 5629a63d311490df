#include "evenhand/analyses/proxies.hpp"

#include <algorithm>

#include "evenhand/analyses/signal.hpp"
#include "evenhand/data/learn_schema.hpp"
#include "evenhand/models/linear/linear_learner.hpp"
#include "evenhand/results/from_audit.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {

namespace {

// Below this a feature says too little about a group to be worth a reader's time.
constexpr double kLeastProxyAuc = 0.55;

// The features, and again as categories those whose numbers look like codes.
std::vector<Column> joint_inputs(const Evidence& evidence) {
  // Two values and the missing one: as a number, the column says as much already.
  constexpr std::size_t kBinsOfAFlag = 3;
  std::vector<Column> inputs;
  for (const Binned& binned : evidence.binned) {
    inputs.push_back(evidence.cohort.input(binned.name));
    if (!binned.ordered || binned.size() <= kBinsOfAFlag || !looks_like_codes(inputs.back()))
      continue;
    // No column of a file starts with a line break.
    Column& bins = inputs.emplace_back(Column{"\n" + binned.name, false, {}, binned.codes});
    for (std::size_t bin = 0; bin < binned.size(); ++bin)
      bins.levels.push_back({"", std::to_string(bin)});
  }
  return inputs;
}

// A logistic model of a target from all features, learnt on one half and judged on the other.
class JointModel {
 public:
  explicit JointModel(const Evidence& evidence)
      : evidence_(evidence), row_weights_(evidence.cohort.row_weights.take(evidence.halves.train)) {
    const auto inputs = std::make_shared<const std::vector<Column>>(joint_inputs(evidence));
    std::vector<std::string> names;
    for (const Column& input : *inputs) names.push_back(input.name);
    const auto schema = learn_schema(*inputs, names, evidence.halves.train, row_weights_);
    learnt_.emplace(schema, inputs, std::make_shared<const Rows>(evidence.halves.train));
    held_.emplace(schema, inputs, std::make_shared<const Rows>(evidence.halves.test));
  }

  Measure auc(Values target) const {
    const Split& halves = evidence_.halves;
    const Buffer<double> labels = take(target, halves.train);
    if (moments(labels, {}).deviation == 0) return {"auc", kMissing, "the group is too small"};
    // The usual L2 strength, whatever the scale of the sampling weights.
    OwnOptions options;
    options.edit<LinearOptions>().l2 = total_weight(row_weights_.weight, labels.size()) /
                                       total_weight(row_weights_.people, labels.size());
    const auto scorer =
        linear_learner()->fit({Task::binary, *learnt_, labels, row_weights_.weight, options});
    return auc_measure(scorer->score(*held_), take(target, halves.test),
                       evidence_.cohort.row_weights.take(halves.test));
  }

 private:
  const Evidence& evidence_;
  RowWeights row_weights_;
  std::optional<FeatureTable> learnt_;
  std::optional<FeatureTable> held_;
};

ProxyResult proxies_of(const Evidence& evidence, const JointModel& joint,
                       const std::string& column) {
  const Grouping grouping = group_by(evidence.cohort, {column}, evidence.names);
  // A proxy is better than chance even at the limit that allows for all that were tried.
  const double tail = (1 - evidence.confidence) / evidence.binned.size() / Evidence::kMostTargets;
  const auto is_telling = [&](const Measure& auc) {
    return auc.value >= kLeastProxyAuc && auc.limits(tail, false).low > 0.5;
  };
  const auto beats = [](const Measure& auc, const Measure& known) {
    return auc.defined() && (!known.defined() || auc.value > known.value);
  };

  ProxyResult result{column};
  Measure highest{"auc", kMissing, "fewer than two groups have 10 people"};
  // For each feature, its best AUC and the group that has it.
  std::vector<std::pair<Measure, std::size_t>> best(evidence.binned.size());
  for (const auto& target : evidence.largest_targets(grouping.codes, grouping.size())) {
    const Measure together = joint.auc(target.members);
    result.groups.push_back({id_of(grouping.groups[target.code]), evidence.figure(together)});
    if (beats(together, highest)) highest = together;
    const std::vector<Measure> alone = evidence.single_aucs(target);
    for (std::size_t at = 0; at < alone.size(); ++at) {
      if (is_telling(alone[at]) && beats(alone[at], best[at].first))
        best[at] = {alone[at], target.code};
    }
  }
  result.auc = evidence.figure(highest);

  Rows order = rows_where(best.size(), [&](auto at) { return best[at].first.defined(); });
  std::ranges::stable_sort(order, std::greater(), [&](auto at) { return best[at].first.value; });
  for (const auto at : order) {
    const auto& [auc, group] = best[at];
    result.features.push_back(
        {evidence.binned[at].name, evidence.figure(auc), id_of(grouping.groups[group])});
  }
  return result;
}

}  // namespace

std::vector<ProxyResult> find_proxies(const Evidence& evidence,
                                      const std::vector<std::string>& group_columns) {
  if (group_columns.empty()) return {};
  const JointModel joint(evidence);
  std::vector<ProxyResult> results;
  for (const auto& column : group_columns) results.push_back(proxies_of(evidence, joint, column));
  return results;
}

}  // namespace evenhand
