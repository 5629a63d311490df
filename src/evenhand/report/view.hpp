#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "evenhand/study/json.hpp"

namespace evenhand::report {

/// A place in a result's JSON. Whatever is absent or withheld reads as null, at any depth.
class View {
 public:
  View() = default;
  View(const Json& json) : json_(&json) {}

  View operator[](std::string_view key) const;
  View at(std::size_t position) const;
  std::size_t size() const;
  bool empty() const { return size() == 0; }
  /// The elements of an array.
  std::vector<View> items() const;
  /// The entries of an object, in order.
  std::vector<std::pair<std::string, View>> entries() const;

  /// Neither null nor false.
  explicit operator bool() const;
  /// NaN unless it is a number.
  double number() const;
  /// A string as it stands, a number in its shortest form, and null as nothing.
  std::string text() const;
  /// Each element's text, or a lone value's.
  std::vector<std::string> texts() const;
  bool is(std::string_view word) const { return text() == word; }
  bool same_as(View other) const;

 private:
  const Json* json_ = nullptr;
};

/// The group or stratum in `list` that has the same values as `wanted`.
View find_by_values(View list, View wanted);

}  // namespace evenhand::report
