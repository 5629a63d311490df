#pragma once

#include <functional>
#include <string>
#include <vector>

#include "evenhand/base/error.hpp"
#include "evenhand/io/bytes.hpp"

namespace evenhand::io {

/// Appends the next piece of something unpacked to its argument, or returns false at the end.
using PieceReader = std::function<bool(std::string&)>;

/// A zip or tar file, such as a workbook. Opening an entry ends the reading of the one before.
class Archive {
 public:
  /// It has no entries if the bytes are no archive.
  explicit Archive(SharedBytes bytes);

  const Bytes& bytes() const { return *bytes_; }
  bool empty() const { return entries_.empty(); }
  bool has(const std::string& entry) const { return position(entry) < entries_.size(); }
  PieceReader open(const std::string& entry) const;
  /// The one file in it, beside folders and the hidden files that macOS adds.
  SharedBytes only_file() const;

 private:
  std::size_t position(const std::string& entry) const;

  SharedBytes bytes_;
  std::vector<std::string> entries_;
};

/// Unpacks gzip, bzip2, xz, Zstandard or LZ4. Other bytes are returned as given.
SharedBytes decompressed(const SharedBytes& bytes);

InputError unpacks_too_far(const Bytes& packed);

}  // namespace evenhand::io
