#include <algorithm>

#include "evenhand/base/error.hpp"
#include "evenhand/base/monitor.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/models/held_out.hpp"
#include "evenhand/remedies/tuning.hpp"
#include "evenhand/results/from_audit.hpp"
#include "evenhand/results/from_model.hpp"
#include "evenhand/study/commands/condensed.hpp"
#include "evenhand/study/commands/price.hpp"
#include "evenhand/study/cross_validation.hpp"
#include "evenhand/study/fitted.hpp"
#include "evenhand/study/learner_choice.hpp"
#include "evenhand/study/options/resolve.hpp"

namespace evenhand {

namespace {

struct FrontierPoint {
  double strength;
  MethodOptions options;
  Model model;
};

std::vector<double> choose_strengths(const Options& given, const Method& method, Training& training,
                                     const MethodOptions& options) {
  std::vector<double> strengths = given.strengths;
  const OwnOption& own = *method.find_option(method.strength.option);
  const bool is_number = own.kind == OptionInfo::Kind::number;
  if (is_number && own.repeated) {
    for (const std::string& text : own.get(options.own)) strengths.push_back(*plain_number(text));
  } else if (is_number && given.typed.contains(own.name)) {
    throw InputError("conflicting_options",
                     "frontier varies {} itself. To choose the points, give each as {@strength}.",
                     OptionName{own.name});
  }
  if (strengths.empty()) return method.strength.path(training, options, given.points);
  // Each must be a value that the method's own option would take.
  OwnOptions scratch;
  for (const double strength : strengths) {
    if (is_number) own.set(scratch, number_text(strength));
  }
  return strengths;
}

std::vector<FrontierPoint> fit_points(const Job& job, RunLog& log, Evaluator& evaluator,
                                      const Method& method) {
  Training& training = evaluator.training();
  const MethodOptions given = evaluator.data().options_for(method);
  const std::vector<double> strengths = choose_strengths(job.options, method, training, given);
  std::vector<FrontierPoint> points;
  for (std::size_t at = 0; at < strengths.size(); ++at) {
    report_progress("Tracing the frontier", static_cast<double>(at) / strengths.size());
    MethodOptions options = given;
    method.strength.set(training, options, strengths[at]);
    try {
      options = with_learner_tuned(method, training, options);
      points.push_back({strengths[at], options, fit_method(method, training, options)});
      log.note(points.back().model.notes);
    } catch (const Refusal& refusal) {
      if (points.empty() && at + 1 == strengths.size()) throw;
      Message note("no_point", "There is no point at {} {:.4g}. {}", method.strength.option,
                   strengths[at], refusal.message());
      log.note(method.strength.follows_gap ? std::move(note).rests_on_groups()
                                           : std::move(note).about_nobody());
    }
  }
  return points;
}

// Nothing for a scorer that has no raw scores.
std::optional<HeldOutTerms<double>> held_out_terms(const Method& method, const Model& model,
                                                   Subset& rows, const MethodOptions& options) {
  const std::optional<RawScores> raw = model.scorer->raw_scores(rows.features_for(model));
  if (!raw) return std::nullopt;
  const double unit = raw->label_deviation;
  HeldOutTerms<double> terms{raw_loss(model.task, *raw, rows),
                             held_out_squared_error(model, rows) / unit / unit};
  if (method.held_out_penalty != nullptr)
    terms.penalty = method.held_out_penalty(model, rows, options);
  return terms;
}

HeldOutTerms<Figure> mean_over_folds(const std::vector<std::optional<HeldOutTerms<double>>>& folds,
                                     double confidence) {
  const auto mean_of = [&](const auto& term_of) {
    MeanTally tally;
    for (const auto& fold : folds) tally.add(term_of(*fold), {1, 1, 1});
    Estimate mean = mean_measure("", tally).estimate(confidence);
    mean.interval.low = std::max(0.0, mean.interval.low);
    return figure_of(mean);
  };
  HeldOutTerms<Figure> means{mean_of([](const auto& terms) { return terms.loss; }),
                             mean_of([](const auto& terms) { return terms.squared_error; })};
  if (folds[0]->penalty) means.penalty = mean_of([](const auto& terms) { return *terms.penalty; });
  return means;
}

void add_validation(std::vector<PointResult>& results, const std::vector<FrontierPoint>& points,
                    Evaluator& evaluator, const Method& method) {
  const StudyData& data = evaluator.data();
  std::vector<MethodOptions> variants;
  for (const FrontierPoint& point : points) variants.push_back(point.options);
  using FoldTerms = std::vector<std::optional<HeldOutTerms<double>>>;
  std::vector<FoldTerms> terms(points.size(),
                               FoldTerms(evaluator.training().folds(data.options).size()));
  std::vector<Validated> validated = cross_validate(
      method, evaluator.training(), variants,
      [&](std::size_t variant, std::size_t fold, const Model& model, Subset& held_out) {
        terms[variant][fold] = held_out_terms(method, model, held_out, variants[variant]);
      });
  parallel_for(points.size(), [&](std::size_t at) {
    PointResult& result = results[at];
    result.validated = true;
    if (validated[at].refusal) return;
    const Judged judged =
        evaluator.judge(evaluator.validated(), std::move(validated[at].outcomes), false);
    result.validation = evaluator.result(evaluator.validated(), judged, false);
    if (terms[at][0]) result.cross_validated = mean_over_folds(terms[at], data.settings.confidence);
  });
}

// Adds each point's audits, and its change from the baseline.
void audit_points(std::vector<PointResult>& results, const std::vector<FrontierPoint>& points,
                  const Model& baseline, Evaluator& evaluator, const Roles& roles) {
  const StudyData& data = evaluator.data();
  std::vector<const Model*> models = {&baseline};
  for (const FrontierPoint& point : points) models.push_back(&point.model);
  const bool needs_scores = data.judges_scores();
  AuditedRows train(data.train, evaluator.training().subset(), models, needs_scores);
  AuditedRows test(data.test, evaluator.test_rows(), models, needs_scores);
  AuditedRows& compared = data.has_test() ? test : train;
  const Judged before = evaluator.judge(compared.population(), compared.outcomes(baseline), false);

  // Scoring must take turns. The audits of a few points then run together, few enough that their
  // outcomes take little memory.
  const std::size_t wave = 2 * thread_count();
  for (std::size_t first = 0; first < points.size(); first += wave) {
    report_progress("Auditing the frontier", static_cast<double>(first) / points.size());
    std::vector<std::pair<Outcomes, Outcomes>> outcomes;
    for (std::size_t at = first; at < std::min(points.size(), first + wave); ++at)
      outcomes.emplace_back(train.outcomes(points[at].model), test.outcomes(points[at].model));
    parallel_for(outcomes.size(), [&](std::size_t i) {
      PointResult& result = results[first + i];
      auto& [on_train, on_test] = outcomes[i];
      const Model& model = points[first + i].model;
      result.model = model_result(model, roles);
      Judged judged = evaluator.judge(train.population(), std::move(on_train), false, &model);
      result.train = evaluator.result(train.population(), judged, false);
      if (data.has_test()) {
        judged = evaluator.judge(test.population(), std::move(on_test), false);
        result.test = evaluator.result(test.population(), judged, false);
      }
      result.change = evaluator.change(compared.population(), before, judged);
    });
  }
}

}  // namespace

CommandOutput frontier(const Job& job, RunLog& log) {
  const Method& method = *named_methods(job.command, job.options, job.supplied)[0];
  const LearnerChoice learners(job, log, {&method});
  Evaluator& evaluator = learners.chosen().evaluator;
  const StudyData& data = evaluator.data();
  Training& training = evaluator.training();

  const MethodOptions plain =
      with_learner_tuned(baseline_method(), training, data.options_for(baseline_method()));
  const Model baseline = training.baseline(plain);
  const std::vector<FrontierPoint> points = fit_points(job, log, evaluator, method);
  Prices prices(evaluator, method, job.options.alphas);
  for (const FrontierPoint& point : points) prices.consider(point.model, point.options);

  FrontierResult result{std::string(method.name), std::string(method.strength.option),
                        method.strength.follows_gap};
  for (std::size_t at = 0; at < points.size(); ++at) {
    const auto& [strength, options, model] = points[at];
    PointResult point{method_result(job, data, model, options), strength,
                      prices.of(model, options)};
    if (at > 0 && model.scorer == points[at - 1].model.scorer) {
      point.held_out = result.points.back().held_out;
    } else if (data.has_test()) {
      point.held_out = held_out_terms(method, model, evaluator.test_rows(), options);
    }
    result.points.push_back(std::move(point));
  }
  audit_points(result.points, points, baseline, evaluator, job.roles());
  const bool validated = job.options.given.contains("folds");
  if (validated) add_validation(result.points, points, evaluator, method);
  result.prices = prices.results(validated);

  const Judged unremedied = evaluator.judge(data.compared(), evaluator.on_compared(baseline, plain),
                                            true, evaluator.if_no_test(baseline));
  result.baseline = evaluator.result(data.compared(), unremedied, true);
  CommandOutput output{std::move(result), data.dataset.classes, learners.result()};
  if (!job.supplied.keep_models) return output;
  for (const FrontierPoint& point : points)
    output.models.push_back(
        save_model_later(job, learners.chosen().data, point.model, point.options));
  return output;
}

}  // namespace evenhand
