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
    const Population lacking{.classes = Classes(2),
                             .rows = cohort.rows,
                             .labels = std::move(lacks),
                             .row_weights = cohort.row_weights,
                             .persons = population.persons};
    const Outcomes none;
    const Slicer slicer(lacking, none);
    const auto add = [&](SliceResult& result, const Slice& slice) {
      const Figure share = figure_of(slice.find(kBaseRate.name)->estimate(confidence));
      result.missing.emplace_back(column.name, MissingResult{share, slice.people_in(kPositives)});
    };
    add(audit.overall, slicer.slices({}, 1)[0]);
    for (std::size_t at = 0; at < population.groupings.size(); ++at) {
      const Grouping& grouping = population.groupings[at];
      const std::vector<Slice> groups = slicer.slices(grouping.codes, grouping.size());
      for (std::size_t group = 0; group < groups.size(); ++group)
        add(audit.groupings[at].groups[group], groups[group]);
    }
  }
}

}  // namespace evenhand
