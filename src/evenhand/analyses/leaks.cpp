#include "evenhand/analyses/leaks.hpp"

#include <algorithm>
#include <map>

#include "evenhand/analyses/signal.hpp"
#include "evenhand/stats/quantiles.hpp"

namespace evenhand {

namespace {

// An honest feature seldom ranks this well alone. For a real label more of them do, since the
// people far from the median are easy to place.
constexpr double kLeakingAuc = 0.85;
constexpr double kLeakingAucOfRealLabel = 0.9;

Buffer<std::int32_t> class_codes(const Cohort& cohort, Task task) {
  const Values labels = cohort.label.numbers;
  Buffer<std::int32_t> codes(cohort.rows);
  if (task != Task::regression) {
    std::ranges::copy(labels, codes.begin());
    return codes;
  }
  const double middle = median(labels, cohort.row_weights.weight, cohort.row_weights.people);
  for (std::size_t row = 0; row < cohort.rows; ++row) codes[row] = labels[row] > middle ? 1 : 0;
  return codes;
}

// The class `target`, or all the others.
std::string outcome_name(const Classes& classes, std::size_t target, bool is_target) {
  if (is_target) return classes[target].name;
  return classes.size() == 2 ? classes[1 - target].name : "not " + classes[target].name;
}

}  // namespace

std::vector<LeakResult> find_leaks(const Evidence& evidence, Task task, const Classes& classes) {
  const Cohort& cohort = evidence.cohort;
  const bool real = task == Task::regression;
  const double leaking = real ? kLeakingAucOfRealLabel : kLeakingAuc;
  std::map<std::size_t, LeakResult> by_feature;
  for (const auto& target :
       evidence.largest_targets(class_codes(cohort, task), real ? 2 : classes.size())) {
    const std::vector<Measure> aucs = evidence.single_aucs(target);
    for (std::size_t at = 0; at < aucs.size(); ++at) {
      if (!aucs[at].defined() || by_feature.contains(at)) continue;
      const Binned& column = evidence.binned[at];
      LeakResult leak{column.name, evidence.figure(aucs[at])};
      std::optional<Giveaway> found;
      if (!real) found = find_giveaway(column, target.members, cohort.row_weights);
      if (found) {
        leak.giveaway = {column.describe(found->bin, found->bin, evidence.names),
                         outcome_name(classes, target.code, found->of_class == 1), found->people,
                         found->class_people, found->other_people};
      }
      if (found || leak.auc.low >= leaking) by_feature[at] = std::move(leak);
    }
  }
  std::vector<LeakResult> leaks;
  for (auto& [feature, leak] : by_feature) leaks.push_back(std::move(leak));
  std::ranges::stable_sort(leaks, std::greater(),
                           [](const LeakResult& leak) { return leak.auc.value; });
  return leaks;
}

}  // namespace evenhand
