#pragma once

#include <readstat.h>

#include <exception>
#include <functional>
#include <string>

#include "evenhand/io/readstat/package_format.hpp"

namespace evenhand::io {

/// One pass of ReadStat over a file. Handlers may be left empty, and may throw. Text reaches them
/// undecoded, since ReadStat guesses encodings and lets some faults of decoding pass.
class PackageParser {
 public:
  explicit PackageParser(const PackageFile& file) : file_(file) {}

  std::function<void(const readstat_metadata_t&)> on_metadata;
  /// With the name of the variable's set of labels, or an empty one.
  std::function<void(readstat_variable_t&, const std::string& set)> on_variable;
  std::function<void(const std::string& set, const readstat_value_t& code, const char* label)>
      on_label;
  std::function<void(readstat_variable_t&, const readstat_value_t&)> on_value;

  /// `encoding` only keeps ReadStat from refusing a declared one that it does not know.
  void run(const std::string& encoding);

  struct Read {
    std::size_t offset = 0;
    std::size_t wanted = 0;
    std::size_t got = 0;
  };
  /// ReadStat's latest, which tells what it leaves unsaid, such as why it stopped.
  const Read& last_read() const { return last_read_; }
  /// From ReadStat's own buffer, so only for `on_value` in a Stata file, where they are the row.
  std::string_view last_bytes() const { return {last_buffer_, last_read_.got}; }
  std::size_t position() const { return position_; }

 private:
  template <class Work>
  static int guarded(void* parser, const Work& work) noexcept;
  void connect(readstat_parser_t& parser);
  void read(std::span<char> out);
  void watch_long_texts();
  readstat_off_t seek(readstat_off_t offset, readstat_io_flags_t from) noexcept;
  std::string set_name(const char* name) const;

  PackageFile file_;
  std::size_t position_ = 0;
  Read last_read_;
  const char* last_buffer_ = nullptr;
  std::string window_;
  std::size_t window_offset_ = 0;
  std::int64_t version_ = 0;
  bool in_long_texts_ = false;
  int reads_until_text_ = 0;
  std::exception_ptr thrown_;
};

}  // namespace evenhand::io
