#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace evenhand::io {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

/// The system's words for `errno`.
std::string system_reason();

/// Waits until a pipe or terminal is ready for the `poll` events, and can be cancelled meanwhile.
void await(int descriptor, short events);

/// Writes it all, or throws an `Error` that names `destination`.
void write_all(int descriptor, std::string_view bytes, std::string_view destination);

/// Bytes that can be read at any offset, from any thread: a file, or a spool that is appended to.
/// A spool moves from memory to a nameless temporary file when it grows large.
class Bytes {
 public:
  /// A whole file, or else an empty spool. `name` stands for the bytes in messages.
  explicit Bytes(std::string name, Descriptor file = Descriptor());

  /// "-" is standard input. What cannot be read twice, such as a pipe, is spooled.
  static std::shared_ptr<Bytes> open(const std::string& path);

  void append(std::string_view more);

  const std::string& name() const { return name_; }
  std::size_t size() const { return size_; }
  /// For a library that reads by itself. It changes when a spool grows.
  int descriptor() const { return file_.get(); }
  /// Throws if the file has been written to since it was opened, so that what was read may be a
  /// mix.
  void require_unchanged() const;
  /// Fills `out`, which must not reach past the end.
  void read(std::size_t offset, std::span<char> out) const;
  /// At most `length` bytes.
  std::string text(std::size_t offset, std::size_t length) const;
  /// Visits the bytes from `begin` to `end` in order, in pieces of modest size.
  void for_each_piece(const std::function<void(std::string_view)>& visit, std::size_t begin = 0,
                      std::size_t end = std::string::npos) const;

 private:
  std::string name_;
  Descriptor file_;
  /// When the file was last written to, in nanoseconds; nothing for a spool.
  std::optional<std::int64_t> written_;
  std::size_t size_ = 0;
};

using SharedBytes = std::shared_ptr<const Bytes>;

/// As `Source::checksum` gives it; `xxhsum -H2` prints the same digits.
std::string checksum_of(const Bytes& bytes);

}  // namespace evenhand::io
