#include "foreign_learner.hpp"

#include "arrays.hpp"
#include "calling_thread.hpp"
#include "evenhand/models/linear/encoder.hpp"

namespace evenhand::python {
namespace {

// A Python object that takes encoded rows, and that may be dropped on a thread without the GIL.
class Foreign {
 public:
  explicit Foreign(nb::handle given)
      : object(nb::borrow(given)), takes_sparse(nb::cast<bool>(given.attr("takes_sparse"))) {}
  Foreign(const Foreign&) = delete;
  Foreign& operator=(const Foreign&) = delete;
  ~Foreign() {
    const nb::gil_scoped_acquire held;
    object.reset();
  }

  nb::object object;
  bool takes_sparse;
};

class ForeignScorer : public Scorer, public Foreign {
 public:
  explicit ForeignScorer(nb::handle given) : Foreign(given) {
    if (const nb::object said = given.attr("converged"); !said.is_none())
      converged_ = nb::cast<bool>(said);
  }

  ScorerSummary describe(const ScorerContext& /*model*/) const override { return {converged_}; }

  Buffer<double> score(const FeatureTable& table) const override {
    Buffer<double> scores;
    if (table.rows() == 0) return scores;
    const auto rows = export_design(encode(table), takes_sparse);
    call_python([&] {
      const auto found =
          nb::cast<nb::ndarray<const double, nb::ndim<1>, nb::c_contig>>(object(rows()));
      scores.assign(found.data(), found.data() + found.size());
    });
    return scores;
  }

 private:
  std::optional<bool> converged_;
};

class ForeignLearner : public Learner, public Foreign {
 public:
  using Foreign::Foreign;

  std::shared_ptr<const Scorer> fit(const TrainingSet& training) const override {
    const auto rows = export_design(encode(training.features), takes_sparse);
    const auto copy = [](Values values) {
      if (values.empty()) return nb::object(nb::none());
      return to_numpy(Buffer<double>(values.begin(), values.end()), {values.size()});
    };
    std::shared_ptr<const Scorer> scorer;
    call_python([&] {
      scorer = wrap_scorer(object(rows(), copy(training.labels), copy(training.weights),
                                  training.task == Task::regression));
    });
    return scorer;
  }

  LearnerTraits traits() const override { return {.encodes = true}; }
};

}  // namespace

std::shared_ptr<const Learner> wrap_learner(nb::handle learner) {
  return learner.is_none() ? nullptr : std::make_shared<const ForeignLearner>(learner);
}

std::shared_ptr<const Scorer> wrap_scorer(nb::handle scorer) {
  return scorer.is_none() ? nullptr : std::make_shared<const ForeignScorer>(scorer);
}

nb::object unwrap_scorer(const Scorer* scorer) {
  const auto* foreign = dynamic_cast<const ForeignScorer*>(scorer);
  return foreign != nullptr ? foreign->object : nb::none();
}

}  // namespace evenhand::python
