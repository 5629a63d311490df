#include <algorithm>

#include "evenhand/analyses/evidence.hpp"
#include "evenhand/analyses/leaks.hpp"
#include "evenhand/analyses/missing.hpp"
#include "evenhand/analyses/proxies.hpp"
#include "evenhand/analyses/signal.hpp"
#include "evenhand/results/from_audit.hpp"
#include "evenhand/study/reading.hpp"

namespace evenhand {

CommandOutput explore(const Job& job, RunLog& log) {
  // Half of fewer rows than this could show no proxy and no leak.
  constexpr std::size_t kRowsWorthExamining = 20;
  const Roles& roles = job.roles();
  const MethodOptions& options = job.options.method;
  const std::vector<Input> inputs = choose_features(roles, job.data().names(), log.notes);
  Cohort cohort = read_rows(job, log, roles, {inputs}).cohort;
  const Population population = make_population(roles, log, cohort);

  const AuditSettings settings{.confidence = options.confidence};
  ExploreResult result{
      audit_result(audit_outcomes(population, {}, settings), population, settings, false)};
  add_missing_values(result.audit, cohort, population, options.confidence);

  result.features = usable_features(log, cohort, inputs, all_rows(cohort.rows));
  std::erase_if(result.features, [&](const std::string& name) {
    return std::ranges::count(roles.groups, name) > 0;
  });
  if (!result.features.empty() && cohort.rows >= kRowsWorthExamining) {
    const Evidence evidence(cohort, result.features, Names(roles), options.confidence,
                            options.seed);
    result.examined_rows = evidence.cohort.rows;
    result.proxies = find_proxies(evidence, roles.groups);
    if (!roles.label.empty())
      result.leaks = find_leaks(evidence, population.task, population.classes);
    for (const auto& name : result.features) {
      if (looks_like_codes(evidence.cohort.input(name))) result.codes.push_back(name);
    }
  }
  return {std::move(result), roles.label.empty() ? Classes() : population.classes};
}

}  // namespace evenhand
