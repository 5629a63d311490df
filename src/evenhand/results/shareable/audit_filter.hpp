#pragma once

#include <algorithm>
#include <map>

#include "evenhand/results/shareable/pooling.hpp"

namespace evenhand {

struct ShownAudit {
  AuditResult result;
  /// By position, the required groupings that are pooled.
  std::map<std::size_t, GroupingAudit> remedy_pools;
};

/// What may be shown of one set of people, such as the held-out rows. Every audit of them is pooled
/// alike, so that none can be subtracted from another.
class AuditFilter {
 public:
  enum class Groupings { all, remedied_only };

  /// `first` is any audit of these people. `whole` and `question` must outlive the filter.
  AuditFilter(const AuditResult& first, Groupings told, const TypedResult& whole,
              const Question& question, double least);

  double people() const { return people_; }
  bool pools_any() const { return pools_any_; }
  /// Whether it pools a grouping for which a remedy must hold.
  bool pools_remedied() const;

  ShownAudit show(const AuditResult& audit) const;
  /// For a change from the baseline, whose audit is `before`.
  ChangeResult show(const ChangeResult& change, const ShownAudit& before,
                    const ShownAudit& after) const;

 private:
  bool is_required(std::size_t grouping) const;
  bool tells(std::size_t grouping) const;
  /// `unpooled` is the answer for the groups as they are in the file.
  bool shows_levelling(std::size_t grouping, bool unpooled, const ShownAudit& before,
                       const ShownAudit& after) const;

  Groupings told_;
  const TypedResult& whole_;
  const Question& question_;
  double least_;
  double people_;
  std::vector<GroupingPlan> plans_;
  bool pools_any_ = false;
};

/// The entries of at least `least` people. If the others add up to fewer than that, the smallest of
/// these is left out as well, since the total would give them away.
template <class Entry, class Size>
std::vector<Entry> large_entries(std::vector<Entry> entries, double least, const Size& size_of) {
  double hidden = 0;
  double smallest_left = kInfinity;
  for (const Entry& entry : entries) {
    const double size = size_of(entry);
    if (size < least) {
      hidden += size;
    } else {
      smallest_left = std::min(smallest_left, size);
    }
  }
  const bool exposed = hidden > 0 && hidden < least;
  std::erase_if(entries, [&](const Entry& entry) {
    return size_of(entry) < least || (exposed && size_of(entry) == smallest_left);
  });
  return entries;
}

}  // namespace evenhand
