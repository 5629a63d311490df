#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "evenhand/base/error.hpp"
#include "evenhand/base/monitor.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/metrics/change.hpp"
#include "evenhand/remedies/in/convex.hpp"
#include "evenhand/study/audit_json.hpp"
#include "evenhand/study/condensed.hpp"
#include "evenhand/study/cross_validation.hpp"
#include "evenhand/study/model_json.hpp"
#include "evenhand/study/price.hpp"
#include "evenhand/study/study.hpp"

namespace evenhand {
namespace {

struct FrontierPoint {
  double strength;
  MethodOptions options;
  Model model;
};

std::vector<double> choose_strengths(const Job& job, const Method& method, Training& training,
                                     const MethodOptions& options) {
  std::vector<double> strengths = job.options.strengths;
  if (method.strength.option == "lambda")
    strengths.insert(strengths.end(), job.options.lambdas.begin(), job.options.lambdas.end());
  const OptionSpec& own =
      *std::ranges::find(option_table(), method.strength.option, &OptionSpec::name);
  if (own.kind == OptionSpec::Kind::number && !own.repeated &&
      job.options.typed.contains(own.name)) {
    throw InputError(fmt::format(
        "frontier varies --{} itself. To choose the points, give each as --strength.", own.name));
  }
  if (strengths.empty()) return method.strength.path(training, options, job.options.points);
  // Each must be a value that the method's own option would take.
  Options scratch;
  for (const double strength : strengths) {
    if (own.kind == OptionSpec::Kind::number) own.set(scratch, fmt::format("{}", strength));
  }
  return strengths;
}

std::vector<FrontierPoint> fit_points(Job& job, Study& study, const Method& method) {
  Training& training = study.training();
  const MethodOptions given = study.options_for(method);
  const std::vector<double> strengths = choose_strengths(job, method, training, given);
  std::vector<FrontierPoint> points;
  for (std::size_t at = 0; at < strengths.size(); ++at) {
    report_progress("Tracing the frontier", static_cast<double>(at) / strengths.size());
    MethodOptions options = given;
    method.strength.set(training, options, strengths[at]);
    try {
      options = with_l2_chosen(method, training, options);
      Model model = fit_method(method, training, options);
      for (const auto& text : model.notes) job.note(text);
      points.push_back({strengths[at], options, std::move(model)});
    } catch (const Refusal& refusal) {
      if (points.empty() && at + 1 == strengths.size()) throw;
      job.note(fmt::format("There is no point at {} {:.4g}. {}", method.strength.option,
                           strengths[at], refusal.what()));
    }
  }
  return points;
}

// The loss, penalty and squared error of one of our own models, in its training units.
std::vector<std::pair<const char*, double>> held_out_terms(const Model& model, Sample& rows,
                                                           const MethodOptions& options) {
  const auto* scorer = dynamic_cast<const LinearScorer*>(model.scorer.get());
  if (scorer == nullptr) return {};
  const double error =
      held_out_squared_error(model, rows) / scorer->label.deviation / scorer->label.deviation;
  std::vector<std::pair<const char*, double>> terms = {{"loss", held_out_loss(model, rows)},
                                                       {"squared_error", error}};
  if (options.method == "convex")
    terms.emplace_back("penalty", held_out_penalty(model, rows, options));
  return terms;
}

// The training or the test rows, condensed if all the models allow it.
class Side {
 public:
  Side(const Subjects& subjects, Sample& sample, const std::vector<const Model*>& models,
       bool needs_scores)
      : subjects_(subjects), sample_(sample) {
    const bool one_scorer = models.back()->scorer == models.front()->scorer;
    if (one_scorer && !needs_scores && subjects.rows > 0)
      condensed_ = condense_by_thresholds(subjects, sample, sample.score(*models[0]), models);
  }

  const Subjects& subjects() const { return condensed_ ? condensed_->subjects : subjects_; }

  Outcomes outcomes(const Model& model) {
    if (subjects_.rows == 0) return {};
    Buffer<double> scores = condensed_ ? condensed_->scores : sample_.score(model);
    return {(condensed_ ? condensed_->examples : sample_).decide(model, scores), std::move(scores)};
  }

 private:
  const Subjects& subjects_;
  Sample& sample_;
  std::optional<Condensed> condensed_;
};

void add_validation(Json::array_t& shown, const std::vector<FrontierPoint>& points, Study& study,
                    const Method& method) {
  std::vector<MethodOptions> variants;
  variants.reserve(points.size());
  for (const FrontierPoint& point : points) variants.push_back(point.options);
  using Terms = std::vector<std::pair<const char*, double>>;
  std::vector<std::vector<Terms>> terms(points.size(), std::vector<Terms>(variants[0].folds));
  std::vector<Validated> results = cross_validate(
      method, study.training(), variants,
      [&](std::size_t variant, std::size_t fold, const Model& model, Sample& held_out) {
        terms[variant][fold] = held_out_terms(model, held_out, variants[variant]);
      });
  parallel_for(points.size(), [&](std::size_t at) {
    Json& json = shown[at];
    json["validation"] = nullptr;
    if (!results[at].refusal.empty()) return;
    json["validation"] = study.audit_json(
        study.train_subjects(),
        study.judge(study.train_subjects(), std::move(results[at].outcomes), false), false);
    for (std::size_t term = 0; term < terms[at][0].size(); ++term) {
      MeanTally over_folds;
      for (const Terms& fold : terms[at]) over_folds.add(fold[term].second, {1, 1, 1});
      Estimate mean = mean_measure("", over_folds).estimate(study.settings().confidence);
      mean.interval.low = std::max(0.0, mean.interval.low);
      json["cross_validated"][terms[at][0][term].first] = estimate_json(mean);
    }
  });
}

}  // namespace

Result frontier(Job& job) {
  const char* usual = job.roles().score.empty() && !job.supplied.learner ? "convex" : "thresholds";
  const Method& method = find_method(job.options.methods.empty() ? usual : job.options.methods[0]);
  if (method.strength.option.empty()) {
    throw InputError(fmt::format(
        "--method {} has no strength to vary, so it has no frontier. Use fit or compare.",
        method.name));
  }
  if (method.pricing.objective == nullptr && job.options.typed.contains("alpha")) {
    throw InputError(
        fmt::format("--alpha: {} meets no bound, so it has no Price of Fairness.", method.name));
  }
  Study study(job, {&method});
  Training& training = study.training();
  const Method& plain = find_method("baseline");
  const MethodOptions plain_options = with_l2_chosen(plain, training, study.options_for(plain));
  const Model baseline = training.baseline(plain_options);
  const std::vector<FrontierPoint> points = fit_points(job, study, method);
  const bool validated = job.options.given.contains("folds");
  Prices prices(study, method, job.options.alphas);
  for (const FrontierPoint& point : points) prices.consider(point.model, point.options);

  std::vector<const Model*> models = {&baseline};
  for (const FrontierPoint& point : points) models.push_back(&point.model);
  const bool needs_scores = study.criterion().basis == Criterion::Basis::scores;
  Side train(study.train_subjects(), training.sample(), models, needs_scores);
  Side test(study.test_subjects(), study.test_sample(), models, needs_scores);
  Side& compared = study.has_test() ? test : train;
  const Subjects& subjects = compared.subjects();
  const Judged before = study.judge(subjects, compared.outcomes(baseline), false);
  Json::array_t shown(points.size());
  // Scoring shares the rows' designs and must take turns; the audits of a few points then run
  // together.
  const std::size_t wave = 2 * thread_count();
  for (std::size_t first = 0; first < points.size(); first += wave) {
    report_progress("Auditing the frontier", static_cast<double>(first) / points.size());
    std::vector<std::pair<Outcomes, Outcomes>> outcomes;
    for (std::size_t at = first; at < std::min(points.size(), first + wave); ++at) {
      const auto& [strength, options, model] = points[at];
      outcomes.emplace_back(train.outcomes(model), test.outcomes(model));
      Json& json = shown[at] = study.describe(model, options);
      json["strength"] = strength;
      json["price_of_fairness"] = number_json(prices.of(model, options));
      if (!study.has_test() || !model.scorer) continue;
      if (at > 0 && model.scorer == points[at - 1].model.scorer) {
        if (shown[at - 1].contains("held_out")) json["held_out"] = shown[at - 1]["held_out"];
        continue;
      }
      for (const auto& [name, value] : held_out_terms(model, study.test_sample(), options))
        json["held_out"][name] = value;
    }
    parallel_for(outcomes.size(), [&](std::size_t i) {
      Json& json = shown[first + i];

      json["model"] = model_json(points[first + i].model);
      Judged judged = study.judge(train.subjects(), std::move(outcomes[i].first), false);
      json["train"] = study.audit_json(train.subjects(), judged, false);
      if (study.has_test()) judged = study.judge(subjects, std::move(outcomes[i].second), false);
      json["test"] = study.has_test() ? study.audit_json(subjects, judged, false) : Json();
      json["change"] = study.change_json(subjects, before, judged);
    });
  }
  if (validated) add_validation(shown, points, study, method);

  Json body = roomy_object();
  body["method"] = method.name;
  body["strength"] = method.strength.option;
  body["price_of_fairness"] = prices.json(validated);
  const Subjects& everyone = study.has_test() ? study.test_subjects() : study.train_subjects();
  Outcomes plain_outcomes =
      study.has_test() ? study.score_test(baseline) : training.outcomes(baseline, plain_options);
  body["baseline"] =
      study.audit_json(everyone, study.judge(everyone, std::move(plain_outcomes), true), true);
  body["points"] = std::move(shown);
  return study.finish(std::move(body));
}

}  // namespace evenhand
