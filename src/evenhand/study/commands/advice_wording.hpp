#pragma once

#include "evenhand/study/commands/candidate.hpp"

namespace evenhand {

/// The reason for each kind of advice. Candidates go by their position, the baseline being 0.
class AdviceWording {
 public:
  /// Both must outlive it.
  AdviceWording(const std::vector<Candidate>& candidates, const StudyData& data);

  Message nearly_constant() const;
  Message too_few_groups() const;
  Message within() const;
  Message seems_within() const;
  Message not_told_from_none(std::optional<std::size_t> best_remedy) const;
  Message no_remedy_applies() const;
  Message none_qualifies(const Rows& usable) const;
  Message none_surely_narrows(std::size_t best) const;
  /// `price` is how much more error the one of the two that needs no group has. `surer` is a remedy
  /// that would be confirmed, and was passed over for its cost.
  Message remedy(std::size_t chosen, std::optional<std::size_t> other_kind, const Interval& price,
                 std::optional<std::size_t> surer) const;

  /// Adds the groups that are too small for the candidate's gaps to cover.
  Message with_coverage(const Message& reason, std::size_t candidate) const;

 private:
  /// The requirement on which the candidate is furthest from safe.
  std::size_t worst_of(std::size_t candidate) const;
  /// "gap of 0.040 (0.010 to 0.070)", with whose it is if there are several.
  std::string gap_text(std::size_t candidate, std::size_t required) const;
  std::string limits_text(std::size_t required) const;
  bool ratio_matters(std::size_t required) const;
  std::string price_text(const Interval& price) const;

  const std::vector<Candidate>& candidates_;
  const StudyData& data_;
  std::vector<Requirement> required_;
};

}  // namespace evenhand
