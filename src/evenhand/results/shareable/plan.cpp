#include "evenhand/results/shareable/plan.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "evenhand/results/shareable/disclosure.hpp"

namespace evenhand {
namespace {

using Positions = std::vector<std::size_t>;

template <class Key>
Positions ordered_by(std::size_t count, const Key& key) {
  Positions order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, key);
  return order;
}

// For each of the grouping's groups, the groups of the finest grouping that lie in it.
std::vector<Positions> finest_groups_in(const GroupingResult& grouping,
                                        const GroupingResult& finest) {
  using GroupValues = decltype(GroupId::values);
  Positions columns;
  for (const auto& name : grouping.columns)
    columns.push_back(std::ranges::find(finest.columns, name) - finest.columns.begin());
  std::map<GroupValues, Positions> by_values;
  for (std::size_t at = 0; at < finest.groups.size(); ++at) {
    GroupValues values;
    for (const auto column : columns) values.push_back(finest.groups[at].values.at(column));
    by_values[values].push_back(at);
  }
  std::vector<Positions> inside;
  for (const GroupResult& group : grouping.groups) inside.push_back(by_values[group.values]);
  return inside;
}

// The table's cells are the finest grouping's groups, in each stratum.
std::vector<double> cell_sizes(const GroupingResult& finest) {
  // A person with rows in several strata must not count in each.
  std::vector<double> over_strata(finest.groups.size());
  for (const StratumResult& stratum : finest.strata) {
    for (std::size_t at = 0; at < over_strata.size(); ++at)
      over_strata[at] += stratum.groups[at].people;
  }
  std::vector<double> sizes;
  if (finest.strata.empty()) {
    for (const GroupResult& group : finest.groups) sizes.push_back(group.people);
  }
  for (const StratumResult& stratum : finest.strata) {
    for (std::size_t at = 0; at < over_strata.size(); ++at) {
      const double counted = finest.groups[at].people;
      sizes.push_back(stratum.groups[at].people *
                      (over_strata[at] > counted ? counted / over_strata[at] : 1));
    }
  }
  return sizes;
}

// Persons who are in several groups may be the very ones that make up the small cells, which then
// hold fewer people together than their sum.
void discount_small_cells(std::vector<double>& sizes, double everybody, double min_cell) {
  // A cell that has somebody must stay above 0.
  constexpr double kLeastKept = 1e-6;
  const double counted_again = std::reduce(sizes.begin(), sizes.end()) - everybody;
  double in_small = 0;
  for (const double size : sizes) in_small += size < min_cell ? size : 0;
  for (double& size : sizes) {
    if (size > 0 && size < min_cell)
      size *= std::clamp(1 - counted_again / in_small, kLeastKept, 1.0);
  }
}

class GroupingPlanner {
 public:
  GroupingPlanner(const GroupingResult& grouping, const GroupingResult& finest)
      : grouping_(grouping),
        inside_(finest_groups_in(grouping, finest)),
        layer_size_(finest.groups.size()),
        layers_(std::max<std::size_t>(1, finest.strata.size())) {}

  // The groups of the headline are offered first and then the largest, so that it is the smallest
  // of the others that join the pool.
  void choose_groups(DisclosureGuard& guard, double min_cell,
                     const std::vector<std::string>& required) {
    const bool single = grouping_.columns.size() == 1;
    const auto turn = [&](std::size_t group) {
      const auto leads_it = [&](const std::string& criterion) { return leads(group, criterion); };
      return std::pair(std::ranges::none_of(required, leads_it), -people(group));
    };
    std::vector<bool> shown(inside_.size());
    for (const auto at : ordered_by(inside_.size(), turn))
      shown[at] = people(at) >= min_cell && guard.publish(cells_of({at}, 0, layers_), single);

    Positions pool;
    std::vector<std::string> large;
    for (std::size_t at = 0; at < shown.size(); ++at) {
      plan.alters |= !shown[at];
      if (shown[at]) plan.members.push_back({at});
      if (shown[at] || people(at) == 0) continue;
      pool.push_back(at);
      if (people(at) >= min_cell) large.push_back(grouping_.groups[at].name);
    }
    if (pool.empty()) return;
    plan.members.push_back(std::move(pool));
    plan.pool_name =
        single && large.size() == 1 ? large[0] + " and smaller groups" : "other groups, pooled";
  }

  void choose_cells(DisclosureGuard& guard) {
    const std::vector<StratumResult>& strata = grouping_.strata;
    const std::size_t groups = plan.members.size();
    std::vector<double> sizes(strata.size() * groups);
    for (std::size_t at = 0; at < sizes.size(); ++at) {
      for (const auto member : plan.members[at % groups])
        sizes[at] += strata[at / groups].groups[member].people;
    }
    plan.cells.assign(strata.size(), std::vector<bool>(groups));
    for (const auto at : ordered_by(sizes.size(), [&](auto each) { return -sizes[each]; })) {
      const std::size_t stratum = at / groups;
      const bool shown =
          guard.publish(cells_of(plan.members[at % groups], stratum, stratum + 1), false);
      plan.cells[stratum][at % groups] = shown;
      plan.alters |= !shown && sizes[at] > 0;
    }
  }

  GroupingPlan plan;

 private:
  double people(std::size_t group) const { return grouping_.groups[group].people; }

  bool leads(std::size_t group, const std::string& criterion) const {
    if (!grouping_.gaps.has(criterion)) return false;
    const auto& lead = grouping_.gaps[criterion].lead;
    const auto& values = grouping_.groups[group].values;
    return lead && (lead->lower.values == values || lead->higher.values == values);
  }

  Positions cells_of(const Positions& groups, std::size_t first_layer, std::size_t end) const {
    Positions cells;
    for (std::size_t layer = first_layer; layer < end; ++layer) {
      for (const auto group : groups) {
        for (const auto at : inside_[group]) cells.push_back(layer * layer_size_ + at);
      }
    }
    return cells;
  }

  const GroupingResult& grouping_;
  std::vector<Positions> inside_;
  std::size_t layer_size_;
  std::size_t layers_;
};

}  // namespace

std::vector<GroupingPlan> plan_pools(const AuditResult& audit, double min_cell,
                                     const std::vector<std::string>& required) {
  const std::vector<GroupingResult>& groupings = audit.groupings;
  if (groupings.empty()) return {};
  const auto width = [](const GroupingResult& grouping) { return grouping.columns.size(); };
  const GroupingResult& finest = *std::ranges::max_element(groupings, {}, width);
  std::vector<double> sizes = cell_sizes(finest);
  if (audit.overall.by_person) discount_small_cells(sizes, audit.overall.people, min_cell);
  DisclosureGuard guard(sizes, min_cell);
  std::vector<GroupingPlanner> planners;
  planners.reserve(groupings.size());
  for (const GroupingResult& grouping : groupings) planners.emplace_back(grouping, finest);

  // Coarse totals matter most, and are settled before finer ones.
  for (std::size_t columns = 1; columns <= width(finest); ++columns) {
    for (std::size_t at = 0; at < groupings.size(); ++at) {
      if (width(groupings[at]) == columns) planners[at].choose_groups(guard, min_cell, required);
    }
    for (std::size_t at = 0; at < groupings.size(); ++at) {
      if (width(groupings[at]) == columns) planners[at].choose_cells(guard);
    }
  }
  std::vector<GroupingPlan> plans;
  plans.reserve(planners.size());
  for (GroupingPlanner& planner : planners) plans.push_back(std::move(planner.plan));
  return plans;
}

}  // namespace evenhand
