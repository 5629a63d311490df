#pragma once

#include <memory>

#include "evenhand/base/json.hpp"
#include "evenhand/data/source.hpp"
#include "evenhand/models/learner.hpp"
#include "evenhand/results/typed_result.hpp"
#include "evenhand/study/model_file.hpp"
#include "evenhand/study/options.hpp"

namespace evenhand {

struct InputCounts;

/// What a host may hand over in place of the files that the options name.
struct Supplied {
  Source* data = nullptr;
  Source* test = nullptr;
  std::shared_ptr<const SavedModel> model;
  /// Where `predict` writes.
  Sink* sink = nullptr;
  /// Trained in place of logistic or linear regression.
  std::shared_ptr<const Learner> learner;
  /// Uses every column that has no other role as if the option `feature` had named it.
  bool keeps_every_feature = false;
  /// If `predict` is given one part of a table, it adds here what was unlike the training data, and
  /// leaves the checking of the whole to the host.
  InputCounts* part_of = nullptr;
  /// Gives the text of the option `report`, which is then written together with the model.
  std::function<std::string(const TypedResult&)> report;
  /// Fills in `Result::models`. The result then keeps the study's rows in memory.
  bool keep_models = false;
};

/// Gives a model that is already fitted, after adding what its file holds of the training rows.
using ModelMaker = std::function<std::shared_ptr<const SavedModel>()>;

/// Points to a result's complete JSON, which is written when it is first used. Thread-safe.
class ResultJson {
 public:
  ResultJson() = default;
  explicit ResultJson(std::shared_ptr<const TypedResult> result);

  const Json* get() const;
  const Json& operator*() const { return *get(); }
  const Json* operator->() const { return get(); }
  explicit operator bool() const { return state_ != nullptr; }
  operator std::shared_ptr<const Json>() const { return {state_, get()}; }

 private:
  struct State;
  std::shared_ptr<State> state_;
};

struct Result {
  /// docs/json.md describes it.
  ResultJson json;
  /// What `fit` fitted or `compare` recommends; otherwise null.
  std::shared_ptr<const SavedModel> model;
  /// 0; or with the option `gate`, 3 if a gap exceeds a limit, else 4 if one is inconclusive.
  int status = 0;
  /// The same as `json`, in types.
  std::shared_ptr<const TypedResult> typed;
  /// With `Supplied::keep_models`, one for each candidate of `compare` or point of `frontier`.
  std::vector<ModelMaker> models;

  /// The model of a candidate or a point, by its position or by the candidate's method. Nothing is
  /// fitted again. Throws an `InputError` if there is no such model.
  std::shared_ptr<const SavedModel> model_at(std::size_t position) const;
  std::shared_ptr<const SavedModel> model_of(std::string_view method) const;
};

/// Carries out a command, and writes the option `output` if it is given. Throws `InputError` for
/// bad options or input, `Cancelled` if the current monitor is cancelled, and `Error` otherwise.
Result run(Command command, const Options& options, Supplied supplied = {});

}  // namespace evenhand
