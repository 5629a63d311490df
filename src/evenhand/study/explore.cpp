#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "evenhand/base/error.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/base/random.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/metrics/signal.hpp"
#include "evenhand/remedies/training.hpp"
#include "evenhand/study/audit_json.hpp"
#include "evenhand/study/job.hpp"

namespace evenhand {
namespace {

// More rows than this would not change which columns stand out.
constexpr std::size_t kRowsExamined = 60'000;
constexpr std::size_t kMostTargets = 6;
constexpr double kLeakingAuc = 0.85;

// The rows and columns on which proxies and leaks are looked for.
struct Evidence {
  Cohort cohort;
  std::vector<std::string> features;
  std::vector<Binned> binned;
  Split halves;
  Names names;
  double confidence;

  Json estimate(const Measure& measure) const {
    return estimate_json(measure.estimate(confidence));
  }

  std::vector<Measure> single_aucs(Values target) const {
    std::vector<Measure> aucs(binned.size());
    parallel_for(aucs.size(), [&](std::size_t at) {
      aucs[at] = held_out_auc(binned[at], target, cohort.mass, halves);
    });
    return aucs;
  }
};

Evidence collect_evidence(Job& job, const Cohort& cohort, std::vector<std::string> features) {
  const std::uint32_t seed = job.options.method.seed;
  Rows rows = numpy_permutation(cohort.rows, seed);
  rows.resize(std::min(rows.size(), kRowsExamined));
  std::ranges::sort(rows);
  Evidence evidence{cohort.take(rows),        std::move(features),          {}, {},
                    Names(job.roles().names), job.options.method.confidence};
  evidence.halves = split_rows(rows.size(), 0.5, seed, number_people(evidence.cohort.ids));
  evidence.binned.resize(evidence.features.size());
  parallel_for(evidence.binned.size(), [&](std::size_t at) {
    evidence.binned[at] = bin_column(evidence.cohort.input(evidence.features[at]), 32);
  });
  return evidence;
}

// The largest of `count` sets of people, each as a 0/1 target. Of two sets, one says it all.
std::vector<std::pair<std::size_t, Buffer<double>>> largest_targets(Codes codes, std::size_t count,
                                                                    const Mass& mass) {
  const std::vector<Confusion> sizes = tally_decisions(codes.size(), codes, count, {}, {}, mass);
  Rows order = rows_where(count, [&](auto code) { return sizes[code].in(kEveryone).people >= 10; });
  std::ranges::stable_sort(order, std::greater(),
                           [&](auto code) { return sizes[code].in(kEveryone).people; });
  if (order.size() <= 2 && !order.empty()) order.erase(order.begin());
  order.resize(std::min(order.size(), kMostTargets));
  std::vector<std::pair<std::size_t, Buffer<double>>> targets;
  for (const auto code : order) {
    Buffer<double>& target = targets.emplace_back(code, codes.size()).second;
    for (std::size_t row = 0; row < codes.size(); ++row)
      target[row] = std::cmp_equal(codes[row], code) ? 1 : 0;
  }
  return targets;
}

// A logistic model of a target from all features, learnt on one half and judged on the other.
class JointModel {
 public:
  explicit JointModel(const Evidence& evidence)
      : evidence_(evidence), mass_(evidence.cohort.mass.take(evidence.halves.train)) {
    // Numbers that look like codes are given as categories too.
    std::vector<Column> inputs;
    for (const Binned& binned : evidence.binned) {
      inputs.push_back(evidence.cohort.input(binned.name));
      if (!binned.ordered || binned.size() <= 3 || !looks_like_codes(inputs.back())) continue;
      Column& bins = inputs.emplace_back(Column{"\n" + binned.name, false, {}, binned.codes});
      for (std::size_t bin = 0; bin < binned.size(); ++bin)
        bins.levels.push_back({"", std::to_string(bin)});
    }
    std::vector<Feature> features;
    features.reserve(inputs.size());
    for (const Column& input : inputs)
      features.push_back(learn_feature(input, evidence.halves.train, mass_));
    const Encoder encoder(std::move(features));
    ridge_ = Training::ridge(encoder, {});
    learnt_ = encoder.encode(inputs, evidence.halves.train);
    held_ = encoder.encode(inputs, evidence.halves.test);
  }

  Measure auc(Values target) const {
    const Buffer<double> labels = take(target, evidence_.halves.train);
    if (moments(labels, {}).deviation == 0) return {"auc", kMissing, "the group is too small"};
    const double unit =
        total_weight(mass_.weight, labels.size()) / total_weight(mass_.people, labels.size());
    const auto scorer =
        LinearLearner(unit, ridge_).fit({Task::binary, learnt_, labels, mass_.weight});
    return auc_measure(scorer->score(held_), take(target, evidence_.halves.test),
                       evidence_.cohort.mass.take(evidence_.halves.test));
  }

 private:
  const Evidence& evidence_;
  Mass mass_;
  Vector ridge_;
  Design learnt_;
  Design held_;
};

Json proxies_json(const Evidence& evidence, const JointModel& joint, const std::string& column) {
  const Grouping grouping = group_by(evidence.cohort, {column}, evidence.names);
  Measure highest{"auc", kMissing, "fewer than two groups have 10 people"};
  Json groups = Json::array();
  std::vector<std::pair<Measure, std::size_t>> best(evidence.features.size());
  for (const auto& [group, target] :
       largest_targets(grouping.codes, grouping.size(), evidence.cohort.mass)) {
    const Measure together = joint.auc(target);
    groups.emplace_back(group_json(grouping.groups[group]))["auc"] = evidence.estimate(together);
    if (together.defined() && !(highest.value >= together.value)) highest = together;
    const std::vector<Measure> alone = evidence.single_aucs(target);
    for (std::size_t at = 0; at < alone.size(); ++at) {
      // A proxy is better than chance even at the limit that allows for all the columns tried.
      const bool telling =
          alone[at].value >= 0.55 &&
          alone[at].limits((1 - evidence.confidence) / alone.size() / kMostTargets, false).low >
              0.5;
      if (telling && !(best[at].first.value >= alone[at].value)) best[at] = {alone[at], group};
    }
  }
  Rows order = rows_where(best.size(), [&](auto at) { return best[at].first.defined(); });
  std::ranges::stable_sort(order, std::greater(), [&](auto at) { return best[at].first.value; });
  Json features = Json::array();
  for (const auto at : order) {
    features.push_back({{"name", evidence.features[at]},
                        {"auc", evidence.estimate(best[at].first)},
                        {"group", group_json(grouping.groups[best[at].second])}});
  }
  return {{"column", column},
          {"auc", evidence.estimate(highest)},
          {"groups", std::move(groups)},
          {"features", std::move(features)}};
}

Json leaks_json(const Evidence& evidence, const Subjects& subjects) {
  const Cohort& cohort = evidence.cohort;
  const bool real = subjects.task == Task::regression;
  const double median =
      real ? evenhand::median(cohort.label.numbers, cohort.mass.weight, cohort.mass.people) : 0;
  const Classes classes =
      real ? Classes{{{}, "at or below the median"}, {{}, "above the median"}} : subjects.classes;
  Buffer<std::int32_t> codes(cohort.rows);
  for (std::size_t row = 0; row < cohort.rows; ++row) {
    codes[row] = real ? (cohort.label.numbers[row] > median ? 1 : 0)
                      : static_cast<std::int32_t>(cohort.label.numbers[row]);
  }
  std::map<std::size_t, Json> found;
  for (const auto& [each, target] : largest_targets(codes, classes.size(), cohort.mass)) {
    const std::vector<Measure> aucs = evidence.single_aucs(target);
    for (std::size_t at = 0; at < aucs.size(); ++at) {
      if (!aucs[at].defined() || found.contains(at)) continue;
      auto giveaway = find_giveaway(evidence.binned[at], target, cohort.mass);
      if (real) giveaway.reset();
      if (!giveaway &&
          aucs[at].estimate(evidence.confidence).interval.low < (real ? 0.9 : kLeakingAuc))
        continue;
      Json& json =
          found[at] = {{"name", evidence.features[at]}, {"auc", evidence.estimate(aucs[at])}};
      if (!giveaway) continue;
      json["giveaway"] = {
          {"condition", evidence.binned[at].describe(giveaway->bin, giveaway->bin, evidence.names)},
          {"outcome", giveaway->of_class == 1 ? classes[each].name
                      : classes.size() == 2   ? classes[1 - each].name
                                              : "not " + classes[each].name},
          {"people", number_json(giveaway->people)},
          {"of", number_json(giveaway->class_people)},
          {"others", number_json(giveaway->other_people)}};
    }
  }
  Json::array_t all;
  for (auto& [at, json] : found) all.push_back(std::move(json));
  std::ranges::stable_sort(all, std::greater(),
                           [](const Json& json) { return json["auc"]["value"].get<double>(); });
  return all;
}

// Adds to each group the share of its people who lack a value, for each column where any do.
void add_missing(Json& body, const Cohort& cohort, const Subjects& subjects, double confidence) {
  const auto add = [&](Json& slice, const std::string& name, const Confusion& counts) {
    Json& json = slice["missing"][name] =
        estimate_json(rate_measure(kBaseRate, counts, "").estimate(confidence));
    json["count"] = number_json(counts.in(kPositives).people);
  };
  for (const Column& column : cohort.inputs) {
    Buffer<double> lacks(cohort.rows);
    for (std::size_t row = 0; row < cohort.rows; ++row) {
      lacks[row] = (column.numeric ? std::isnan(column.numbers[row])
                                   : column.levels[column.codes[row]].missing())
                       ? 1
                       : 0;
    }
    if (std::ranges::count(lacks, 1.0) == 0) continue;
    add(body["overall"], column.name,
        tally_decisions(cohort.rows, {}, 1, lacks, {}, cohort.mass)[0]);
    for (std::size_t at = 0; at < subjects.groupings.size(); ++at) {
      const Grouping& grouping = subjects.groupings[at];
      const auto groups =
          tally_decisions(cohort.rows, grouping.codes, grouping.size(), lacks, {}, cohort.mass);
      for (std::size_t group = 0; group < groups.size(); ++group)
        add(body["groupings"][at]["groups"][group], column.name, groups[group]);
    }
  }
}

}  // namespace

Result explore(Job& job) {
  const Roles& roles = job.resolve();
  const std::vector<Input> inputs = choose_features(roles, job.data().names(), job.notes);
  Cohort cohort = job.read(roles, {inputs}).cohort;
  const Subjects subjects = job.make_subjects(cohort, roles.groups);
  const AuditSettings settings{.confidence = job.options.method.confidence};
  Json body = audit_json(audit_outcomes(subjects, {}, settings), subjects, settings, false);
  add_missing(body, cohort, subjects, settings.confidence);

  std::vector<std::string> features = job.usable_features(cohort, inputs, all_rows(cohort.rows));
  std::erase_if(features, [&](const std::string& name) {
    return std::ranges::count(roles.groups, name) > 0;
  });
  Json proxies = Json::array();
  Json leaks = Json::array();
  Json codes = Json::array();
  if (!features.empty() && cohort.rows >= 20) {
    const Evidence evidence = collect_evidence(job, cohort, features);
    body["examined_rows"] = evidence.cohort.rows;
    if (!roles.groups.empty()) {
      const JointModel joint(evidence);
      for (const auto& column : roles.groups)
        proxies.push_back(proxies_json(evidence, joint, column));
    }
    if (!roles.label.empty()) leaks = leaks_json(evidence, subjects);
    for (const auto& name : features) {
      if (looks_like_codes(evidence.cohort.input(name))) codes.push_back(name);
    }
  }
  body.update({{"features", features}, {"proxies", proxies}, {"leaks", leaks}, {"codes", codes}});
  return job.finish(std::move(body), roles.label.empty() ? Classes() : subjects.classes);
}

}  // namespace evenhand
