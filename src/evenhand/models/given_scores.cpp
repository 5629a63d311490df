#include "evenhand/models/given_scores.hpp"

namespace evenhand {

namespace {

class GivenScores : public Scorer {
 public:
  Buffer<double> score(const FeatureTable& table) const override { return table.given_scores(); }
  bool reads_given_scores() const override { return true; }
  std::string_view kind() const override { return "given"; }
};

class GivenScoresLearner : public Learner {
 public:
  std::shared_ptr<const Scorer> fit(const TrainingSet& /*rows*/) const override {
    return given_scores_scorer();
  }
  LearnerTraits traits() const override {
    return {.trains = false, .thread_safe = true, .overfits = false, .saves = true};
  }
};

}  // namespace

std::shared_ptr<const Learner> given_scores_learner() {
  static const auto kLearner = std::make_shared<const GivenScoresLearner>();
  return kLearner;
}

std::shared_ptr<const Scorer> given_scores_scorer() {
  static const auto kScorer = std::make_shared<const GivenScores>();
  return kScorer;
}

}  // namespace evenhand
