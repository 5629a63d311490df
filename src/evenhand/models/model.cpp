#include "evenhand/models/model.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "evenhand/base/parallel.hpp"
#include "evenhand/base/sort.hpp"
#include "evenhand/models/linear.hpp"

namespace evenhand {

double QuantileMap::apply(double value) const {
  if (from.empty() || std::isnan(value)) return value;
  if (value <= from.front()) return to.front() + (value - from.front());
  if (value >= from.back()) return to.back() + (value - from.back());
  const std::size_t at = count_up_to(from, value) - 1;
  return to[at] + (to[at + 1] - to[at]) * ((value - from[at]) / (from[at + 1] - from[at]));
}

bool Model::needs_group() const {
  const auto* linear = dynamic_cast<const LinearScorer*>(scorer.get());
  return !repairs.empty() || shift || !rule.group_cuts.empty() || rule.flip ||
         (linear != nullptr && linear->blocks.size() > 1);
}

std::vector<Input> Model::inputs() const {
  std::vector<Input> all;
  for (std::size_t at = 0; encoder && at < encoder->features().size(); ++at) {
    const Feature& feature = encoder->features()[at];
    all.push_back({feature.name, feature.numeric ? Input::Kind::numbers : Input::Kind::words});
  }
  if (rule.flip && std::ranges::count(all, rule.flip->column, &Input::name) == 0) {
    all.push_back({rule.flip->column, Input::Kind::numbers});
  }
  return all;
}

std::vector<std::int32_t> Model::match_groups(const Grouping& grouping) const {
  const auto keys_of = [](const Group& group, bool blanks_as_missing) {
    std::vector<std::string> keys;
    keys.reserve(group.values.size());
    for (const Level& level : group.values) {
      keys.push_back(
          blanks_as_missing && !level.missing() && means_missing(level.text) ? "" : level.key);
    }
    return keys;
  };
  std::map<std::vector<std::string>, std::int32_t> known;
  for (const Group& group : groups) known.emplace(keys_of(group, false), known.size());
  std::vector<std::int32_t> matched;
  matched.reserve(grouping.size());
  for (const Group& group : grouping.groups) {
    auto found = known.find(keys_of(group, false));
    if (found == known.end()) found = known.find(keys_of(group, true));
    matched.push_back(found == known.end() ? static_cast<std::int32_t>(groups.size())
                                           : found->second);
  }
  return matched;
}

Sample::Sample(const Cohort& cohort, const Grouping& grouping, Rows rows)
    : cohort_(&cohort),
      grouping_(&grouping),
      rows_(std::move(rows)),
      mass_(cohort.mass.take(rows_)) {}

Buffer<std::int32_t> Sample::groups_for(const Model& model) const {
  const std::vector<std::int32_t> matched = model.match_groups(*grouping_);
  Buffer<std::int32_t> groups(rows_.size());
  for_each_row(rows_.size(),
               [&](std::size_t i) { groups[i] = matched[grouping_->codes[rows_[i]]]; });
  return groups;
}

std::vector<Column> Sample::repaired_inputs(const Model& model) const {
  const Buffer<std::int32_t> groups = groups_for(model);
  std::vector<Column> inputs(cohort_->inputs.size());
  parallel_for(inputs.size(), [&](std::size_t at) {
    Column& column = inputs[at] = cohort_->inputs[at].take(rows_);
    const auto repair = std::ranges::find(model.repairs, column.name, &Repair::feature);
    for (std::size_t i = 0; repair != model.repairs.end() && i < rows_.size(); ++i) {
      if (std::cmp_less(groups[i], repair->by_group.size())) {
        column.numbers[i] = repair->by_group[groups[i]].apply(column.numbers[i]);
      }
    }
  });
  return inputs;
}

Design Sample::design_for(const Model& model) {
  if (!model.repairs.empty())
    return model.encoder->encode(repaired_inputs(model), all_rows(rows_.size()));
  if (encoder_ != model.encoder) {
    design_ = model.encoder->encode(cohort_->inputs, rows_);
    encoder_ = model.encoder;
  }
  return model.needs_group() ? design_.with_groups(groups_for(model)).shifted(model.shift)
                             : design_;
}

Buffer<double> Sample::score(const Model& model) {
  return model.scorer ? model.scorer->score(design_for(model))
                      : take(cohort_->score.numbers, rows_);
}

template <class Use>
Buffer<double> Sample::with_rule_inputs(const Model& model, Values scores, const Use& use) const {
  const DecisionRule& rule = model.rule;
  Buffer<std::int32_t> groups;
  Buffer<double> flip_values;
  if (rule.flip || !rule.group_cuts.empty()) groups = groups_for(model);
  if (rule.flip) flip_values = take(cohort_->input(rule.flip->column).numbers, rows_);
  return use(RuleInputs{scores, groups, flip_values});
}

Buffer<double> Sample::decide(const Model& model, const Buffer<double>& scores) const {
  if (model.task == Task::regression) return scores;
  return with_rule_inputs(model, scores, [&](const RuleInputs& inputs) {
    return model.rule.expected_decisions(inputs, mass_);
  });
}

Buffer<double> Sample::margins(const Model& model, Values scores, Values draws,
                               bool for_ranking) const {
  return with_rule_inputs(model, scores, [&](const RuleInputs& inputs) {
    return model.rule.margins(inputs, draws, for_ranking);
  });
}

}  // namespace evenhand
