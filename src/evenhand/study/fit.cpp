#include <nlohmann/json.hpp>

#include "evenhand/base/monitor.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/study/audit_json.hpp"
#include "evenhand/study/model_json.hpp"
#include "evenhand/study/study.hpp"

namespace evenhand {

Result fit(Job& job) {
  const Method& method =
      find_method(job.options.methods.empty() ? "baseline" : job.options.methods[0]);
  Study study(job, {&method});
  Training& training = study.training();
  report_progress("Fitting", 0);
  const MethodOptions options = with_l2_chosen(method, training, study.options_for(method));
  // The baseline comes first: it is the remedy's yardstick, and its starting point.
  const Model baseline = training.baseline(options);
  const Model model = fit_method(method, training, options);
  for (const auto& text : model.notes) job.note(text);
  report_progress("Fitting", 0.9);

  const Subjects& shown = study.has_test() ? study.test_subjects() : study.train_subjects();
  const bool is_remedy = !method.stage.empty();
  Judged train{training.outcomes(model, options)};
  Judged test{study.has_test() ? study.score_test(model) : Outcomes()};
  Judged before;
  if (is_remedy)
    before.outcomes =
        study.has_test() ? study.score_test(baseline) : training.outcomes(baseline, options);
  parallel_for(3, [&](std::size_t task) {
    if (task == 0) train = study.judge(study.train_subjects(), std::move(train.outcomes), true);
    if (task == 1 && study.has_test()) test = study.judge(shown, std::move(test.outcomes), true);
    if (task == 2 && is_remedy)
      before = study.judge(shown, std::move(before.outcomes), model.scorer != baseline.scorer);
  });

  Json body = roomy_object();
  body["fitted"] = study.describe(model, options);
  body["model"] = model_json(model);
  body["train"] = study.audit_json(study.train_subjects(), train, !study.has_test());
  body["test"] = study.has_test() ? study.audit_json(shown, test, true) : Json();
  if (is_remedy) {
    body["baseline"] = study.audit_json(shown, before, false);
    body["change"] = study.change_json(shown, before, study.has_test() ? test : train);
  }
  const auto saved = study.save(model, options, train.audit);
  Result result = study.finish(std::move(body));
  result.model = saved;
  return result;
}

}  // namespace evenhand
