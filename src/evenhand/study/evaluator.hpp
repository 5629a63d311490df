#pragma once

#include "evenhand/results/audit_result.hpp"
#include "evenhand/results/remedy_result.hpp"
#include "evenhand/study/study_data.hpp"

namespace evenhand {

/// Outcomes for some people, and their audit.
struct Judged {
  Outcomes outcomes;
  Audit audit;
};

/// Applies models to a study's rows and judges what they decide. Methods are given `training` and
/// never the evaluator, so they cannot reach a test row.
class Evaluator {
 public:
  /// `data` must outlive it.
  explicit Evaluator(const StudyData& data);
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;

  const StudyData& data() const { return data_; }
  Training& training() { return training_; }
  Subset& test_rows() { return test_rows_; }
  /// The people for whom `cross_validate` gives outcomes: the training rows, less the earliest if
  /// folds run forward in time. Thread-safe.
  const Population& validated() const { return data_.validated(); }

  // Scoring shares the rows' encoded features, and so must take turns.

  /// Empty if no rows are held out.
  Outcomes on_test(const Model& model);
  /// On the people of `StudyData::compared`.
  Outcomes on_compared(const Model& model, const MethodOptions& options);

  // The rest is thread-safe.

  /// Leaves out what only scores show, unless `with_scores` or a criterion needs it.
  /// `fitted` is the model that decided, if these are the rows that it was fitted to.
  Judged judge(const Population& population, Outcomes outcomes, bool with_scores,
               const Model* fitted = nullptr) const;
  /// That model if there are no test rows, so that `StudyData::compared` are its own.
  const Model* if_no_test(const Model& model) const { return data_.has_test() ? nullptr : &model; }
  AuditResult result(const Population& population, const Judged& judged, bool curves) const;

  /// What `remedy` changes from `baseline` for the same people: its paired cost, who gains and
  /// loses, whether it levels down, and its effect on every criterion.
  ChangeResult change(const Population& population, const Judged& baseline,
                      const Judged& remedy) const;

 private:
  ChangeResult::Grouping change_in(std::size_t position, const Population& population,
                                   const Judged& baseline, const Judged& remedy) const;

  const StudyData& data_;
  Training training_;
  Subset test_rows_;
};

}  // namespace evenhand
