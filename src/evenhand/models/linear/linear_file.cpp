#include "evenhand/models/linear/linear_file.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "evenhand/base/stored_json.hpp"
#include "evenhand/models/linear/linear_scorer.hpp"

namespace evenhand {

namespace {

// By feature, so that the file does not depend on the order of the design's columns.
Json save_vector(const Encoder& encoder, Values values) {
  Json features = Json::array();
  for (std::size_t at = 0; at < encoder.features().size(); ++at) {
    const Values own = encoder.entries_of(at, values);
    features.push_back(Vector(own.begin(), own.end()));
  }
  return {{"features", std::move(features)}, {"intercept", values.back()}};
}

Vector load_vector(const Json& saved, const Encoder& encoder) {
  Vector values(encoder.layout().columns());
  const auto features = saved.at("features").get<std::vector<Vector>>();
  expect(features.size() == encoder.features().size(), "the coefficients do not fit the features");
  for (std::size_t at = 0; at < features.size(); ++at) {
    expect(features[at].size() == encoder.width_of(at), "the coefficients do not fit the features");
    std::ranges::copy(features[at], values.begin() + encoder.column_of(at));
  }
  values.back() = saved.at("intercept");
  return values;
}

}  // namespace

void LinearScorer::save(Json& state) const {
  state["label_scale"] = {{"mean", label.mean}, {"deviation", label.deviation}};
  for (const Vector& block : blocks) state["coefficients"].push_back(save_vector(*encoder, block));
}

std::shared_ptr<const Scorer> load_linear(const Json& state, const ScorerContext& model) {
  auto scorer = std::make_shared<LinearScorer>();
  scorer->task = model.task;
  scorer->encoder = std::make_shared<const Encoder>(model.schema);
  scorer->label = {state.at("label_scale").at("mean"), state.at("label_scale").at("deviation")};
  for (const Json& block : stored_list(state, "coefficients"))
    scorer->blocks.push_back(load_vector(block, *scorer->encoder));
  expect(scorer->blocks.size() == 1 || scorer->blocks.size() == model.groups + 1,
         "the coefficients do not fit the groups");
  return scorer;
}

Json save_shift(const ScorerContext& model) {
  const Encoder encoder(model.schema);
  Json saved = Json::array();
  for (std::size_t group = 0; group < model.shift->columns(); ++group)
    saved.push_back(save_vector(encoder, model.shift->column(group)));
  return saved;
}

std::shared_ptr<const Matrix> load_shift(const Json& saved, const ScorerContext& model) {
  const Encoder encoder(model.schema);
  expect(saved.size() == model.groups + 1, "the shift does not fit the groups");
  // Read first, so that a damaged file cannot ask for more memory than its own size warrants.
  Vector entries;
  for (const Json& group : saved)
    std::ranges::copy(load_vector(group, encoder), std::back_inserter(entries));
  auto shift = std::make_shared<Matrix>(encoder.layout().columns(), saved.size());
  shift->entries() = std::move(entries);
  return shift;
}

}  // namespace evenhand
