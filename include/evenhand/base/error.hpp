#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>

#include "evenhand/base/message.hpp"

namespace evenhand {

/// A failure that is not the caller's mistake, such as a full disk. Exit status 1.
/// `what()` spells options as on the command line.
class Error : public std::runtime_error {
 public:
  explicit Error(Message message);
  /// Plain text, with the code "other".
  explicit Error(const std::string& text);
  template <class... Arguments>
  Error(std::string_view code, Pattern<sizeof...(Arguments)> pattern, const Arguments&... arguments)
      : Error(Message(code, pattern, arguments...)) {}

  const Message& message() const { return *message_; }

 private:
  /// Shared, so that copying the exception cannot throw.
  std::shared_ptr<const Message> message_;
};

/// Bad options or input. The message names the cause and what settles it. Exit status 2.
class InputError : public Error {
 public:
  using Error::Error;
};

/// Sound input on which a method cannot do what was asked. `compare` lists it and goes on, so its
/// message should say whom it rests on.
class Refusal : public InputError {
 public:
  using InputError::InputError;
};

/// A fault in one row of a batch. `for_each_batch` turns the row into a place in the file.
class RowError : public InputError {
 public:
  RowError(std::size_t row, Message message) : InputError(std::move(message)), row_(row) {}
  std::size_t row() const { return row_; }

  /// The same fault, once the source and the place in it are known.
  InputError located(std::string_view source, std::string_view place) const;

 private:
  std::size_t row_;
};

/// The run's monitor was cancelled.
class Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

}  // namespace evenhand
