#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <tuple>

#include "evenhand/base/error.hpp"
#include "evenhand/base/monitor.hpp"
#include "evenhand/base/parallel.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/metrics/change.hpp"
#include "evenhand/study/audit_json.hpp"
#include "evenhand/study/cross_validation.hpp"
#include "evenhand/study/model_json.hpp"
#include "evenhand/study/recommendation.hpp"

namespace evenhand {
namespace {

bool gives_one_answer(const Subjects& subjects, Values decisions, const MethodOptions& options) {
  const Moments given = moments(decisions, subjects.mass.weight);
  const Moments truth = moments(subjects.labels, subjects.mass.weight);
  if (subjects.task == Task::regression) return given.deviation < 0.05 * truth.deviation;
  // A capacity says how many are selected; the rule fails only if it cannot tell people apart.
  return options.capacity ? given.deviation == 0 : is_nearly_constant(given.mean, truth.mean);
}

// How one setting of a method fared in cross-validation.
struct Trial {
  double error = kInfinity;
  double gap = kInfinity;
  bool meets = false;
  bool nearly_constant = true;

  // The most accurate of those that meet the tolerance is best; failing any, the closest to it.
  auto standing() const { return std::tuple(nearly_constant, !meets, meets ? error : gap); }
};

class Comparison {
 public:
  Comparison(Job& job, Study& study)
      : job_(job), study_(study), training_(study.training()), panel_(study, job.options.method) {}

  // Tunes the method and fits it to all training rows, or throws a `Refusal`.
  void enter(const Method& method, bool named) {
    const MethodOptions given = study_.options_for(method);
    std::vector<MethodOptions> variants =
        method.variants != nullptr ? method.variants(training_, given) : std::vector{given};
    for (MethodOptions& options : variants) options = with_l2_chosen(method, training_, options);
    std::vector<Validated> results = cross_validate(method, training_, variants);
    const std::vector<Trial> trials = judge_trials(results);
    Rows order = rows_where(results.size(), [&](auto at) { return results[at].refusal.empty(); });
    if (order.empty()) throw Refusal(results[0].refusal);
    const std::size_t best =
        std::ranges::min(order, {}, [&](auto at) { return trials[at].standing(); });
    if (job_.options.group_blind && results[best].needs_group)
      throw Refusal("It needs the group when it predicts, and --group-blind was given.");

    Entry entry{variants[best], fit_method(method, training_, variants[best])};
    for (const auto& text : entry.model.notes) job_.note(text);
    for (std::size_t at = 0; variants.size() > 1 && at < order.size(); ++at) {
      entry.tuning.push_back(
          trial_json(method, variants[order[at]], entry.model, trials[order[at]]));
    }
    const bool constant =
        trials[best].nearly_constant ||
        gives_one_answer(study_.train_subjects(),
                         training_.outcomes(entry.model, entry.options).decisions, given);
    const Gap gap = panel_.gap(results[best].outcomes, true);
    contenders_.push_back(
        {&method, study_.judge(study_.train_subjects(), std::move(results[best].outcomes), false),
         gap, trials[best].error, constant, reads_group(entry.model, job_.roles()),
         named || !method.invents_people});
    entries_.push_back(std::move(entry));
    training_.forget(method.name);
  }

  Result finish(Json skipped) {
    // The recommendation is settled before any test row is scored.
    const Recommendation advice = recommend(contenders_, study_, panel_, entries_[0].options);
    return conclude(advice, std::move(skipped));
  }

 private:
  struct Entry {
    MethodOptions options;
    Model model;
    Json tuning = Json::array();
  };

  std::vector<Trial> judge_trials(std::vector<Validated>& results) const {
    const Subjects& subjects = study_.train_subjects();
    std::vector<Trial> trials(results.size());
    parallel_for(results.size(), [&](std::size_t at) {
      Validated& result = results[at];
      if (!result.refusal.empty()) return;
      if (study_.criterion().basis != Criterion::Basis::scores) result.outcomes.scores = {};
      const Gap gap = panel_.gap(result.outcomes, false);
      trials[at] = {mean_error(subjects, result.outcomes.decisions, result.options.costs),
                    std::isnan(gap.value()) ? kInfinity : gap.value(), gap.meets_tolerance(),
                    gives_one_answer(subjects, result.outcomes.decisions, result.options)};
    });
    return trials;
  }

  Json trial_json(const Method& method, const MethodOptions& options, const Model& model,
                  const Trial& trial) {
    Json json = {{"options", study_.describe(model, options)["options"]},
                 {"error", trial.error},
                 {"gap", number_json(trial.gap)}};
    if (!options.lambda || method.strength.option != "lambda") return json;
    const auto objective = [&](const MethodOptions& at) {
      return method.pricing.objective(training_, fit_method(method, training_, at), at);
    };
    json["price_of_fairness"] =
        number_json(objective(options) / objective(method.pricing.at_share(training_, options, 1)));
    return json;
  }

  Result conclude(const Recommendation& advice, Json skipped) {
    const Subjects& train = study_.train_subjects();
    const Subjects& test = study_.test_subjects();
    std::vector<Judged> tested(entries_.size());
    for (std::size_t at = 0; study_.has_test() && at < entries_.size(); ++at)
      tested[at].outcomes = study_.score_test(entries_[at].model);
    parallel_for(study_.has_test() ? tested.size() : 0, [&](std::size_t at) {
      tested[at] = study_.judge(test, std::move(tested[at].outcomes), true);
    });

    Json::array_t candidates(entries_.size());
    parallel_for(entries_.size(), [&](std::size_t at) {
      Json& json = candidates[at] = study_.describe(entries_[at].model, entries_[at].options);

      json["judged_gap"] = estimate_json(contenders_[at].gap.widest.estimate);
      json["nearly_constant"] = contenders_[at].nearly_constant;
      json["model"] = model_json(entries_[at].model);
      json["tuning"] = std::move(entries_[at].tuning);
      json["validation"] = study_.audit_json(train, contenders_[at].validation, false);
      json["test"] = study_.has_test()
                         ? study_.audit_json(test, tested[at], at == 0 || at == advice.chosen)
                         : Json();
      json["change"] = study_.has_test() ? study_.change_json(test, tested[0], tested[at])
                                         : study_.change_json(train, contenders_[0].validation,
                                                              contenders_[at].validation);
    });

    std::shared_ptr<const SavedModel> saved;
    if (advice.chosen) {
      const Entry& entry = entries_[*advice.chosen];
      saved = study_.save(
          entry.model, entry.options,
          study_.judge(train, training_.outcomes(entry.model, entry.options), true).audit);
    } else if (!job_.options.output.empty()) {
      job_.note(
          "No model is recommended, so --output was not written. To save a candidate all the same, "
          "run fit with its --method.");
    }
    Json body = roomy_object();
    body["recommendation"] = {
        {"method", advice.chosen ? Json(contenders_[*advice.chosen].method->name) : Json()},
        {"status", advice.status},
        {"reason", advice.reason}};

    body["skipped"] = std::move(skipped);
    body["candidates"] = std::move(candidates);
    Result result = study_.finish(std::move(body));
    result.model = saved;
    return result;
  }

  Job& job_;
  Study& study_;
  Training& training_;
  Panel panel_;
  std::vector<Entry> entries_;
  std::vector<Contender> contenders_;
};

}  // namespace

Result compare(Job& job) {
  std::vector<const Method*> named;
  named.reserve(job.options.methods.size());
  for (const auto& name : job.options.methods) named.push_back(&find_method(name));
  Study study(job, named);
  for (const auto& feature : study.material().features) {
    if (job.options.group_blind && std::ranges::count(job.roles().groups, feature) > 0) {
      throw InputError(fmt::format("With --group-blind, the group column {} cannot be a --feature.",
                                   quote(feature)));
    }
  }

  Comparison comparison(job, study);
  Json skipped = Json::array();
  for (const Method& method : methods()) {
    const bool is_named = std::ranges::count(named, &method) > 0;
    const bool is_baseline = method.stage.empty();
    if (!is_named && !is_baseline && !named.empty()) continue;
    report_progress("Comparing remedies",
                    static_cast<double>(&method - methods().data()) / methods().size());
    try {
      const std::string why = obstacle_to(method, study.material(), study.options_for(method));
      if (!why.empty()) throw Refusal(fmt::format("It does not apply: {}.", why));
      comparison.enter(method, is_named);
    } catch (const Refusal& refusal) {
      if (is_baseline) throw;
      skipped.push_back({{"method", method.name}, {"reason", refusal.what()}});
      if (is_named) job.note(fmt::format("{} was left out. {}", method.name, refusal.what()));
    }
  }
  return comparison.finish(std::move(skipped));
}

}  // namespace evenhand
