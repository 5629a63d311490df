#pragma once

#include "evenhand/report/pages/wording.hpp"

/// The words for the one comparison that decides a verdict. The gap must have a lead.
namespace evenhand::report {

/// "the tolerance" or "the ratio limit".
std::string limit_name(const GapResult& gap);

/// The groups, the direction and the size: "among women, hired is predicted half as often as among
/// men".
std::string lead_clause(const Wording& words, const GroupingResult& grouping, const GapResult& gap);

/// The two groups' own figures, each in a sentence.
std::string lead_in_people(const Wording& words, const GroupingResult& grouping,
                           const GapResult& gap);

/// Its estimate and interval, against its limit.
std::string lead_against_limit(const Wording& words, const GroupingResult& grouping,
                               const GapResult& gap);

/// With a control column: how the same two groups compare without it.
std::string lead_without_control(const Wording& words, const GroupingResult& grouping,
                                 const GapResult& gap);

/// Whether its interval rules out that the two groups are equal.
bool surely_differ(const LeadResult& lead);

}  // namespace evenhand::report
