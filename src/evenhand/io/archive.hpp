#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "evenhand/io/bytes.hpp"

struct zip;

namespace evenhand::io {

/// A zip file, such as a workbook. For one thread at a time.
class Archive {
 public:
  explicit Archive(SharedBytes bytes);

  const Bytes& bytes() const { return *bytes_; }
  /// The files in it, without folders and the hidden files that macOS adds.
  std::vector<std::string> entries() const;
  bool has(const std::string& entry) const;

  /// Appends the next piece of an entry to its argument, or returns false at the end.
  using Reader = std::function<bool(std::string&)>;
  Reader open(const std::string& entry) const;

 private:
  SharedBytes bytes_;
  std::string packed_;
  std::shared_ptr<zip> archive_;
};

}  // namespace evenhand::io
