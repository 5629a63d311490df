#pragma once

#include "evenhand/study/evaluator.hpp"

namespace evenhand {

/// A study's data with one learner, and the work that is done with it.
struct LearnerStudy {
  explicit LearnerStudy(StudyData prepared)
      : data(std::make_shared<const StudyData>(std::move(prepared))), evaluator(*data) {}

  std::shared_ptr<const StudyData> data;
  Evaluator evaluator;
};

/// Reads a study's data, and settles what is trained on them. Of several learners it takes the
/// simplest whose cross-validated error is within one standard error of the best one's.
class LearnerChoice {
 public:
  /// `named` are the methods that the user asked for.
  LearnerChoice(const Job& job, RunLog& log, const std::vector<const Method*>& named);

  LearnerStudy& chosen() const { return *chosen_; }
  /// For a comparison: the chosen one, unless the method is at home with the simplest.
  LearnerStudy& for_method(const Method& method) const;

  StudyResult result() const;

 private:
  void choose(const std::vector<std::shared_ptr<LearnerStudy>>& studies);

  std::shared_ptr<LearnerStudy> simplest_;
  std::shared_ptr<LearnerStudy> chosen_;
  std::vector<LearnerResult> tried_;
};

}  // namespace evenhand
