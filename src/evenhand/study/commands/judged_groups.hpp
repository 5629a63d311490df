#pragma once

#include <optional>
#include <string>
#include <vector>

#include "evenhand/study/study_data.hpp"

namespace evenhand {

/// The training rows on whose gap `compare` tunes and recommends. A handful of people must not
/// decide everyone's model, so groups under `--min-group` are left out, if two others remain.
class JudgedGroups {
 public:
  explicit JudgedGroups(const StudyData& data);

  /// The groups with fewer than `--min-group` people in a denominator of the criterion.
  const std::vector<std::string>& thin_groups() const { return thin_; }
  bool has_two_groups() const { return two_groups_; }

  /// `outcomes` are those of all the training rows.
  Gap gap(const Outcomes& outcomes, bool with_limits) const;

 private:
  const StudyData& data_;
  std::vector<std::string> thin_;
  bool two_groups_ = false;
  Rows rows_;
  /// Only if some groups are left out.
  std::optional<Population> population_;
};

}  // namespace evenhand
