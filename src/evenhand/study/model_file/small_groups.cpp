#include "evenhand/study/model_file/small_groups.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/base/text.hpp"
#include "evenhand/results/from_audit.hpp"
#include "evenhand/results/shareable/mentions.hpp"
#include "evenhand/study/options/option_values.hpp"

namespace evenhand {

namespace {

// Empty stays empty.
template <class List>
List entries_at(const List& list, const Rows& kept) {
  List entries;
  for (const auto at : kept) {
    if (at < list.size()) entries.push_back(list[at]);
  }
  return entries;
}

Rows large_among(const std::vector<Group>& groups, const SmallGroups& small) {
  return rows_where(groups.size(), [&](auto at) { return !small.includes(id_of(groups[at])); });
}

void forget_in_model(Model& model, const SmallGroups& small, const GroupingResult& grouping) {
  const Rows kept = large_among(model.groups, small);
  if (kept.size() == model.groups.size()) return;
  double hidden = 0;
  double everybody = 0;
  for (const GroupResult& group : grouping.groups) {
    hidden += small.includes(group) ? group.people : 0;
    everybody += group.people;
  }
  model.hides_groups = true;
  model.hides_many = 5 * hidden > everybody;
  model.groups = entries_at(model.groups, kept);
  for (Repair& repair : model.repairs) repair.by_group = entries_at(repair.by_group, kept);
  if (model.shift) {
    auto shift = std::make_shared<Matrix>(model.shift->rows(), kept.size() + 1);
    for (std::size_t at = 0; at < kept.size(); ++at)
      std::ranges::copy(model.shift->column(kept[at]), shift->column(at).begin());
    model.shift = std::move(shift);
  }
  model.rule.group_cuts = entries_at(model.rule.group_cuts, kept);
  if (auto& flip = model.rule.flip)
    flip->group = std::ranges::find(kept, flip->group) - kept.begin();
  if (model.promise) model.promise->counted = entries_at(model.promise->counted, kept);
}

// The shares become those among the groups that are left, or 1 less their sum would be the others'.
// They are rounded to whole people of everybody, or their denominator would give that away.
void forget_in_division(TrainingProfile::Division& division, const SmallGroups& small,
                        double people) {
  const Rows kept = large_among(division.groups, small);
  if (kept.size() == division.groups.size()) return;
  division.hides_groups = true;
  division.groups = entries_at(division.groups, kept);
  division.shares = entries_at(division.shares, kept);
  double total = 0;
  for (const double share : division.shares) total += share;
  for (double& share : division.shares) share = std::round(share / total * people) / people;
}

// Of the names for a feature's values, only those of its levels are kept.
void forget_rare_names(SavedModel& saved) {
  for (const Feature& feature : saved.model.schema->features()) {
    if (!feature.hides_rare || std::ranges::count(saved.roles.groups, feature.name) > 0) continue;
    const std::string start = feature.name + "=";
    for (std::string& given : saved.roles.names) {
      if (!given.starts_with(start)) continue;
      std::vector<std::string> pairs = split(given.substr(start.size()), ',');
      std::erase_if(pairs, [&](const std::string& pair) {
        return std::ranges::count(feature.levels, value_key(pair.substr(0, pair.find(':'))),
                                  &Level::key) == 0;
      });
      given = pairs.empty() ? "" : start + join(pairs, ",");
    }
  }
  std::erase(saved.roles.names, "");
}

}  // namespace

void forget_small_groups(SavedModel& saved, const AuditResult& train, int min_cell) {
  if (train.overall.people < min_cell) return;
  for (const GroupingResult& grouping : train.groupings) {
    SmallGroups own(group_mention);
    own.add(grouping, min_cell);
    if (grouping.columns == saved.model.group_columns) forget_in_model(saved.model, own, grouping);
    for (auto& division : saved.profile.divisions) {
      if (division.columns == grouping.columns)
        forget_in_division(division, own, saved.profile.people);
    }
  }
  forget_rare_names(saved);

  SmallGroups small(group_mention);
  small.add(train, min_cell);
  const auto hide = [&](const std::string& option, std::vector<std::string>& texts) {
    OptionValues values;
    values.emplace_back(option, OptionValue{.texts = texts});
    texts = small.hide_in(values)[option].texts;
  };
  for (auto& [option, texts] : saved.settings) hide(option, texts);
  hide("names", saved.roles.names);
  hide("unknown", saved.roles.unknown);
  std::erase(saved.roles.unknown, kHidden);
  // With one of them missing, a gap against it would not count. So every gap counts instead.
  hide("protect", saved.roles.protect);
  if (std::ranges::count(saved.roles.protect, kHidden) > 0) saved.roles.protect.clear();
}

}  // namespace evenhand
