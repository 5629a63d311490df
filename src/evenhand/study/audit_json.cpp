#include "evenhand/study/audit_json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "evenhand/base/parallel.hpp"

namespace evenhand {
namespace {

constexpr std::size_t kRocSteps = 50;

double two_figures_up(double number) {
  const double unit = std::pow(10, std::max(0.0, std::floor(std::log10(number)) - 1));
  return std::ceil(number / unit) * unit;
}

class AuditWriter {
 public:
  AuditWriter(const Subjects& subjects, const AuditSettings& settings, bool curves)
      : subjects_(subjects), settings_(settings), curves_(curves) {}

  Json slice(const Slice& slice, Json json = Json::object()) const {
    json["n"] = number_json(std::round(slice.amount.people));
    if (subjects_.mass.sampled()) {
      json["weight"] = number_json(slice.amount.weight);
      json["squared_weight"] = number_json(slice.amount.squares);
    }
    if (slice.counts) {
      json["counts"] = counts(slice, &Amount::weight);
      if (subjects_.mass.sampled()) {
        json["people"] = counts(slice, &Amount::people);
        json["squares"] = counts(slice, &Amount::squares);
      }
    }
    if (slice.tallies) {
      for (const MeanTally& tally : *slice.tallies) json["sums"].push_back(tally.sums());
    }
    Json metrics = roomy_object();
    for (const Measure& measure : slice.measures)
      metrics[std::string(measure.name)] = estimate(measure);
    json["metrics"] = std::move(metrics);
    for (std::size_t each = 0; each < slice.classes.size(); ++each) {
      json["classes"].push_back(
          this->slice(slice.classes[each], {{"value", subjects_.classes[each].text()}}));
    }
    if (!curves_) return json;
    for (const RocPoint& point : resample(slice.roc.points, kRocSteps))
      json["roc"].push_back({point.fpr, point.tpr});
    for (const CalibrationBin& bin : slice.calibration) {
      json["calibration"].push_back({{"from", bin.from},
                                     {"n", number_json(bin.people)},
                                     {"mean_score", bin.mean_score},
                                     {"observed", estimate(bin.observed)}});
    }
    return json;
  }

  Json grouping(const GroupingAudit& audit, const Grouping& grouping,
                const Amount& everybody) const {
    Json json = roomy_object();
    json["columns"] = grouping.columns;
    json["groups"] = groups(audit.groups, grouping, everybody, audit.impacts);
    json["gaps"] = gaps(audit.gaps, grouping, everybody);
    if (subjects_.control) {
      json["control"] = subjects_.control->columns[0];
      json["pooled_gaps"] = gaps(audit.pooled_gaps, grouping, everybody);
    }
    for (std::size_t at = 0; at < audit.strata.size(); ++at) {
      Amount in_stratum;
      for (const Slice& group : audit.strata[at].groups) in_stratum.add(group.amount);
      Json stratum = group_json(subjects_.control->groups[at]);
      stratum["groups"] = groups(audit.strata[at].groups, grouping, in_stratum, {});
      stratum["gaps"] = stratum_gaps(audit.gaps, at);
      json["strata"].push_back(std::move(stratum));
    }
    // The positive outcome comes first.
    for (std::size_t at = 0; at < audit.impacts.size(); ++at) {
      json["impact"].push_back(
          impact(audit, grouping, subjects_.task == Task::binary ? 1 - at : at));
    }
    for (const Abroca& pair : audit.abroca) {
      json["abroca"].push_back({{"group", group_json(grouping.groups[pair.group])},
                                {"reference", group_json(grouping.groups[pair.reference])},
                                {"value", pair.area},
                                {"p_value", pair.p_value}});
    }
    return json;
  }

 private:
  Json estimate(const Measure& measure) const {
    return estimate_json(measure.estimate(settings_.confidence));
  }

  static Json counts(const Slice& slice, double Amount::* part) {
    const auto in = [&](Cells set) { return number_json(slice.counts->in(set).*part); };
    const bool labelled = slice.find("base_rate") != nullptr;
    if (slice.find("selection_rate") == nullptr) {
      return labelled ? Json{{"positives", in(kPositives)}, {"negatives", in(kNegatives)}}
                      : Json::object();
    }
    if (!labelled) return {{"selected", in(kSelected)}, {"not_selected", in(kUnselected)}};
    return {{"tp", in(cells(kTp))},
            {"fp", in(cells(kFp))},
            {"tn", in(cells(kTn))},
            {"fn", in(cells(kFn))}};
  }

  Json groups(const std::vector<Slice>& slices, const Grouping& grouping, const Amount& everybody,
              const std::vector<Impact>& impacts) const {
    Json::array_t all(slices.size());
    parallel_for(
        slices.size(),
        [&](std::size_t at) {
          Json& json = all[at] = slice(slices[at], group_json(grouping.groups[at]));
          Confusion inside;
          inside.by_cell[kTp] = slices[at].amount;
          inside.by_cell[kTn] = everybody;
          inside.by_cell[kTn].add(slices[at].amount, -1);
          if (inside.by_cell[kTn].people < 0.5) inside.by_cell[kTn] = {};
          json["metrics"]["share"] = estimate(rate_measure(kBaseRate, inside, ""));
          for (std::size_t each = subjects_.task == Task::binary ? 1 : 0; each < impacts.size();
               ++each) {
            Json& owner = subjects_.task == Task::binary ? json : json["classes"][each];
            owner["metrics"]["impact_ratio"] = estimate_json(impacts[each].groups[at].ratio);
          }
        },
        slices.size() > 64);
    return all;
  }

  Json spread(const Spread& spread, const Grouping& grouping) const {
    Json json = estimate_json(spread.estimate);
    json["metric"] = spread.metric;
    if (spread.of_class) json["class"] = subjects_.classes[*spread.of_class].text();
    if (spread.stratum) json["stratum"] = group_json(subjects_.control->groups[*spread.stratum]);
    if (!spread.estimate.defined()) return json;
    json["highest"] = group_json(grouping.groups[spread.highest]);
    json["lowest"] = group_json(grouping.groups[spread.lowest]);
    return json;
  }

  Json gaps(const std::vector<Gap>& all, const Grouping& grouping, const Amount& everybody) const {
    Json by_name = roomy_object();
    for (const Gap& gap : all) {
      Json json = spread(gap.widest, grouping);
      json["verdict"] = verdict_name(gap.verdict);
      json["tolerance"] = gap.tolerance;
      if (gap.verdict == Verdict::inconclusive) {
        json["rows_needed"] = number_json(two_figures_up(gap.growth_needed * everybody.people + 1));
      }
      for (const LeftOut& entry : gap.left_out) {
        json["left_out"].emplace_back(group_json(grouping.groups[entry.group]))["reason"] =
            entry.reason;
      }
      for (std::size_t at = 0; gap.parts.size() > 1 && at < gap.parts.size(); ++at) {
        json["parts"].push_back(spread(gap.parts[at], grouping));
      }
      by_name[std::string(gap.criterion)] = std::move(json);
    }
    return by_name;
  }

  // Each criterion's widest part in one stratum, with the limits that hold across all strata.
  static Json stratum_gaps(const std::vector<Gap>& all, std::size_t stratum) {
    Json by_name = Json::object();
    for (const Gap& gap : all) {
      Estimate widest{.reason = "fewer than two groups have a value"};
      for (const Spread& part : gap.parts) {
        if (part.stratum != stratum || !part.estimate.defined()) continue;
        const Interval& mine = part.estimate.interval;
        const Interval& known = widest.interval;
        widest = {{std::fmax(known.value, mine.value), std::fmax(known.low, mine.low),
                   std::fmax(known.high, mine.high)}};
      }
      by_name[std::string(gap.criterion)] = estimate_json(widest);
    }
    return by_name;
  }

  Json impact(const GroupingAudit& audit, const Grouping& grouping, std::size_t outcome) const {
    const Impact& impact = audit.impacts[outcome];
    Json entries = Json::array();
    double unknown = 0;
    for (std::size_t at = 0; at < grouping.size(); ++at) {
      const GroupImpact& entry = impact.groups[at];
      Json& json = entries.emplace_back(group_json(grouping.groups[at]));
      json["rate"] = estimate(entry.rate);
      json["ratio"] = estimate_json(entry.ratio);
      json["below_four_fifths"] = entry.ratio.defined()
                                      ? Json(entry.ratio.interval.value < kFourFifths - kRoundoff)
                                      : Json();
      json["p_value"] = number_json(entry.p_value);
      if (std::ranges::any_of(grouping.groups[at].values, &Level::missing))
        unknown += audit.groups[at].amount.people;
    }
    return {{"outcome", subjects_.classes[outcome].name},
            {"reference", group_json(grouping.groups[impact.reference])},
            {"unknown", number_json(std::round(unknown))},
            {"groups", std::move(entries)}};
  }

  const Subjects& subjects_;
  const AuditSettings& settings_;
  bool curves_;
};

}  // namespace

Json roomy_object() {
  Json::object_t object;
  object.reserve(16);
  return object;
}

Json number_json(double number) {
  if (!std::isfinite(number)) return {};
  return number == std::floor(number) && std::abs(number) < 1e15
             ? Json(static_cast<std::int64_t>(number))
             : Json(number);
}

Json estimate_json(const Estimate& estimate) {
  const auto real = [](double number) {
    return std::isfinite(number) ? Json(number + 0.0) : Json();
  };
  Json::object_t json;
  json.reserve(4);
  json.emplace_back("value", real(estimate.interval.value));
  json.emplace_back("low", real(estimate.interval.low));
  json.emplace_back("high", real(estimate.interval.high));
  if (!estimate.defined()) json.emplace_back("reason", estimate.reason);
  return json;
}

Json group_json(const Group& group) {
  Json values = Json::array();
  for (const Level& level : group.values)
    values.push_back(level.missing() ? Json() : Json(level.text));
  Json json;
  json["values"] = std::move(values);
  json["name"] = group.name;
  return json;
}

Json audit_json(const Audit& audit, const Subjects& subjects, const AuditSettings& settings,
                bool curves) {
  const AuditWriter writer(subjects, settings, curves);
  Json groupings = Json::array();
  for (std::size_t at = 0; at < audit.groupings.size(); ++at) {
    groupings.push_back(
        writer.grouping(audit.groupings[at], subjects.groupings[at], audit.overall.amount));
  }
  Json json = roomy_object();
  json["overall"] = writer.slice(audit.overall);
  json["groupings"] = std::move(groupings);
  return json;
}

}  // namespace evenhand
