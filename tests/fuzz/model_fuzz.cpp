// Loading a model file, and using whatever is accepted. The checksum is put right first, since it
// would otherwise turn every mutation away.

#include <nlohmann/json.hpp>

#include "evenhand/base/random.hpp"
#include "evenhand/io/stream.hpp"
#include "evenhand/study/model_file/saved_model.hpp"
#include "evenhand/study/run.hpp"
#include "fuzz/fuzz.hpp"
#include "io/reading.hpp"

namespace evenhand {
namespace {

constexpr std::string_view kPeople =
    "id,sex,city,pay,share,offer,hired\n"
    "1,Female,NA,1000,0.2,0,0\n"
    "2,Male,Oslo,,0.9,1,1\n"
    "3,Female,Zürich,90000,0.7,1,1\n"
    "4,Male,NA,60000,0.4,0,0\n";

void load_and_use(const std::string& text) {
  std::shared_ptr<const SavedModel> model;
  try {
    model = parse_model(text, "the model");
  } catch (const InputError&) {
    return;
  }
  const std::string saved = model_text(*model);
  fuzz::require(model_text(*parse_model(saved, "the model")) == saved, "a model survives saving");
  for (const Command command : {Command::predict, Command::audit}) {
    Options options;
    options.threads = 1;
    options.explain = command == Command::predict && text.size() % 2 == 0;
    const auto people = testing::source_of(kPeople);
    StreamSink sink;
    try {
      run(command, options, {people.get(), nullptr, model, &sink});
    } catch (const InputError& error) {
      fuzz::require(*error.what() != '\0', "a refusal has a reason");
    }
  }
}

void list_nodes(Json& json, std::vector<Json*>& nodes) {
  nodes.push_back(&json);
  if (!json.is_structured()) return;
  for (Json& inner : json) list_nodes(inner, nodes);
}

// Changes that keep the JSON sound, which changes to its bytes seldom do.
void change_a_node(Json& json, Random& random) {
  std::vector<Json*> nodes;
  list_nodes(json, nodes);
  Json& node = *nodes[random.below(nodes.size())];
  const Json extremes = {0, -1, 2, 1e308, -1e308, 1e-308, 4294967296, ""};
  if (random.below(4) == 0) {
    node = Json(*nodes[random.below(nodes.size())]);
  } else if (!node.is_structured() || node.empty()) {
    node = extremes[random.below(extremes.size())];
  } else if (node.is_array() && random.below(2) == 0) {
    node.push_back(Json(node.front()));
  } else {
    node.erase(std::next(node.begin(), static_cast<std::ptrdiff_t>(random.below(node.size()))));
  }
}

}  // namespace
}  // namespace evenhand

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace evenhand;
  const std::string text(fuzz::as_text(data, size));
  load_and_use(text);
  Json json = Json::parse(text, nullptr, false);
  Random random(hash_bytes(text, 0), "changes");
  for (int round = 0; round < 3 && json.is_object(); ++round) {
    json["checksum"] = model_checksum(json);
    load_and_use(json.dump());
    change_a_node(json, random);
  }
  return 0;
}
