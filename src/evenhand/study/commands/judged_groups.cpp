#include "evenhand/study/commands/judged_groups.hpp"

#include <algorithm>

#include "evenhand/remedies/bound.hpp"

namespace evenhand {

JudgedGroups::JudgedGroups(const StudyData& data) : data_(data) {
  const Population& all = data.train;
  const Grouping& grouping = all.groupings[*data.remedy_grouping];
  const Values labels = all.task == Task::binary ? Values(all.labels) : Values();
  std::vector<bool> counted;
  for (const Confusion& group :
       tally_decisions(all.rows, grouping.codes, grouping.size(), labels, {}, all.row_weights)) {
    counted.push_back(is_large_enough(group, data.options));
    if (!counted.back() && group.in(kEveryone).people > 0)
      thin_.push_back(grouping.groups[counted.size() - 1].name);
  }
  two_groups_ = std::ranges::count(counted, true) >= 2;
  if (!two_groups_ || thin_.empty()) return;
  rows_ = rows_where(all.rows, [&](auto row) -> bool { return counted[grouping.codes[row]]; });
  population_ = all.take(rows_);
}

Gap JudgedGroups::gap(const Outcomes& outcomes, bool with_limits) const {
  const auto among = [&](const Population& population, const Outcomes& theirs) {
    return one_gap(population, theirs, *data_.remedy_grouping, *data_.criterion, data_.settings,
                   with_limits);
  };
  if (!population_) return among(data_.train, outcomes);
  return among(*population_, {take(outcomes.decisions, rows_), take(outcomes.scores, rows_)});
}

}  // namespace evenhand
