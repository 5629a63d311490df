#include "evenhand/results/result_json.hpp"

#include <mutex>
#include <nlohmann/json.hpp>

#include "evenhand/study/run.hpp"

namespace evenhand {

struct ResultJson::State {
  explicit State(std::shared_ptr<const TypedResult> result) : typed(std::move(result)) {}

  std::shared_ptr<const TypedResult> typed;
  std::once_flag written;
  Json json;
};

ResultJson::ResultJson(std::shared_ptr<const TypedResult> result)
    : state_(std::make_shared<State>(std::move(result))) {}

const Json* ResultJson::get() const {
  if (!state_) return nullptr;
  std::call_once(state_->written,
                 [&] { state_->json = result_json(*state_->typed, JsonDetail::complete); });
  return &state_->json;
}

}  // namespace evenhand
