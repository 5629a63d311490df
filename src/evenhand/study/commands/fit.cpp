#include "evenhand/base/monitor.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/remedies/tuning.hpp"
#include "evenhand/results/from_model.hpp"
#include "evenhand/study/fitted.hpp"
#include "evenhand/study/learner_choice.hpp"
#include "evenhand/study/options/resolve.hpp"

namespace evenhand {

CommandOutput fit(const Job& job, RunLog& log) {
  const Method& method = *named_methods(job.command, job.options, job.supplied)[0];
  const LearnerChoice learners(job, log, {&method});
  Evaluator& evaluator = learners.chosen().evaluator;
  const StudyData& data = evaluator.data();
  Training& training = evaluator.training();

  report_progress("Fitting", 0);
  MethodOptions options = with_learner_tuned(method, training, data.options_for(method));
  // The baseline comes first: it is the remedy's yardstick, and its starting point.
  const Model baseline = training.baseline(options);
  if (method.settle != nullptr) method.settle(training, options);
  const Model model = fit_method(method, training, options);
  log.note(model.notes);
  report_progress("Fitting", 0.9);

  const bool is_remedy = !method.is_baseline();
  Judged train{training.outcomes(model, options)};
  Judged test{evaluator.on_test(model)};
  Judged before;
  if (is_remedy) before.outcomes = evaluator.on_compared(baseline, options);
  parallel_for(3, [&](std::size_t task) {
    if (task == 0) train = evaluator.judge(data.train, std::move(train.outcomes), true, &model);
    if (task == 1 && data.has_test())
      test = evaluator.judge(data.test, std::move(test.outcomes), true);
    if (task == 2 && is_remedy) {
      const bool scores_differ = model.scorer != baseline.scorer;
      before = evaluator.judge(data.compared(), std::move(before.outcomes), scores_differ,
                               evaluator.if_no_test(baseline));
    }
  });

  FitResult result{method_result(job, data, model, options), model_result(model, job.roles()),
                   evaluator.result(data.train, train, !data.has_test())};
  if (data.has_test()) result.test = evaluator.result(data.test, test, true);
  if (is_remedy) {
    result.baseline = evaluator.result(data.compared(), before, false);
    result.change = evaluator.change(data.compared(), before, data.has_test() ? test : train);
  }
  return {std::move(result), data.dataset.classes, learners.result(),
          save_model(job, evaluator, model, options, train.audit)};
}

}  // namespace evenhand
