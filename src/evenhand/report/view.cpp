#include "evenhand/report/view.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "evenhand/base/text.hpp"

namespace evenhand::report {

View View::operator[](std::string_view key) const {
  if (json_ == nullptr || !json_->is_object()) return {};
  for (const auto& [name, value] : json_->get_ref<const Json::object_t&>()) {
    if (name == key) return value;
  }
  return {};
}

View View::at(std::size_t position) const {
  return position < size() && json_->is_array() ? View((*json_)[position]) : View();
}

std::size_t View::size() const {
  return json_ != nullptr && json_->is_structured() ? json_->size() : 0;
}

std::vector<View> View::items() const {
  if (json_ == nullptr || !json_->is_array()) return {};
  return {json_->begin(), json_->end()};
}

std::vector<std::pair<std::string, View>> View::entries() const {
  if (json_ == nullptr || !json_->is_object()) return {};
  const auto& object = json_->get_ref<const Json::object_t&>();
  return {object.begin(), object.end()};
}

View::operator bool() const {
  return json_ != nullptr && (json_->is_boolean() ? json_->get<bool>() : !json_->is_null());
}

double View::number() const {
  return json_ != nullptr && json_->is_number() ? json_->get<double>() : std::nan("");
}

std::string View::text() const {
  if (json_ == nullptr || json_->is_null() || json_->is_structured()) return "";
  if (json_->is_string()) return json_->get<std::string>();
  return json_->is_number() ? number_text(number()) : json_->dump();
}

std::vector<std::string> View::texts() const {
  if (*this && !json_->is_structured()) return {text()};
  std::vector<std::string> all;
  for (const View item : items()) all.push_back(item.text());
  return all;
}

bool View::same_as(View other) const { return *this && other && *json_ == *other.json_; }

View find_by_values(View list, View wanted) {
  for (const View each : list.items()) {
    if (each["values"].same_as(wanted["values"])) return each;
  }
  return {};
}

}  // namespace evenhand::report
