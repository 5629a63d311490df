#pragma once

#include <nlohmann/json.hpp>

#include "evenhand/base/error.hpp"
#include "evenhand/base/json.hpp"

/// For those who read the JSON of a stored file, which may be damaged.
namespace evenhand {

/// Throws an `InputError` that says `fault`, unless all is `sound`.
inline void expect(bool sound, std::string_view fault) {
  if (!sound) throw InputError("damaged_model", "{}", fault);
}

/// The entries of a list that may be absent.
inline const Json::array_t& stored_list(const Json& json, const char* key) {
  static const Json::array_t kNone;
  return json.contains(key) ? json.at(key).get_ref<const Json::array_t&>() : kNone;
}

}  // namespace evenhand
