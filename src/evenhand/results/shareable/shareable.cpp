#include "evenhand/results/shareable/shareable.hpp"

#include "evenhand/base/parallel.hpp"
#include "evenhand/results/shareable/screen.hpp"

namespace evenhand {

namespace {

// An audit of the rows whose groups a report shows, and one of the training rows if they are
// others.
using PeopleAudited = std::pair<const AuditResult*, const AuditResult*>;

PeopleAudited test_or_else(const std::optional<AuditResult>& test, const AuditResult& training) {
  if (test) return {&*test, &training};
  return {&training, nullptr};
}

PeopleAudited people_in(const ExploreResult& whole) { return {&whole.audit, nullptr}; }
PeopleAudited people_in(const AuditCommandResult& whole) { return {&whole.audit, nullptr}; }
PeopleAudited people_in(const FitResult& whole) { return test_or_else(whole.test, whole.train); }
PeopleAudited people_in(const CompareResult& whole) {
  return test_or_else(whole.candidates.at(0).test, whole.candidates[0].validation);
}
PeopleAudited people_in(const FrontierResult& whole) {
  return test_or_else(whole.points.at(0).test, whole.points[0].train);
}
PeopleAudited people_in(const PredictResult& /*whole*/) {
  static const AuditResult kNoGroups;
  return {&kNoGroups, nullptr};
}

// A model's audits on the training rows and on the test rows, if there are any.
struct ShownSides {
  ShownSides(const Screen& screen, const AuditResult& on_training,
             const std::optional<AuditResult>& on_test)
      : training(screen.training_rows().show(on_training)) {
    if (on_test) test = screen.shown_rows().show(*on_test);
  }

  const ShownAudit& compared() const { return test ? *test : training; }

  void move_to(AuditResult& on_training, std::optional<AuditResult>& on_test) {
    on_training = std::move(training.result);
    if (test) on_test = std::move(test->result);
  }

  ShownAudit training;
  std::optional<ShownAudit> test;
};

ExploreResult show_answer(const ExploreResult& whole, const Screen& screen) {
  ExploreResult shown{.audit = screen.shown_rows().show(whole.audit).result,
                      .examined_rows = whole.examined_rows,
                      .codes = whole.codes};
  for (const ProxyResult& proxy : whole.proxies) shown.proxies.push_back(screen.show(proxy));
  for (const LeakResult& leak : whole.leaks) shown.leaks.push_back(screen.show(leak));
  return shown;
}

AuditCommandResult show_answer(const AuditCommandResult& whole, const Screen& screen) {
  AuditCommandResult shown{screen.shown_rows().show(whole.audit).result};
  for (const AuditResult& audit : whole.thresholds)
    shown.thresholds.push_back(screen.shown_rows().show(audit).result);
  if (whole.scan) shown.scan = screen.show(*whole.scan);
  if (whole.drift) shown.drift = screen.show(*whole.drift, shown.audit);
  return shown;
}

FitResult show_answer(const FitResult& whole, const Screen& screen) {
  FitResult shown{screen.show(whole.fitted), screen.show(whole.model)};
  ShownSides sides(screen, whole.train, whole.test);
  if (whole.baseline && whole.change) {
    ShownAudit baseline = screen.shown_rows().show(*whole.baseline);
    shown.change = screen.shown_rows().show(*whole.change, baseline, sides.compared());
    shown.baseline = std::move(baseline.result);
  }
  sides.move_to(shown.train, shown.test);
  return shown;
}

CandidateResult show_candidate(const CandidateResult& whole, const ShownAudit& baseline,
                               const Screen& screen) {
  const bool with_gaps = !screen.hides_training_gaps();
  CandidateResult shown{screen.show(static_cast<const MethodResult&>(whole))};
  if (with_gaps) shown.judged_gap = whole.judged_gap;
  shown.nearly_constant = whole.nearly_constant;
  shown.model = screen.show(whole.model);
  for (const TuningResult& trial : whole.tuning) {
    shown.tuning.push_back({screen.small_groups().hide_in(trial.options), trial.error,
                            with_gaps ? trial.gap : kNoFigure, trial.price_of_fairness});
  }
  ShownSides sides(screen, whole.validation, whole.test);
  shown.change = screen.shown_rows().show(whole.change, baseline, sides.compared());
  sides.move_to(shown.validation, shown.test);
  return shown;
}

CompareResult show_answer(const CompareResult& whole, const Screen& screen) {
  const Recommendation& advice = whole.recommendation;
  CompareResult shown{{advice.method, advice.status, advice.reason, advice.confirmed,
                       advice.held_out_exceeds, advice.alternative, advice.obstacle}};
  if (!screen.allows(advice.reason)) {
    shown.recommendation.reason = phrase(
        "This was decided by cross-validation on the groups as they are in the file. The figures "
        "behind it are withheld, since some of those groups are small.");
  }
  for (const auto& [method, reason] : whole.skipped) {
    shown.skipped.push_back(
        {method, screen.allows(reason) ? reason : phrase("The reason concerns a small group.")});
  }
  const ShownAudit baseline = screen.shown_rows().show(*people_in(whole).first);
  shown.candidates.resize(whole.candidates.size());
  parallel_for(whole.candidates.size(), [&](std::size_t at) {
    shown.candidates[at] = show_candidate(whole.candidates[at], baseline, screen);
  });
  return shown;
}

void hide_option(MethodResult& method, const std::string& option) {
  std::erase_if(method.options, [&](const auto& entry) { return entry.first == option; });
  std::vector<std::string>& words = method.command_line;
  for (std::size_t at = 1; at < words.size(); ++at) {
    if (words[at - 1] == on_command_line(option, "")) words[at] = kHidden;
  }
}

PointResult show_point(const PointResult& whole, const ShownAudit& baseline, const Screen& screen) {
  PointResult shown{screen.show(static_cast<const MethodResult&>(whole))};
  shown.price_of_fairness = whole.price_of_fairness;
  if (const auto& terms = whole.held_out)
    shown.held_out = {terms->loss, terms->squared_error, terms->penalty};
  if (const auto& terms = whole.cross_validated)
    shown.cross_validated = {terms->loss, terms->squared_error, terms->penalty};
  shown.model = {.loss = whole.model.loss, .penalty = whole.model.penalty};
  shown.validated = whole.validated;
  // Forward folds cover a part of the training rows, which could be subtracted from the whole.
  if (whole.validation && screen.shows_both_training_audits())
    shown.validation = screen.training_rows().show(*whole.validation).result;
  ShownSides sides(screen, whole.train, whole.test);
  shown.change = screen.shown_rows().show(whole.change, baseline, sides.compared());
  sides.move_to(shown.train, shown.test);
  return shown;
}

FrontierResult show_answer(const FrontierResult& whole, const Screen& screen) {
  const bool with_strengths = !(whole.strength_follows_gap && screen.hides_training_gaps());
  FrontierResult shown{whole.method, whole.strength, whole.strength_follows_gap};
  for (const PriceResult& price : whole.prices) {
    shown.prices.push_back({price.alpha, price.train, price.test, price.validation, price.reason,
                            with_strengths ? price.strength : kNoFigure});
  }
  ShownAudit baseline = screen.shown_rows().show(whole.baseline);
  shown.points.resize(whole.points.size());
  parallel_for(whole.points.size(), [&](std::size_t at) {
    PointResult& point = shown.points[at] = show_point(whole.points[at], baseline, screen);
    if (with_strengths) {
      point.strength = whole.points[at].strength;
    } else {
      hide_option(point, whole.strength);
    }
  });
  shown.baseline = std::move(baseline.result);
  return shown;
}

PredictResult show_answer(const PredictResult& whole, const Screen& /*screen*/) {
  return {whole.selected};
}

Notes show_notes(const Notes& notes, const Screen& screen) {
  Notes shown;
  for (const Message& note : notes) {
    if (screen.allows(note)) shown.push_back(note);
  }
  if (shown.size() < notes.size())
    shown.push_back(phrase("Notes that concern small groups or rare values are withheld."));
  return shown;
}

}  // namespace

ShareableResult make_shareable(const TypedResult& whole, int min_cell,
                               const GroupMentions& mentions) {
  const auto [shown_rows, training_rows] =
      std::visit([](const auto& answer) { return people_in(answer); }, whole.answer);
  const Screen screen(whole, *shown_rows, training_rows, min_cell, mentions);

  ShareableResult shareable{.min_cell = min_cell, .too_few = screen.too_few()};
  TypedResult& shown = shareable.result;
  shown.command = whole.command;
  shown.options = screen.small_groups().hide_in(whole.options);
  shown.run = {whole.run.version, whole.run.data, whole.run.checksum,
               screen.small_groups().hide_in(whole.run.command_line)};
  std::visit([&]<class Answer>(const Answer&) { shown.answer = Answer(); }, whole.answer);
  if (shareable.too_few) return shareable;

  shareable.pooled = screen.pools_any();
  shown.rows = screen.show(whole.rows);
  shown.outcomes = whole.outcomes;
  std::visit([&](const auto& answer) { shown.answer = show_answer(answer, screen); }, whole.answer);
  if (const auto& study = whole.study) {
    shown.study = {study->split,   study->features,           study->remedy_grouping,
                   study->learner, study->required_groupings, study->objective};
    shown.study->features_left_out = study->features_left_out;
    shown.study->strong_features = study->strong_features;
    for (const auto& [learner, score, change] : study->learners)
      shown.study->learners.push_back({learner, score, change});
  }
  shown.notes = show_notes(whole.notes, screen);
  return shareable;
}

}  // namespace evenhand
