#include "evenhand/results/result_json.hpp"

#include "evenhand/base/error.hpp"
#include "evenhand/results/remedy_fields.hpp"

namespace evenhand::json_fields {

void fields(auto& io, Is<Message::Piece> auto& piece) {
  io("kind", piece.kind);
  io("text", piece.text);
  io("placeholder", piece.placeholder, kIfAny);
}

void fields(auto& io, Is<Message> auto& message) {
  io("code", message.code);
  io("pieces", message.pieces);
  io("groups", message.groups);
  io("people", message.people, kCount);
  io("gives_gap", message.gives_gap);
  io("declared", message.declared);
}

void fields(auto& io, Is<ExploreResult> auto& explored) {
  fields(io, explored.audit);
  io("examined_rows", explored.examined_rows, kCount | kIfAny);
  io("features", explored.features);
  io("proxies", explored.proxies);
  io("leaks", explored.leaks);
  io("codes", explored.codes);
}

void fields(auto& io, Is<AuditCommandResult> auto& audited) {
  fields(io, audited.audit);
  io("thresholds", audited.thresholds, kIfAny);
  io("scan", audited.scan, kIfAny);
  io("drift", audited.drift, kIfAny);
}

void fields(auto& io, Is<TuningResult> auto& trial) {
  io("options", trial.options);
  io("error", trial.error);
  io("gap", trial.gap, kCount);
  io("price_of_fairness", trial.price_of_fairness, kCount | kIfAny);
}

void fields(auto& io, Is<CandidateResult> auto& candidate) {
  fields(io, base<MethodResult>(candidate));
  io("judged_gap", candidate.judged_gap);
  io("nearly_constant", candidate.nearly_constant);
  io("model", candidate.model);
  io("tuning", candidate.tuning);
  io("validation", candidate.validation);
  io("test", candidate.test);
  io("change", candidate.change);
}

void fields(auto& io, Is<Recommendation> auto& advice) {
  io("method", advice.method);
  io("status", advice.status);
  io("confirmed", advice.confirmed);
  io("held_out_exceeds", advice.held_out_exceeds, kIfAny);
  io("alternative", advice.alternative, kIfAny);
  io("obstacle", advice.obstacle);
  io("reason", advice.reason);
  io("reason_data", advice.reason, kDetail);
}

void fields(auto& io, Is<CompareResult::Skipped> auto& skipped) {
  io("method", skipped.method);
  io("reason", skipped.reason);
  io("reason_data", skipped.reason, kDetail);
}

void fields(auto& io, Is<CompareResult> auto& compared) {
  io("recommendation", compared.recommendation);
  io("skipped", compared.skipped);
  io("candidates", compared.candidates);
}

template <class Terms>
  requires kIsA<std::remove_const_t<Terms>, HeldOutTerms>
void fields(auto& io, Terms& terms) {
  io("loss", terms.loss);
  io("squared_error", terms.squared_error);
  io("penalty", terms.penalty, kIfAny);
}

void fields(auto& io, Is<PointResult> auto& point) {
  fields(io, base<MethodResult>(point));
  io("strength", point.strength);
  io("price_of_fairness", point.price_of_fairness, kCount);
  io("held_out", point.held_out, kIfAny);
  io("model", point.model);
  io("train", point.train);
  io("test", point.test);
  io("change", point.change);
  if (io.has("validation", point.validated)) io("validation", point.validation);
  io("cross_validated", point.cross_validated, kIfAny);
}

void fields(auto& io, Is<PriceResult> auto& price) {
  io("alpha", price.alpha);
  io("train", price.train, kCount);
  io("test", price.test, kCount);
  io("reason", price.reason, kIfAny);
  io("validation", price.validation, kCount | kIfAny);
  io("strength", price.strength, kCount);
}

void fields(auto& io, Is<FrontierResult> auto& frontier) {
  io("method", frontier.method);
  io("strength", frontier.strength);
  io("strength_data", frontier.strength_follows_gap, kDetail);
  io("price_of_fairness", frontier.prices);
  io("baseline", frontier.baseline);
  io("points", frontier.points);
}

void fields(auto& io, Is<FitResult> auto& fit) {
  io("fitted", fit.fitted);
  io("model", fit.model);
  io("train", fit.train);
  io("test", fit.test);
  io("baseline", fit.baseline, kIfAny);
  io("change", fit.change, kIfAny);
}

void fields(auto& io, Is<PredictResult> auto& predicted) {
  io("selected", predicted.selected, kCount | kIfAny);
}

void fields(auto& io, Is<RowsResult> auto& rows) {
  io("read", rows.read, kCount);
  io("used", rows.used, kCount);
  io("excluded", rows.excluded, kCount);
}

void fields(auto& io, Is<OutcomeResult> auto& outcome) {
  io("values", outcome.values);
  io("name", outcome.name);
}

void fields(auto& io, Is<SplitResult> auto& split) {
  io("train", split.train);
  io("test", split.test);
  io("time", split.time, kIfAny);
}

void fields(auto& io, Is<FeatureLeftOut> auto& left_out) {
  io("column", left_out.column);
  io("reason", left_out.reason);
}

void fields(auto& io, Is<LearnerResult> auto& learner) {
  io("learner", learner.learner);
  io("score", learner.score);
  io("change", learner.change);
}

void fields(auto& io, Is<RunResult> auto& run) {
  io("version", run.version);
  io("data", run.data);
  io("checksum", run.checksum);
  io("command_line", run.command_line);
}

void fields(auto& io, Is<TypedResult> auto& result) {
  io("command", result.command);
  io("rows", result.rows);
  io("outcomes", result.outcomes);
  std::visit([&](auto& answer) { fields(io, answer); }, result.answer);
  if (result.study) {
    io("split", result.study->split);
    io("features", result.study->features);
    io("features_left_out", result.study->features_left_out);
    io("strong_features", result.study->strong_features);
    io("learner", result.study->learner);
    io("learners", result.study->learners, kIfAny);
    io("remedy_grouping", result.study->remedy_grouping);
    io("required_groupings", result.study->required_groupings);
    io("objective", result.study->objective);
  }
  io("notes", result.notes);
  io("notes_data", result.notes, kDetail);
  io("options", result.options);
  io("run", result.run);
}

}  // namespace evenhand::json_fields

namespace evenhand {

namespace {

TypedResult::Answer empty_answer(const std::string& command) {
  if (command == "explore") return ExploreResult();
  if (command == "audit") return AuditCommandResult();
  if (command == "compare") return CompareResult();
  if (command == "frontier") return FrontierResult();
  if (command == "fit") return FitResult();
  if (command == "predict") return PredictResult();
  throw InputError("bad_result", "The result is of the unknown command {}.", quote(command));
}

}  // namespace

Json result_json(const TypedResult& result, JsonDetail detail) {
  return json_fields::Writer(detail).write(result);
}

TypedResult read_result(const Json& json) {
  try {
    TypedResult result{.answer = empty_answer(json.at("command"))};
    if (json.contains("split")) result.study.emplace();
    json_fields::Reader::read(json, result);
    return result;
  } catch (const Json::exception& error) {
    throw InputError("bad_result", "The JSON is not that of a result: {}", error.what());
  }
}

}  // namespace evenhand
