#include "evenhand/analyses/missing.hpp"

#include <algorithm>
#include <cmath>

#include "evenhand/results/from_audit.hpp"

namespace evenhand {

void add_missing_values(AuditResult& audit, const Cohort& cohort, const Population& population,
                        double confidence) {
  for (const Column& column : cohort.inputs) {
    // Lacking a value is tallied as a label would be, so its share is a base rate.
    Buffer<double> lacks(cohort.rows);
    for (std::size_t row = 0; row < cohort.rows; ++row) {
      const bool missing = column.numeric ? std::isnan(column.numbers[row])
                                          : column.levels[column.codes[row]].missing();
      lacks[row] = missing ? 1 : 0;
    }
    if (std::ranges::count(lacks, 1.0) == 0) continue;
    const auto add = [&](SliceResult& slice, const Confusion& counts) {
      const Figure share = figure_of(rate_measure(kBaseRate, counts, "").estimate(confidence));
      slice.missing.emplace_back(column.name, MissingResult{share, counts.in(kPositives).people});
    };
    add(audit.overall, tally_decisions(cohort.rows, {}, 1, lacks, {}, cohort.row_weights)[0]);
    for (std::size_t at = 0; at < population.groupings.size(); ++at) {
      const Grouping& grouping = population.groupings[at];
      const std::vector<Confusion> groups = tally_decisions(
          cohort.rows, grouping.codes, grouping.size(), lacks, {}, cohort.row_weights);
      for (std::size_t group = 0; group < groups.size(); ++group)
        add(audit.groupings[at].groups[group], groups[group]);
    }
  }
}

}  // namespace evenhand
