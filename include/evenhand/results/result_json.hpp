#pragma once

#include "evenhand/base/json.hpp"
#include "evenhand/results/typed_result.hpp"

namespace evenhand {

enum class JsonDetail {
  /// What `--json` prints; docs/json.md describes it.
  printed,
  /// With a few more keys, ending in `_data`, that say whom each sentence rests on.
  complete,
};

Json result_json(const TypedResult& result, JsonDetail detail = JsonDetail::printed);

/// The reverse. Unless the JSON is complete, a report of the result withholds its notes and
/// reasons. Throws an `InputError` for JSON that is not a result's.
TypedResult read_result(const Json& json);

}  // namespace evenhand
