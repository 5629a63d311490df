#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "evenhand/io/bytes.hpp"

namespace evenhand::io {

/// The file that writing to `path` would replace or make, with symbolic links followed. Nothing
/// for what must be written in place: standard output, a pipe or a device.
std::optional<std::filesystem::path> file_to_replace(const std::string& path);

/// An output that appears whole at `commit`, or not at all. A file is built beside its destination
/// and renamed; anything else is spooled. The empty path and "-" are standard output.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void append(std::string_view bytes);
  /// Does all that is likely to fail: a file is synced and gets a hidden name, and a spool is
  /// written.
  void prepare();
  /// Prepares the output, if that is not done, and puts it in place.
  void commit();
  /// Makes ready for `take_back`, which undoes `commit` as far as the file system allows.
  void keep_old();
  void take_back();
  bool is_file() const { return target_.has_value(); }

 private:
  void copy_spool();
  [[noreturn]] void fail() const;

  std::string path_;
  std::string name_;
  std::optional<std::filesystem::path> target_;
  Descriptor draft_;
  /// Empty while the draft has no name.
  std::string draft_path_;
  std::string old_path_;
  bool replaces_ = false;
  bool prepared_ = false;
  Bytes spool_;
};

}  // namespace evenhand::io
