#include "evenhand/models/scorer.hpp"

#include <nlohmann/json.hpp>

#include "evenhand/base/error.hpp"

namespace evenhand {

Json save_scorer(const Scorer& scorer) {
  if (scorer.kind().empty()) {
    throw InputError(
        "cannot_save",
        "A model of your own learner cannot be saved as a model file; in Python, pickle it.");
  }
  Json saved = {{"kind", scorer.kind()}, {"state", Json::object()}};
  scorer.save(saved["state"]);
  return saved;
}

}  // namespace evenhand
