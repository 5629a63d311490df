#pragma once

#include "evenhand/results/shareable/audit_filter.hpp"
#include "evenhand/results/shareable/mentions.hpp"

namespace evenhand {

/// Whom one result is about, and so which of its figures, names and sentences may be shown.
class Screen {
 public:
  /// `shown` is an audit of the rows whose groups a report shows, and `training` one of the
  /// training rows if those are others.
  Screen(const TypedResult& whole, const AuditResult& shown, const AuditResult* training,
         int min_cell, const GroupMentions& mentions);
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;

  const AuditFilter& shown_rows() const { return shown_; }
  const AuditFilter& training_rows() const { return training_ ? *training_ : shown_; }
  const SmallGroups& small_groups() const { return small_; }
  bool too_few() const { return std::min(shown_.people(), training_rows().people()) < least_; }
  bool pools_any() const { return shown_.pools_any() || training_rows().pools_any(); }
  /// Whether a gap of the training rows, as they are in the file, would tell of a small group.
  bool hides_training_gaps() const { return training_rows().pools_remedied(); }
  /// Whether an audit by cross-validation may stand beside one of all the training rows.
  bool shows_both_training_audits() const { return least_ == 0 || !splits_by_time_; }

  bool allows(const Message& message) const;

  RowsResult show(const RowsResult& rows) const;
  MethodResult show(const MethodResult& method) const;
  ModelResult show(const ModelResult& model) const;
  ScanResult show(const ScanResult& scan) const;
  /// `now` is the audit as it is shown.
  DriftResult show(const DriftResult& drift, const AuditResult& now) const;
  ProxyResult show(const ProxyResult& proxy) const;
  LeakResult show(const LeakResult& leak) const;

 private:
  bool allows(const ModelResult::Term& term) const;

  Question question_;
  double least_;
  bool splits_by_time_;
  AuditFilter shown_;
  std::optional<AuditFilter> training_;
  SmallGroups small_;
};

}  // namespace evenhand
