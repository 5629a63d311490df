#include "evenhand/results/required_gaps.hpp"

#include <algorithm>
#include <tuple>

namespace evenhand {

std::vector<RequiredGap> required_gaps(const std::vector<std::size_t>& groupings,
                                       const std::vector<std::string>& criteria) {
  std::vector<RequiredGap> all;
  for (const std::size_t grouping : groupings) {
    for (const std::string& criterion : criteria) all.push_back({grouping, criterion});
  }
  return all;
}

const GapResult& gap_in(const AuditResult& audit, const RequiredGap& required) {
  static const GapResult kNone;
  if (required.grouping >= audit.groupings.size()) return kNone;
  return audit.groupings[required.grouping].gaps[required.criterion];
}

double share_of_limit(const GapResult& gap) {
  if (!gap.defined()) return INFINITY;
  // fmax passes over the NaN of a limit that is not in force.
  const double of_tolerance = std::fmax(0, gap.value / gap.tolerance);
  if (!gap.ratio || !(gap.ratio_limit > 0)) return of_tolerance;
  return std::fmax(of_tolerance, (1 - gap.ratio->value) / (1 - gap.ratio_limit));
}

bool is_milder(const GapResult& one, const GapResult& other) {
  const auto rank = [](const GapResult& gap) {
    return std::tuple(gap.verdict == Verdict::exceeds, gap.verdict != Verdict::within,
                      share_of_limit(gap));
  };
  return rank(one) < rank(other);
}

RequiredGap worst_gap(const AuditResult& audit, const std::vector<RequiredGap>& required) {
  return *std::ranges::max_element(required, [&](const auto& one, const auto& other) {
    return is_milder(gap_in(audit, one), gap_in(audit, other));
  });
}

}  // namespace evenhand
