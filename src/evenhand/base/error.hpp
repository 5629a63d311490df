#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace evenhand {

/// A failure that is not the caller's mistake, such as a full disk. Exit status 1.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Bad options or input. The message names the cause and what settles it. Exit status 2.
class InputError : public Error {
 public:
  using Error::Error;
};

/// Sound input on which a method cannot do what was asked. `compare` lists it and goes on.
class Refusal : public InputError {
 public:
  using InputError::InputError;
};

/// A fault in one row of a batch. `for_each_batch` turns the row into a place in the file.
class RowError : public InputError {
 public:
  RowError(std::size_t row, const std::string& message) : InputError(message), row_(row) {}
  std::size_t row() const { return row_; }

 private:
  std::size_t row_;
};

/// The run's monitor was cancelled.
class Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

}  // namespace evenhand
