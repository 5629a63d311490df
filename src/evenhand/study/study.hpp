#pragma once

#include <optional>
#include <vector>

#include "evenhand/remedies/method.hpp"
#include "evenhand/study/job.hpp"
#include "evenhand/study/model_file.hpp"

namespace evenhand {

/// Outcomes for some people, and their audit.
struct Judged {
  Outcomes outcomes;
  Audit audit;
};

/// What `fit`, `frontier` and `compare` share: the data, read and split, and the ways to judge a
/// model on it. Test rows are reached only through `score_test`.
class Study {
 public:
  /// `named` are the methods that the user asked for; each must apply. None stands for any.
  Study(Job& job, const std::vector<const Method*>& named);
  Study(const Study&) = delete;
  Study& operator=(const Study&) = delete;

  const Material& material() const { return material_; }
  Training& training() { return *training_; }
  const Criterion& criterion() const { return *criterion_; }
  const AuditSettings& settings() const { return settings_; }
  const Subjects& train_subjects() const { return train_; }
  const Subjects& test_subjects() const { return test_; }
  bool has_test() const { return test_.rows > 0; }
  Sample& test_sample() { return *held_out_; }
  /// Where the grouping that remedies act on stands among the subjects', if there is one.
  std::optional<std::size_t> remedy_grouping() const { return remedy_grouping_; }

  /// The options as given, for one method.
  MethodOptions options_for(const Method& method) const;

  Outcomes score_test(const Model& model);
  /// Leaves out what only scores show, unless `with_scores` or the criterion needs it.
  Judged judge(const Subjects& subjects, Outcomes outcomes, bool with_scores) const;
  Json audit_json(const Subjects& subjects, const Judged& judged, bool curves) const;

  /// What `remedy` changes from `baseline` for the same people: its paired cost, who gains and
  /// loses, whether it levels down, and its effect on every criterion.
  Json change_json(const Subjects& subjects, const Judged& baseline, const Judged& remedy) const;

  /// The method, its options, whether it needs the group, and the command that fits it.
  Json describe(const Model& model, const MethodOptions& options) const;

  /// `audit` is the model's on the training rows.
  std::shared_ptr<const SavedModel> save(const Model& model, const MethodOptions& options,
                                         const Audit& audit);

  Result finish(Json&& body);

 private:
  void check_options(const std::vector<const Method*>& named);
  Split read();
  Options as_options(const MethodOptions& method) const;

  Job& job_;
  const Criterion* criterion_ = nullptr;
  Material material_;
  Subjects train_;
  Subjects test_;
  std::optional<std::size_t> remedy_grouping_;
  AuditSettings settings_;
  std::optional<Training> training_;
  std::optional<Sample> held_out_;
};

}  // namespace evenhand
