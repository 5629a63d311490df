#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <nlohmann/json.hpp>

#include "evenhand/base/text.hpp"
#include "evenhand/results/result_json.hpp"

/// Writes a result's types as JSON, and reads them back, from one description of each: a function
/// `fields(io, value)` that calls `io(key, member, style)` for each member in turn.
namespace evenhand::json_fields {

enum Style : unsigned {
  kPlain = 0,
  /// A whole number has no point.
  kCount = 1,
  /// The key is left out if the member is empty, NaN or false.
  kIfAny = 2,
  /// Only in complete JSON, where a message is data rather than text.
  kDetail = 4,
  /// An infinite threshold is written as who is selected.
  kThreshold = 8,
};

/// `Value`, whether const or not.
template <class Given, class Value>
concept Is = std::same_as<std::remove_const_t<Given>, Value>;

template <class Value, template <class...> class Template>
inline constexpr bool kIsA = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIsA<Template<Arguments...>, Template> = true;

template <class Value>
concept List = std::ranges::range<Value> && !std::same_as<Value, std::string>;

/// The words for enumerations and keys.
std::string_view word_for(Metric metric);
std::string_view word_for(Verdict verdict);
std::string_view word_for(Scale scale);
std::string_view word_for(Recommendation::Status status);
std::string_view word_for(Recommendation::Obstacle obstacle);
std::string_view word_for(FeatureLeftOut::Reason reason);
std::string_view word_for(Message::Piece::Kind kind);
inline std::string_view word_for(const std::string& key) { return key; }
void read_word(const std::string& word, Metric& metric);
void read_word(const std::string& word, Verdict& verdict);
void read_word(const std::string& word, Scale& scale);
void read_word(const std::string& word, Recommendation::Status& status);
void read_word(const std::string& word, Recommendation::Obstacle& obstacle);
void read_word(const std::string& word, FeatureLeftOut::Reason& reason);
void read_word(const std::string& word, Message::Piece::Kind& kind);
inline void read_word(const std::string& word, std::string& key) { key = word; }

Json number_json(double number, unsigned style);
double read_number(const Json& json);
Json option_json(const OptionValue& option);
OptionValue read_option(const Json& json);

class Writer {
 public:
  explicit Writer(JsonDetail detail) : detail_(detail) {
    // An object that outgrows its room copies all that it holds.
    constexpr std::size_t kUsualKeys = 16;
    object_.reserve(kUsualKeys);
  }

  template <class Value>
  void operator()(std::string_view key, const Value& value, unsigned style = kPlain) {
    if ((style & kDetail) != 0 && detail_ != JsonDetail::complete) return;
    if ((style & kIfAny) != 0 && is_empty(value)) return;
    object_.emplace_back(key, write(value, style));
  }

  /// For keys that are there only if a flag is set.
  static bool has(std::string_view /*key*/, bool flag) { return flag; }

  template <class Value>
  Json write(const Value& value, unsigned style = kPlain) const {
    if constexpr (std::same_as<Value, double>) {
      return number_json(value, style);
    } else if constexpr (std::integral<Value> || std::same_as<Value, std::string>) {
      return value;
    } else if constexpr (std::is_enum_v<Value>) {
      return word_for(value);
    } else if constexpr (std::same_as<Value, OptionValue>) {
      return option_json(value);
    } else if constexpr (kIsA<Value, std::optional>) {
      return value ? write(*value, style) : Json();
    } else if constexpr (kIsA<Value, Keyed>) {
      Json::object_t object;
      object.reserve(value.size());
      for (const auto& [key, each] : value) object.emplace_back(word_for(key), write(each, style));
      return object;
    } else if constexpr (List<Value>) {
      Json::array_t list;
      list.reserve(value.size());
      for (const auto& each : value) list.push_back(write(each, style));
      return list;
    } else {
      if constexpr (std::same_as<Value, Message>) {
        if ((style & kDetail) == 0) return value.text();
      }
      Writer inner(detail_);
      fields(inner, value);
      return std::move(inner.object_);
    }
  }

 private:
  template <class Value>
  static bool is_empty(const Value& value) {
    if constexpr (std::same_as<Value, double>) {
      return std::isnan(value);
    } else if constexpr (std::same_as<Value, bool> || kIsA<Value, std::optional>) {
      return !value;
    } else if constexpr (std::ranges::range<Value>) {
      return value.empty();
    } else {
      return false;
    }
  }

  JsonDetail detail_;
  Json::object_t object_;
};

/// A key that is absent leaves its member as it is.
class Reader {
 public:
  explicit Reader(const Json& object) : object_(object) {}

  template <class Value>
  void operator()(std::string_view key, Value& value, unsigned style = kPlain) const {
    const auto found = object_.find(key);
    if (found == object_.end()) return;
    // Here it is the key that says whether there is a value, and null is a NaN.
    if constexpr (std::same_as<Value, std::optional<double>>) {
      value = read_number(*found);
    } else {
      read(*found, value, style);
    }
  }

  bool has(std::string_view key, bool& flag) const { return flag = object_.contains(key); }
  const Json& object() const { return object_; }

  template <class Value>
  static void read(const Json& json, Value& value, unsigned style = kPlain) {
    if constexpr (std::same_as<Value, double>) {
      value = read_number(json);
    } else if constexpr (std::integral<Value> || std::same_as<Value, std::string>) {
      json.get_to(value);
    } else if constexpr (std::is_enum_v<Value>) {
      read_word(json.get<std::string>(), value);
    } else if constexpr (std::same_as<Value, OptionValue>) {
      value = read_option(json);
    } else if constexpr (kIsA<Value, std::optional>) {
      if (json.is_null()) return;
      value = typename Value::value_type{};
      read(json, *value, style);
    } else if constexpr (kIsA<Value, Keyed>) {
      if (json.is_null()) return;
      for (const auto& [key, each] : json.get_ref<const Json::object_t&>()) {
        read_word(key, value.emplace_back().first);
        read(each, value.back().second, style);
      }
    } else if constexpr (List<Value>) {
      if constexpr (kIsA<Value, std::vector>) value.resize(json.size());
      for (std::size_t at = 0; at < value.size(); ++at) read(json.at(at), value[at], style);
    } else {
      if constexpr (std::same_as<Value, Message>) {
        if ((style & kDetail) == 0) {
          value = Message("other", "{}", json.get<std::string>());
          return;
        }
      }
      Reader inner(json);
      fields(inner, value);
    }
  }

 private:
  const Json& object_;
};

}  // namespace evenhand::json_fields
