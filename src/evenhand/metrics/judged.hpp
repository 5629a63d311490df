#pragma once

#include "evenhand/data/groups.hpp"
#include "evenhand/metrics/gap.hpp"

/// Who is judged: people of unknown group and small groups are shown, but decide no verdict.
namespace evenhand {

/// The groups' values in one place.
struct Family : Place {
  struct Member {
    /// Null for a group that has nobody there.
    const Measure* measure = nullptr;
    /// All its people there, whether or not they are in the denominator.
    double people = 0;
  };

  /// One for each group.
  std::vector<Member> members;
};

/// Without a confidence level, limits equal the values and nothing slow is computed.
Gap find_gap(const Criterion& criterion, const std::vector<Family>& families,
             const std::vector<Group>& groups, const Policy& policy,
             std::optional<double> confidence);

/// Whether a group with so many people in a denominator is large enough to judge.
inline bool reaches(double people, double min_group) { return people > min_group - 0.5; }

/// The reasons for which a gap leaves a group out.
inline constexpr std::string_view kGroupNotKnown = "the group is not known";
std::string too_few_to_judge(double min_group);

/// Withholds `within` if the people left out, other than for their unknown group, are over 2%.
void require_coverage(Gap& gap, double left_out, double everybody);

}  // namespace evenhand
