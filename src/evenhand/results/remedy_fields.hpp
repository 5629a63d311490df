#pragma once

#include "evenhand/results/audit_fields.hpp"

/// The JSON of a method, its model and its change.
namespace evenhand::json_fields {

void fields(auto& io, Is<MethodResult> auto& method) {
  io("method", method.method);
  io("stage", method.stage);
  io("summary", method.summary);
  io("learner", method.learner);
  io("options", method.options);
  io("needs_group", method.needs_group);
  io("command_line", method.command_line);
}

void fields(auto& io, Is<ModelResult::Cut> auto& cut) {
  io("threshold", cut.threshold, kThreshold);
  io("share", cut.share);
}

void fields(auto& io, Is<ModelResult::GroupCuts> auto& group) {
  fields(io, base<GroupId>(group));
  io("cuts", group.cuts);
}

void fields(auto& io, Is<ModelResult::Flip> auto& flip) {
  io("group", flip.group);
  io("column", flip.column);
  io("cutoff", flip.cutoff);
}

void fields(auto& io, Is<ModelResult::Promise> auto& promise) {
  io("criterion", promise.criterion);
  io("bound", promise.bound);
  io("certified", promise.certified);
  io("exempt", promise.exempt);
  io("cross_fitted", promise.cross_fitted, kIfAny);
  io("all_limits", promise.all_limits, kIfAny);
}

void fields(auto& io, Is<ModelResult::Term> auto& term) {
  io("name", term.name);
  io("coefficient", term.coefficient);
  io("effect", term.effect);
  io("share", term.share, kCount);
  io("group", term.group, kIfAny);
}

void fields(auto& io, Is<ModelResult::Offset> auto& group) {
  fields(io, base<GroupId>(group));
  io("offset", group.offset);
}

void fields(auto& io, Is<FeatureEffect::Step> auto& step) {
  io("level", step.level, kIfAny);
  io("from", step.from, kIfAny);
  io("effect", step.effect);
}

void fields(auto& io, Is<FeatureEffect> auto& feature) {
  io("feature", feature.feature);
  io("importance", feature.importance);
  io("steps", feature.steps, kIfAny);
  io("if_missing", feature.if_missing, kIfAny);
}

// One key holds a set of coefficients, a set for each group, or null.
inline void coefficient_fields(Writer& io, const ModelResult& model) {
  io("coefficients", model.coefficients, kIfAny);
  io("coefficients", model.group_coefficients, kIfAny);
  if (model.coefficients.empty() && model.group_coefficients.empty()) io("coefficients", kNoFigure);
}

inline void coefficient_fields(Reader& io, ModelResult& model) {
  const Json& sets = io.object().at("coefficients");
  if (sets.empty()) return;
  if (sets.front().is_object()) {
    io("coefficients", model.group_coefficients);
  } else {
    io("coefficients", model.coefficients);
  }
}

void fields(auto& io, Is<ModelResult> auto& model) {
  io("converged", model.converged);
  io("loss", model.loss);
  io("penalty", model.penalty);
  io("capacity", model.capacity, kIfAny);
  io("threshold", model.threshold, kThreshold | kIfAny);
  if (io.has("thresholds", model.cuts_by_group)) io("thresholds", model.thresholds);
  io("flip", model.flip, kIfAny);
  io("promise", model.promise, kIfAny);
  io("adjustment_auc", model.adjustment_auc, kIfAny);
  io("worst_selected", model.worst_selected, kIfAny);
  io("best_refused", model.best_refused, kIfAny);
  io("l2", model.l2, kIfAny);
  io("main_terms", model.main_terms, kIfAny);
  coefficient_fields(io, model);
  io("group_offsets", model.group_offsets, kIfAny);
  io("trees", model.trees, kIfAny);
  io("features", model.features, kIfAny);
  io("intercept", model.intercept, kIfAny);
}

void fields(auto& io, Is<ChangeResult::Group> auto& group) {
  fields(io, base<GroupId>(group));
  io("n", group.people, kCount);
  io("gain", group.gain, kCount);
  io("lose", group.lose, kCount);
  io("newly_selected", group.newly_selected, kCount | kIfAny);
  io("no_longer_selected", group.no_longer_selected, kCount | kIfAny);
}

void fields(auto& io, Is<ChangeResult::Grouping> auto& grouping) {
  io("columns", grouping.columns);
  io("groups", grouping.groups);
  io("levels_down", grouping.levels_down);
  io("gaps", grouping.gaps, kCount | kIfAny);
}

void fields(auto& io, Is<ChangeResult> auto& change) {
  io("rows", change.rows);
  io("squared_error", change.squared_error, kIfAny);
  io("accuracy", change.accuracy, kIfAny);
  io("cost", change.cost, kIfAny);
  io("balanced_accuracy", change.balanced_accuracy, kIfAny);
  io("tpr", change.tpr, kIfAny);
  io("groups", change.groups, kIfAny);
  if (!change.groups.empty()) io("levels_down", change.levels_down);
  io("gaps", change.gaps, kCount | kIfAny);
  io("groupings", change.groupings, kIfAny);
}

}  // namespace evenhand::json_fields
