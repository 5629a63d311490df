#include "evenhand/report/privacy/pooling.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "evenhand/study/audit_json.hpp"

namespace evenhand::report {
namespace {

Amount amount_of(View slice) {
  const double people = slice["n"].number();
  if (!slice["weight"]) return {people, people, people};
  return {people, slice["weight"].number(), slice["squared_weight"].number()};
}

void add_counts(Confusion& sum, View slice) {
  constexpr std::pair<std::string_view, Cell> kKeys[] = {
      {"tn", kTn},        {"fp", kFp},        {"fn", kFn},           {"tp", kTp},
      {"negatives", kTn}, {"positives", kFn}, {"not_selected", kTn}, {"selected", kFp}};
  const View counts = slice["counts"];
  if (counts.empty()) sum.by_cell[kTn].add(amount_of(slice));
  const View people = slice["people"] ? slice["people"] : counts;
  const View squares = slice["squares"] ? slice["squares"] : counts;
  for (const auto& [key, cell] : kKeys) {
    if (counts[key])
      sum.by_cell[cell].add({people[key].number(), counts[key].number(), squares[key].number()});
  }
}

Group group_of(View json) {
  Group group{{}, json["name"].text()};
  for (const auto& text : json["values"].texts()) group.values.push_back({text, text});
  return group;
}

// It has no values, so that it is taken for no group of the file.
Group pool_of(const GroupingPlan& plan) { return {{}, plan.pool_name}; }

bool is_pool(const GroupingPlan& plan, std::size_t at) {
  return !plan.pool_name.empty() && at + 1 == plan.members.size();
}

// Stands in for the people of an audit, of whom only the tallies are left.
class Remeasurer {
 public:
  Remeasurer(View overall, View result) : overall_(overall) {
    const View metrics = (overall["classes"] ? overall["classes"].at(0) : overall)["metrics"];
    subjects.task = overall["classes"] ? Task::multiclass
                    : overall["sums"]  ? Task::regression
                                       : Task::binary;
    for (const View each : result["outcomes"].items())
      subjects.classes.push_back({each["values"].texts(), each["name"].text()});
    // Only whether these are empty is read.
    if (metrics["base_rate"] || metrics["mean_label"]) subjects.labels.assign(1, 0);
    if (metrics["selection_rate"] || metrics["mean_prediction"]) outcomes_.decisions.assign(1, 0);
    if (overall["weight"]) subjects.mass.squares.assign(1, 0);
  }

  Slice measure(View groups, const std::vector<std::size_t>& members) const {
    const Slicer slicer(subjects, outcomes_);
    RealTallies tallies;
    std::vector<Confusion> counts(std::max<std::size_t>(1, overall_["classes"].size()));
    for (const auto member : members) {
      const View group = groups.at(member);
      for (std::size_t at = 0; at < group["sums"].size(); ++at) {
        MeanTally::Sums sums{};
        std::ranges::transform(group["sums"].at(at).items(), sums.begin(), &View::number);
        tallies[at].merge(sums);
      }
      for (std::size_t at = 0; at < counts.size(); ++at)
        add_counts(counts[at], group["classes"] ? group["classes"].at(at) : group);
    }
    if (subjects.task == Task::regression) return slicer.regression_slice(tallies);
    if (subjects.task == Task::multiclass) return slicer.class_slice(counts);
    return slicer.decision_slice(counts[0],
                                 subjects.classes.empty() ? "" : subjects.classes[1].name);
  }

  Subjects subjects;

 private:
  View overall_;
  Outcomes outcomes_;
};

// A stratum with no cell to show is not named.
void measure_strata(Remeasurer& measurer, GroupingAudit& measured, View old,
                    const GroupingPlan& plan) {
  Grouping& control = measurer.subjects.control.emplace(Grouping{old["control"].texts()});
  const Slice nobody = measurer.measure({}, {});
  for (std::size_t at = 0; at < plan.cells.size(); ++at) {
    if (std::ranges::count(plan.cells[at], true) == 0) continue;
    const View stratum = old["strata"].at(at);
    control.groups.push_back(group_of(stratum));
    auto& slices = measured.strata.emplace_back().groups;
    for (std::size_t group = 0; group < plan.members.size(); ++group) {
      slices.push_back(plan.cells[at][group]
                           ? measurer.measure(stratum["groups"], plan.members[group])
                           : nobody);
    }
  }
  if (!control.groups.empty()) return;
  control.groups.push_back({{}, "none can be shown"});
  measured.strata.push_back({std::vector(plan.members.size(), nobody)});
}

// The group that the user chose for impact ratios, if it is still there. One that was not chosen
// is the highest, and so differs from one outcome to another.
std::optional<std::size_t> kept_reference(View old, const GroupingPlan& plan, View options) {
  const View values = old["impact"].at(0)["reference"]["values"];
  const auto agrees = [&](View impact) { return impact["reference"]["values"].same_as(values); };
  if (!options["reference"] || !std::ranges::all_of(old["impact"].items(), agrees)) return {};
  for (std::size_t at = 0; at < plan.members.size(); ++at) {
    if (!is_pool(plan, at) && old["groups"].at(plan.members[at][0])["values"].same_as(values))
      return at;
  }
  return {};
}

// What tallies cannot give is kept for the groups that stand alone.
void carry_over_groups(Json& fresh, Json& old, const GroupingPlan& plan) {
  std::vector<Json> alone;
  for (std::size_t at = 0; at < plan.members.size(); ++at) {
    Json& group = fresh["groups"][at];
    if (is_pool(plan, at)) {
      for (const auto member : plan.members[at]) {
        for (const auto& [column, missing] : View(old["groups"][member])["missing"].entries()) {
          Json& count = group["missing"][column]["count"];
          count = (count.is_null() ? 0 : count.get<double>()) + missing["count"].number();
        }
      }
      continue;
    }
    Json& before = old["groups"][plan.members[at][0]];
    for (const char* key : {"roc", "calibration", "missing"}) {
      if (before.contains(key)) group[key] = std::move(before[key]);
    }
    for (const char* metric : {"auc", "brier", "log_loss"}) {
      if (before["metrics"].contains(metric)) group["metrics"][metric] = before["metrics"][metric];
    }
    alone.push_back(group["values"]);
  }
  if (!old.contains("abroca")) return;
  for (const Json& pair : old["abroca"]) {
    if (std::ranges::count(alone, pair["group"]["values"]) > 0 &&
        std::ranges::count(alone, pair["reference"]["values"]) > 0) {
      fresh["abroca"].push_back(pair);
    }
  }
}

// Whatever the hidden groups' own figures are, the rest cannot speak for them.
void qualify_gaps(Json& gaps, View old) {
  for (const auto& [name, before] : old.entries()) {
    if (!gaps.contains(name)) {
      gaps[name] = {{"value", nullptr},
                    {"reason", "it cannot be given without revealing a small group"},
                    {"metric", before["metric"].text()},
                    {"verdict", "inconclusive"}};
    } else if (gaps[name]["verdict"] == "within") {
      gaps[name]["verdict"] = "inconclusive";
      gaps[name]["within_as_shown"] = true;
    }
  }
}

}  // namespace

GroupingAudit pool_grouping(Json& grouping, const GroupingPlan& plan, View overall, View result) {
  const View old = grouping;
  Remeasurer measurer(overall, result);
  Grouping& pooled = measurer.subjects.groupings.emplace_back(Grouping{old["columns"].texts()});
  GroupingAudit measured;
  bool shows_unknowns = true;
  for (std::size_t at = 0; at < plan.members.size(); ++at) {
    pooled.groups.push_back(is_pool(plan, at) ? pool_of(plan)
                                              : group_of(old["groups"].at(plan.members[at][0])));
    measured.groups.push_back(measurer.measure(old["groups"], plan.members[at]));
    for (const auto member : plan.members[at]) {
      shows_unknowns &= !is_pool(plan, at) ||
                        std::ranges::count(old["groups"].at(member)["values"].texts(), "") == 0;
    }
  }
  if (old["control"]) measure_strata(measurer, measured, old, plan);

  const auto gaps = old["gaps"].entries();
  const AuditSettings settings{.confidence = result["options"]["confidence"].number(),
                               .tolerance = gaps.empty() ? 0 : gaps[0].second["tolerance"].number(),
                               .references = {kept_reference(old, plan, result["options"])}};
  Audit audit{.overall = {amount_of(overall)}};
  audit.groupings.push_back(
      compare_slices(measurer.subjects, std::move(measured), !old["impact"].empty(), settings));
  Json fresh = std::move(audit_json(audit, measurer.subjects, settings, false)["groupings"][0]);

  qualify_gaps(fresh["gaps"], old["gaps"]);
  if (!shows_unknowns && fresh.contains("impact")) {
    for (Json& impact : fresh["impact"]) impact["unknown"] = nullptr;
  }
  carry_over_groups(fresh, grouping, plan);
  grouping = std::move(fresh);
  return std::move(audit.groupings[0]);
}

void pool_change(Json& change, const GroupingPlan& plan) {
  Json groups = Json::array();
  for (std::size_t at = 0; at < plan.members.size(); ++at) {
    const Json& first = change["groups"][plan.members[at][0]];
    Json& sum = groups.emplace_back(is_pool(plan, at) ? group_json(pool_of(plan)) : first);
    for (const auto& [key, value] : first.items()) {
      if (!value.is_number()) continue;
      double total = 0;
      for (const auto member : plan.members[at])
        total += View(change["groups"][member])[key].number();
      sum[key] = number_json(total);
    }
  }
  change["groups"] = std::move(groups);
  change.erase("gaps");
}

}  // namespace evenhand::report
