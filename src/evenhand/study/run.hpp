#pragma once

#include <memory>

#include "evenhand/models/learner.hpp"
#include "evenhand/study/json.hpp"
#include "evenhand/study/options.hpp"

namespace evenhand {

struct SavedModel;

/// What a host may hand over in place of the files that the options name.
struct Supplied {
  Source* data = nullptr;
  Source* test = nullptr;
  std::shared_ptr<const SavedModel> model;
  /// Where `predict` writes.
  Sink* sink = nullptr;
  /// Trained in place of logistic or linear regression.
  std::shared_ptr<const Learner> learner;
};

struct Result {
  /// docs/json.md describes it.
  std::shared_ptr<const Json> json;
  /// What `fit` fitted or `compare` recommends; otherwise null.
  std::shared_ptr<const SavedModel> model;
  /// 0; or with `--gate`, 3 if a gap exceeds the tolerance, else 4 if one is inconclusive.
  int status = 0;
};

/// Carries out a command, and writes `--output` if it is given. Throws `InputError` for bad
/// options or input, `Cancelled` if the current monitor is cancelled, and `Error` otherwise.
Result run(Command command, const Options& options, Supplied supplied = {});

}  // namespace evenhand
