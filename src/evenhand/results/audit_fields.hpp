#pragma once

#include "evenhand/results/json_fields.hpp"

/// The JSON of an audit and of the analyses.
namespace evenhand::json_fields {

/// The part of `value` that is a `Base`, as const as it is.
template <class Base, class Derived>
auto& base(Derived& value) {
  return static_cast<std::conditional_t<std::is_const_v<Derived>, const Base&, Base&>>(value);
}

void fields(auto& io, Is<Figure> auto& figure) {
  io("value", figure.value);
  io("low", figure.low);
  io("high", figure.high);
  io("reason", figure.reason, kIfAny);
}

void fields(auto& io, Is<GroupId> auto& group) {
  io("values", group.values);
  io("name", group.name);
}

void fields(auto& io, Is<Counts> auto& counts) {
  io("tp", counts.tp, kCount | kIfAny);
  io("fp", counts.fp, kCount | kIfAny);
  io("tn", counts.tn, kCount | kIfAny);
  io("fn", counts.fn, kCount | kIfAny);
  io("selected", counts.selected, kCount | kIfAny);
  io("not_selected", counts.not_selected, kCount | kIfAny);
  io("positives", counts.positives, kCount | kIfAny);
  io("negatives", counts.negatives, kCount | kIfAny);
}

void fields(auto& io, Is<CalibrationResult> auto& bin) {
  io("from", bin.from);
  io("n", bin.people, kCount);
  io("mean_score", bin.mean_score);
  io("observed", bin.observed);
}

void fields(auto& io, Is<MissingResult> auto& missing) {
  fields(io, base<Figure>(missing));
  io("count", missing.count, kCount);
}

void fields(auto& io, Is<SliceResult> auto& slice) {
  io("value", slice.of_class, kIfAny);
  io("n", slice.people, kCount);
  io("weight", slice.weight, kCount | kIfAny);
  io("squared_weight", slice.squared_weight, kCount | kIfAny);
  io("counts", slice.counts, kIfAny);
  io("people", slice.people_counts, kIfAny);
  io("squares", slice.squared_counts, kIfAny);
  io("sums", slice.sums, kIfAny);
  io("by_person", slice.by_person, kIfAny);
  io("person_sums", slice.person_sums, kIfAny);
  io("metrics", slice.metrics);
  io("classes", slice.classes, kIfAny);
  io("roc", slice.roc, kIfAny);
  io("calibration", slice.calibration, kIfAny);
  io("missing", slice.missing, kIfAny);
}

void fields(auto& io, Is<GroupResult> auto& group) {
  fields(io, base<GroupId>(group));
  io("unknown", group.unknown, kIfAny);
  io("protected", group.is_protected, kIfAny);
  fields(io, base<SliceResult>(group));
}

void fields(auto& io, Is<SpreadResult> auto& spread) {
  fields(io, base<Figure>(spread));
  io("metric", spread.metric);
  io("class", spread.of_class, kIfAny);
  io("stratum", spread.stratum, kIfAny);
  if (!spread.defined()) return;
  io("highest", spread.highest);
  io("lowest", spread.lowest);
}

void fields(auto& io, Is<LeftOutGroup> auto& group) {
  fields(io, base<GroupId>(group));
  io("reason", group.reason);
}

void fields(auto& io, Is<LeadResult> auto& lead) {
  fields(io, base<Figure>(lead));
  io("scale", lead.scale);
  io("metric", lead.metric);
  io("higher", lead.higher);
  io("lower", lead.lower);
  io("stratum", lead.stratum);
  io("class", lead.of_class, kIfAny);
}

void fields(auto& io, Is<GapResult> auto& gap) {
  fields(io, base<SpreadResult>(gap));
  io("verdict", gap.verdict);
  io("tolerance", gap.tolerance);
  io("ratio", gap.ratio, kIfAny);
  io("ratio_limit", gap.ratio_limit, kIfAny);
  io("lead", gap.lead);
  io("judges_small_groups", gap.judges_small, kIfAny);
  if (gap.verdict == Verdict::inconclusive) io("rows_needed", gap.rows_needed, kCount);
  io("left_out", gap.left_out, kIfAny);
  io("parts", gap.parts, kIfAny);
}

void fields(auto& io, Is<StratumResult> auto& stratum) {
  fields(io, base<GroupId>(stratum));
  io("groups", stratum.groups);
  io("gaps", stratum.gaps);
  io("impact", stratum.impact, kIfAny);
}

void fields(auto& io, Is<ImpactResult::Entry> auto& entry) {
  fields(io, base<GroupId>(entry));
  io("rate", entry.rate);
  io("ratio", entry.ratio);
  io("below_four_fifths", entry.below_four_fifths);
  io("p_value", entry.p_value, kCount);
  io("stratum", entry.stratum, kIfAny);
}

void fields(auto& io, Is<ImpactResult> auto& impact) {
  io("outcome", impact.outcome);
  io("reference", impact.reference);
  io("unknown", impact.unknown, kCount);
  io("groups", impact.groups);
}

void fields(auto& io, Is<AbrocaResult> auto& pair) {
  io("group", pair.group);
  io("reference", pair.reference);
  io("value", pair.area);
  io("p_value", pair.p_value);
}

void fields(auto& io, Is<GroupingResult> auto& grouping) {
  io("columns", grouping.columns);
  io("groups", grouping.groups);
  io("unknown", grouping.unknown, kCount);
  io("gaps", grouping.gaps);
  io("control", grouping.control, kIfAny);
  if (!grouping.control.empty()) io("pooled_gaps", grouping.pooled_gaps);
  io("strata", grouping.strata, kIfAny);
  io("impact", grouping.impact, kIfAny);
  io("abroca", grouping.abroca, kIfAny);
}

void fields(auto& io, Is<RequiredGap> auto& required) {
  io("grouping", required.grouping);
  io("criterion", required.criterion);
}

void fields(auto& io, Is<NoModelResult> auto& plain) {
  io("rule", plain.rule);
  io("metrics", plain.metrics);
  io("reached", plain.reached, kCount | kIfAny);
}

void fields(auto& io, Is<AuditResult> auto& audit) {
  io("overall", audit.overall);
  io("groupings", audit.groupings);
  io("no_model", audit.no_model, kIfAny);
  io("worst", audit.worst, kIfAny);
  io("threshold", audit.threshold, kIfAny);
  io("capacity", audit.capacity, kIfAny);
  io("places", audit.places, kCount | kIfAny);
}

void fields(auto& io, Is<ScanResult::Condition> auto& condition) {
  io("column", condition.column);
  io("text", condition.text);
}

void fields(auto& io, Is<ScanResult::Subgroup> auto& subgroup) {
  io("name", subgroup.name);
  io("conditions", subgroup.conditions);
  io("metric", subgroup.metric);
  io("n", subgroup.people, kCount);
  io("confirming_n", subgroup.confirming_people, kCount);
  io("inside", subgroup.inside);
  io("outside", subgroup.outside);
  io("excess", subgroup.excess);
}

void fields(auto& io, Is<ScanResult> auto& scan) {
  io("metrics", scan.metrics);
  io("columns", scan.columns);
  io("tested", scan.tested);
  io("subgroups", scan.subgroups);
}

void fields(auto& io, Is<DriftResult::Share> auto& share) {
  fields(io, base<GroupId>(share));
  io("then", share.then);
  io("now", share.now);
  io("change", share.change);
  io("moved", share.moved);
}

void fields(auto& io, Is<DriftResult::Gap> auto& gap) {
  io("then", gap.then);
  io("now", gap.now);
  io("reversed", gap.reversed);
  io("moved", gap.moved);
}

void fields(auto& io, Is<DriftResult::Grouping> auto& grouping) {
  io("columns", grouping.columns);
  io("groups", grouping.groups);
  io("gaps", grouping.gaps);
}

void fields(auto& io, Is<DriftResult::Feature> auto& feature) {
  io("name", feature.name);
  io("stability_index", feature.stability_index);
  io("moved", feature.moved);
}

void fields(auto& io, Is<DriftResult> auto& drift) {
  io("training_people", drift.training_people, kCount);
  io("groupings", drift.groupings);
  io("features", drift.features);
}

void fields(auto& io, Is<ProxyResult::Group> auto& group) {
  fields(io, base<GroupId>(group));
  io("auc", group.auc);
}

void fields(auto& io, Is<ProxyResult::Feature> auto& feature) {
  io("name", feature.name);
  io("auc", feature.auc);
  io("group", feature.group);
}

void fields(auto& io, Is<ProxyResult> auto& proxy) {
  io("column", proxy.column);
  io("auc", proxy.auc);
  io("groups", proxy.groups);
  io("features", proxy.features);
}

void fields(auto& io, Is<LeakResult::Giveaway> auto& giveaway) {
  io("condition", giveaway.condition);
  io("outcome", giveaway.outcome);
  io("people", giveaway.people, kCount);
  io("of", giveaway.of, kCount);
  io("others", giveaway.others, kCount);
}

void fields(auto& io, Is<LeakResult> auto& leak) {
  io("name", leak.name);
  io("auc", leak.auc);
  io("giveaway", leak.giveaway, kIfAny);
}

}  // namespace evenhand::json_fields
