#include <nlohmann/json.hpp>

#include "evenhand/base/monitor.hpp"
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
  const auto judge_shown = [&](const Model& which, bool with_scores) {
    return study.judge(
        shown, study.has_test() ? study.score_test(which) : training.outcomes(which, options),
        with_scores);
  };
  const Judged judged = judge_shown(model, true);
  const Judged train = study.has_test() ? study.judge(study.train_subjects(),
                                                      training.outcomes(model, options), true)
                                        : Judged();
  const Judged& on_training = study.has_test() ? train : judged;

  Json body = roomy_object();
  body["fitted"] = study.describe(model, options);
  body["model"] = model_json(model);
  body["train"] = study.audit_json(study.train_subjects(), on_training, !study.has_test());
  body["test"] = study.has_test() ? study.audit_json(shown, judged, true) : Json();
  if (!method.stage.empty()) {
    const Judged before = judge_shown(baseline, model.scorer != baseline.scorer);
    body["baseline"] = study.audit_json(shown, before, false);
    body["change"] = study.change_json(shown, before, judged);
  }
  const auto saved = study.save(model, options, on_training.audit);
  Result result = study.finish(std::move(body));
  result.model = saved;
  return result;
}

}  // namespace evenhand
