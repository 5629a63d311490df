#include "evenhand/base/error.hpp"

namespace evenhand {

Error::Error(Message message)
    : std::runtime_error(message.text()),
      message_(std::make_shared<const Message>(std::move(message))) {}

Error::Error(const std::string& text) : Error("other", "{}", text) {}

InputError RowError::located(std::string_view source, std::string_view place) const {
  return {message().code, "{}, {}: {}", source, place, message()};
}

}  // namespace evenhand
