#include "evenhand/results/shareable/screen.hpp"

#include <cmath>
#include <set>

namespace evenhand {

Screen::Screen(const TypedResult& whole, const AuditResult& shown, const AuditResult* training,
               int min_cell, const GroupMentions& mentions)
    : question_(whole),
      least_(min_cell),
      splits_by_time_(whole.study && !whole.study->split.time.empty()),
      shown_(shown, AuditFilter::Groupings::all, whole, question_, least_),
      small_(mentions) {
  small_.add(shown, least_);
  if (training == nullptr) return;
  training_.emplace(*training, AuditFilter::Groupings::remedied_only, whole, question_, least_);
  small_.add(*training, least_);
}

bool Screen::allows(const Message& message) const {
  if (!message.declared || message.people < least_ || small_.named_in(message)) return false;
  // Whom it counts may be the very people that a pool covers for.
  if (std::isfinite(message.people) && shown_.pools_any()) return false;
  return !(message.gives_gap && hides_training_gaps());
}

RowsResult Screen::show(const RowsResult& rows) const {
  RowsResult shown{rows.read, rows.used, rows.excluded};
  for (auto& [reason, count] : shown.excluded) {
    // Rows left out for their value, as "COL=V", are a group too.
    if (reason.find('=') == std::string::npos || count >= least_) continue;
    count = kNoFigure;
    shown.read = kNoFigure;
  }
  return shown;
}

MethodResult Screen::show(const MethodResult& method) const {
  return {.method = method.method,
          .stage = method.stage,
          .summary = method.summary,
          .learner = method.learner,
          .options = small_.hide_in(method.options),
          .needs_group = method.needs_group,
          .command_line = small_.hide_in(method.command_line)};
}

bool Screen::allows(const ModelResult::Term& term) const {
  if (term.group && small_.includes(*term.group)) return false;
  if (!std::isnan(term.share)) {
    // A share of the weight does not say how many people there are.
    if (question_.weighted) return false;
    if (std::round(term.share * training_rows().people()) < least_) return false;
  }
  // The two figures of a group column's term give the size of its group.
  const auto is_its_column = [&](const std::string& column) {
    return term.name.starts_with(column + "=") || term.name == column ||
           term.name == column + " (missing)";
  };
  return !pools_any() || std::ranges::none_of(question_.groups, is_its_column);
}

ModelResult Screen::show(const ModelResult& model) const {
  ModelResult shown{.converged = model.converged,
                    .loss = model.loss,
                    .penalty = model.penalty,
                    .l2 = model.l2,
                    .capacity = model.capacity,
                    .threshold = model.threshold};
  for (const ModelResult::GroupCuts& group : model.thresholds) {
    if (!small_.includes(group)) shown.thresholds.push_back({group, group.cuts});
  }
  shown.adjustment_auc = model.adjustment_auc;
  shown.worst_selected = model.worst_selected;
  shown.best_refused = model.best_refused;
  shown.cuts_by_group = model.cuts_by_group;
  if (model.flip && !small_.includes(model.flip->group))
    shown.flip = {model.flip->group, model.flip->column, model.flip->cutoff};
  if (model.promise) {
    shown.promise = {model.promise->criterion,    model.promise->bound,
                     model.promise->certified,    {},
                     model.promise->cross_fitted, model.promise->all_limits};
    for (const GroupId& group : model.promise->exempt) {
      if (!small_.includes(group)) shown.promise->exempt.push_back(group);
    }
  }
  for (const ModelResult::Term& term : model.main_terms) {
    if (allows(term))
      shown.main_terms.push_back(
          {term.name, term.coefficient, term.effect, term.share, term.group});
  }
  shown.trees = model.trees;
  shown.intercept = model.intercept;
  // Each step rests on enough people, but those of a group column name groups that may be pooled.
  for (const FeatureEffect& each : model.features) {
    shown.features.push_back({each.feature, each.importance});
    if (pools_any() && std::ranges::count(question_.groups, each.feature) > 0) continue;
    shown.features.back().steps = each.steps;
    shown.features.back().if_missing = each.if_missing;
  }
  return shown;
}

ScanResult Screen::show(const ScanResult& scan) const {
  ScanResult shown{scan.metrics, scan.columns, scan.tested};
  for (const ScanResult::Subgroup& subgroup : scan.subgroups) {
    const double outside = shown_.people() - subgroup.people;
    if (std::min(subgroup.confirming_people, outside) < least_) {
      shown.withheld = true;
      continue;
    }
    // A subgroup may be the very group that was pooled to cover a small one.
    shown.subgroups.push_back({.name = subgroup.name,
                               .metric = subgroup.metric,
                               .people = shown_.pools_any() ? kNoFigure : subgroup.people,
                               .inside = subgroup.inside,
                               .outside = subgroup.outside,
                               .excess = subgroup.excess});
  }
  return shown;
}

// A share times a number of people is a count, in training as well as now.
DriftResult Screen::show(const DriftResult& drift, const AuditResult& now) const {
  DriftResult shown{drift.training_people};
  for (const DriftResult::Grouping& grouping : drift.groupings) {
    std::set<std::string> shown_now;
    for (const GroupingResult& each : now.groupings) {
      if (each.columns != grouping.columns) continue;
      for (const GroupResult& group : each.groups) shown_now.insert(group.name);
    }
    const auto size_of = [&](const DriftResult::Share& group) {
      const double then = std::round(group.then * drift.training_people);
      // A group that is pooled now counts as small.
      if (!shown_now.contains(group.name)) return std::min(then, least_ - 1);
      return then == 0 ? kInfinity : then;
    };
    DriftResult::Grouping& kept = shown.groupings.emplace_back();
    kept.columns = grouping.columns;
    for (const auto& group : large_entries(grouping.groups, least_, size_of))
      kept.groups.push_back({group, group.then, group.now, {}, group.moved});
    if (kept.groups.size() < grouping.groups.size() || shown_.pools_any()) {
      shown.withheld = true;
      continue;
    }
    for (const auto& [criterion, gap] : grouping.gaps)
      kept.gaps.emplace_back(criterion,
                             DriftResult::Gap{gap.then, gap.now, gap.reversed, gap.moved});
  }
  for (const DriftResult::Feature& feature : drift.features)
    shown.features.push_back({feature.name, feature.stability_index, feature.moved});
  return shown;
}

ProxyResult Screen::show(const ProxyResult& proxy) const {
  ProxyResult shown{proxy.column, proxy.auc};
  for (const GroupId& group : proxy.groups) {
    if (small_.includes(group)) shown.auc = {.reason = "it may be that of a small group"};
  }
  for (const ProxyResult::Feature& feature : proxy.features) {
    if (!small_.includes(feature.group))
      shown.features.push_back({feature.name, feature.auc, feature.group});
  }
  return shown;
}

LeakResult Screen::show(const LeakResult& leak) const {
  LeakResult shown{leak.name, leak.auc};
  if (const auto& found = leak.giveaway; found && found->people + found->others >= least_)
    shown.giveaway = {found->condition, found->outcome, found->people, found->of, found->others};
  return shown;
}

}  // namespace evenhand
