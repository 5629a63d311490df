#include "evenhand/study/panel.hpp"

#include <algorithm>

#include "evenhand/remedies/bound.hpp"

namespace evenhand {

Panel::Panel(const Study& study, const MethodOptions& options) : study_(study) {
  const Subjects& all = study.train_subjects();
  const Grouping& grouping = all.groupings[*study.remedy_grouping()];
  const Values labels = all.task == Task::binary ? Values(all.labels) : Values();
  std::vector<bool> counted;
  for (const Confusion& group :
       tally_decisions(all.rows, grouping.codes, grouping.size(), labels, {}, all.mass)) {
    counted.push_back(is_large_enough(group, options));
    if (!counted.back() && group.in(kEveryone).people > 0)
      thin_.push_back(grouping.groups[counted.size() - 1].name);
  }
  two_groups_ = std::ranges::count(counted, true) >= 2;
  if (!two_groups_ || thin_.empty()) return;
  rows_ = rows_where(all.rows, [&](auto row) -> bool { return counted[grouping.codes[row]]; });
  subjects_ = all.take(rows_);
}

Gap Panel::gap(const Outcomes& outcomes, bool with_limits) const {
  const auto among = [&](const Subjects& subjects, const Outcomes& theirs) {
    return one_gap(subjects, theirs, *study_.remedy_grouping(), study_.criterion(),
                   study_.settings(), with_limits);
  };
  if (!subjects_) return among(study_.train_subjects(), outcomes);
  return among(*subjects_, {take(outcomes.decisions, rows_), take(outcomes.scores, rows_)});
}

}  // namespace evenhand
