#include <algorithm>

#include "evenhand/base/error.hpp"
#include "evenhand/base/text.hpp"
#include "evenhand/study/run.hpp"

namespace evenhand {

std::shared_ptr<const SavedModel> Result::model_at(std::size_t position) const {
  if (models.empty())
    throw InputError("no_such_model", "This result kept no models of candidates or points.");
  if (position >= models.size()) {
    throw InputError("no_such_model", "There is no model at position {}; they run from 0 to {}.",
                     position, models.size() - 1);
  }
  return models[position]();
}

std::shared_ptr<const SavedModel> Result::model_of(std::string_view method) const {
  const auto* compared = typed ? std::get_if<CompareResult>(&typed->answer) : nullptr;
  if (compared == nullptr)
    throw InputError("no_such_model", "Only the result of compare has candidates.");
  std::vector<std::string> names;
  for (const CandidateResult& candidate : compared->candidates) names.push_back(candidate.method);
  if (const auto found = std::ranges::find(names, method); found != names.end())
    return model_at(found - names.begin());
  for (const auto& [name, reason] : compared->skipped) {
    if (name == method) throw InputError("no_such_model", "{} was not tried. {}", name, reason);
  }
  throw InputError("no_such_model", "There is no candidate {}. {}", quote(method),
                   nearest(method, names));
}

}  // namespace evenhand
